//! Where each service is, and how it differs from the others.

use reqwest::Url;

use crate::wire::{self, Format, Quirks};
use contract_reader::Dialect;

pub(super) struct Service {
    pub(super) prefix: &'static str,
    pub(super) format: Format,
    pub(super) dialect: Dialect,
    pub(super) quirks: Quirks,
    /// Empty if there is none.
    pub(super) default_url: &'static str,
    pub(super) url_variable: &'static str,
    /// Goes after a base URL that does not end in a version already.
    pub(super) version: &'static str,
    pub(super) layout: Layout,
    /// The variables that may hold the key, and the header for each. The first that is set wins,
    /// and a key that is given in code goes as the first would.
    pub(super) keys: &'static [(&'static str, KeyHeader)],
    pub(super) needs_key: bool,
    pub(super) headers: &'static [(&'static str, &'static str)],
    /// Headers, each with the variable that holds its value.
    pub(super) header_variables: &'static [(&'static str, &'static str)],
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

/// How the path goes on after the version.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Layout {
    Fixed(&'static [&'static str]),
    /// With `OPENAI_API_VERSION`, the model's name is a deployment in the path.
    Azure,
    /// The model's name is in the path, and streams have a path of their own.
    #[cfg_attr(not(feature = "gemini"), allow(dead_code))]
    Gemini,
}

const CHAT: &[&str] = &["chat", "completions"];

const COMPATIBLE: Service = Service {
    prefix: "",
    format: wire::OPENAI,
    dialect: Dialect::OpenAiStrict,
    quirks: Quirks::OLD_LIMIT_NAME,
    default_url: "",
    url_variable: "",
    version: "",
    layout: Layout::Fixed(CHAT),
    keys: &[],
    needs_key: true,
    headers: &[],
    header_variables: &[],
};

const SELF_HOSTED: Service =
    Service { dialect: Dialect::Grammar, version: "v1", needs_key: false, ..COMPATIBLE };

pub(super) static SERVICES: &[Service] = &[
    #[cfg(feature = "openai")]
    Service {
        prefix: "openai",
        quirks: Quirks::NONE,
        default_url: "https://api.openai.com/v1",
        url_variable: "OPENAI_BASE_URL",
        keys: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
        header_variables: &[
            ("openai-organization", "OPENAI_ORG_ID"),
            ("openai-project", "OPENAI_PROJECT_ID"),
        ],
        ..COMPATIBLE
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "azure",
        quirks: Quirks::NONE,
        url_variable: "AZURE_OPENAI_ENDPOINT",
        version: "openai/v1",
        layout: Layout::Azure,
        keys: &[
            ("AZURE_OPENAI_API_KEY", KeyHeader::Named("api-key")),
            ("AZURE_OPENAI_AD_TOKEN", KeyHeader::Bearer),
        ],
        ..COMPATIBLE
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "openrouter",
        quirks: Quirks::OLD_LIMIT_NAME.with(Quirks::FETCHES_PDFS),
        default_url: "https://openrouter.ai/api/v1",
        url_variable: "OPENROUTER_BASE_URL",
        keys: &[("OPENROUTER_API_KEY", KeyHeader::Bearer)],
        ..COMPATIBLE
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "deepseek",
        quirks: Quirks::OLD_LIMIT_NAME.with(Quirks::JSON_MODE_ONLY).with(Quirks::NEEDS_REASONING),
        default_url: "https://api.deepseek.com",
        url_variable: "DEEPSEEK_BASE_URL",
        keys: &[("DEEPSEEK_API_KEY", KeyHeader::Bearer)],
        ..COMPATIBLE
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "groq",
        quirks: Quirks::NONE,
        default_url: "https://api.groq.com",
        url_variable: "GROQ_BASE_URL",
        version: "openai/v1",
        keys: &[("GROQ_API_KEY", KeyHeader::Bearer)],
        ..COMPATIBLE
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "ollama",
        quirks: Quirks::OLD_LIMIT_NAME.with(Quirks::SHORTENS_PROMPTS),
        default_url: "http://localhost:11434",
        url_variable: "OLLAMA_HOST",
        keys: &[("OLLAMA_API_KEY", KeyHeader::Bearer)],
        ..SELF_HOSTED
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "vllm",
        default_url: "http://localhost:8000",
        url_variable: "VLLM_BASE_URL",
        keys: &[("VLLM_API_KEY", KeyHeader::Bearer)],
        ..SELF_HOSTED
    },
    #[cfg(feature = "openai")]
    Service {
        prefix: "llamacpp",
        default_url: "http://localhost:8080",
        url_variable: "LLAMACPP_BASE_URL",
        keys: &[("LLAMA_API_KEY", KeyHeader::Bearer)],
        ..SELF_HOSTED
    },
    #[cfg(feature = "anthropic")]
    Service {
        prefix: "anthropic",
        format: wire::ANTHROPIC,
        dialect: Dialect::Anthropic,
        default_url: "https://api.anthropic.com",
        url_variable: "ANTHROPIC_BASE_URL",
        version: "v1",
        layout: Layout::Fixed(&["messages"]),
        keys: &[
            ("ANTHROPIC_API_KEY", KeyHeader::Named("x-api-key")),
            ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer),
        ],
        headers: &[("anthropic-version", "2023-06-01")],
        ..COMPATIBLE
    },
    #[cfg(feature = "gemini")]
    Service {
        prefix: "gemini",
        format: wire::GEMINI,
        dialect: Dialect::Gemini,
        default_url: "https://generativelanguage.googleapis.com",
        url_variable: "GOOGLE_GEMINI_BASE_URL",
        version: "v1beta",
        layout: Layout::Gemini,
        keys: &[
            ("GOOGLE_API_KEY", KeyHeader::Named("x-goog-api-key")),
            ("GEMINI_API_KEY", KeyHeader::Named("x-goog-api-key")),
        ],
        ..COMPATIBLE
    },
];

impl Service {
    /// Reads a base URL. The error does not quote it, since it may hold a secret.
    pub(super) fn parse_url(&self, text: &str) -> Result<Url, &'static str> {
        let url = match Url::parse(self.default_url) {
            // `OLLAMA_HOST` is usually a bare host, with a port or without.
            Ok(default) if !self.needs_key && !text.contains("://") => {
                Url::parse(&format!("http://{text}")).ok().map(|mut url| {
                    _ = url.set_port(url.port().or(default.port()));
                    url
                })
            }
            _ => Url::parse(text).ok(),
        };
        match url.filter(|url| matches!(url.scheme(), "http" | "https")) {
            None => Err("is not an http:// or https:// URL"),
            Some(url) if !url.username().is_empty() || url.password().is_some() => {
                Err("has a user name or a password: send an `authorization` header instead")
            }
            Some(url) => Ok(url),
        }
    }

    /// The address of a request. The model's name stays one segment, whatever is in it.
    pub(super) fn url(
        &self,
        base: &Url,
        model: &str,
        api_version: Option<&str>,
        streams: bool,
    ) -> Url {
        let mut segments: Vec<&str> =
            base.path_segments().into_iter().flatten().filter(|it| !it.is_empty()).collect();
        let has_version = segments.last().is_some_and(|last| is_version(last));
        let is_deployment = api_version.is_some() && !has_version;
        let version = if is_deployment { "openai/deployments" } else { self.version };
        if !has_version && !version.is_empty() {
            // An Azure endpoint is often given with its `/openai`.
            segments.pop_if(|last| version.split('/').next() == Some(last));
            segments.extend(version.split('/'));
        }

        let mut url = base.clone();
        url.set_path(&segments.join("/"));
        let method;
        let (tail, query) = match self.layout {
            Layout::Azure if is_deployment => {
                ([&[model], CHAT].concat(), api_version.map(|version| ("api-version", version)))
            }
            Layout::Azure => (CHAT.to_vec(), None),
            Layout::Fixed(path) => (path.to_vec(), None),
            Layout::Gemini => {
                let verb = if streams { "streamGenerateContent" } else { "generateContent" };
                method = format!("{}:{verb}", model.strip_prefix("models/").unwrap_or(model));
                (vec!["models", &method], streams.then_some(("alt", "sse")))
            }
        };
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(tail);
        }
        if let Some((name, value)) = query {
            url.query_pairs_mut().append_pair(name, value);
        }
        url
    }
}

/// `v1`, `v1beta` and the like.
fn is_version(segment: &str) -> bool {
    segment.strip_prefix('v').is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
}
