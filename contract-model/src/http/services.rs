//! Where each service is, and how it differs from the others.

use contract_reader::Dialect;

use crate::name::Prefix;
use crate::wire::{Api, CallIds, EffortField, Pdfs, Quirks};

pub(super) struct Service {
    /// Who gets back the opaque parts of its replies. Stored conversations hold this name.
    pub(super) name: &'static str,
    pub(super) api: Api,
    /// Whether a request may move between Chat Completions and Responses.
    pub(super) has_both_apis: bool,
    /// The domains on which it is known to have all that `OpenAI` has. There Responses comes first.
    pub(super) own_domains: &'static [&'static str],
    pub(super) dialect: Dialect,
    pub(super) quirks: Quirks,
    pub(super) host: Host,
    pub(super) url_variable: &'static str,
    /// Goes after a base URL that does not end in a version already.
    pub(super) version: &'static str,
    /// The variables that may hold the key, and the header for each. The first that is set wins,
    /// and a key that is given in code goes as the first would.
    pub(super) keys: &'static [(&'static str, KeyHeader)],
    pub(super) headers: &'static [(&'static str, &'static str)],
    /// Headers, each with the variable that holds its value.
    pub(super) header_variables: &'static [(&'static str, &'static str)],
}

/// Where a service is, if no base URL is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Host {
    Hosted(&'static str),
    /// It needs no key, and its address may be given without a scheme.
    Local(&'static str),
    /// Each customer has an address of their own.
    Azure,
    Bedrock,
    Vertex,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum KeyHeader {
    Bearer,
    Named(&'static str),
}

impl Service {
    /// A cloud serves Claude in Anthropic's format and other models in another, so there the name
    /// decides. The address differs, which leaves no server to ask.
    pub(super) fn of(prefix: Prefix, model: &str) -> &'static Self {
        match prefix {
            Prefix::OpenAi => &OPENAI,
            Prefix::OpenAiChat => &Self { has_both_apis: false, ..OPENAI },
            Prefix::OpenAiResponses => {
                &Self { api: Api::Responses, has_both_apis: false, ..OPENAI }
            }
            Prefix::Anthropic => &ANTHROPIC,
            Prefix::Gemini => &GEMINI,
            Prefix::Azure => &AZURE,
            Prefix::Bedrock if model.contains("anthropic.") || model.contains("claude") => {
                &BEDROCK_CLAUDE
            }
            Prefix::Bedrock => &BEDROCK,
            Prefix::Vertex if model.starts_with("claude") => &VERTEX_CLAUDE,
            Prefix::Vertex => &VERTEX,
            Prefix::OpenRouter => &OPENROUTER,
            Prefix::DeepSeek => &DEEPSEEK,
            Prefix::Groq => &GROQ,
            Prefix::Xai => &XAI,
            Prefix::Mistral => &MISTRAL,
            Prefix::Ollama => &OLLAMA,
            Prefix::Vllm => &VLLM,
            Prefix::LlamaCpp => &LLAMACPP,
        }
    }
}

/// What the rows below start from.
const COMPATIBLE: Service = Service {
    name: "",
    api: Api::Chat,
    has_both_apis: true,
    own_domains: &[],
    dialect: Dialect::OpenAiStrict,
    quirks: Quirks::NONE,
    host: Host::Hosted(""),
    url_variable: "",
    version: "",
    keys: &[],
    headers: &[],
    header_variables: &[],
};

const SELF_HOSTED: Service = Service {
    dialect: Dialect::Grammar,
    quirks: Quirks {
        old_limit_name: true,
        any_visual_media: true,
        pdfs: Pdfs::Never,
        ..Quirks::NONE
    },
    version: "v1",
    ..COMPATIBLE
};

const OPENAI: Service = Service {
    name: "openai",
    own_domains: &["api.openai.com", "openai.azure.com"],
    host: Host::Hosted("https://api.openai.com/v1"),
    url_variable: "OPENAI_BASE_URL",
    keys: &[("OPENAI_API_KEY", KeyHeader::Bearer)],
    header_variables: &[
        ("openai-organization", "OPENAI_ORG_ID"),
        ("openai-project", "OPENAI_PROJECT_ID"),
    ],
    ..COMPATIBLE
};

const ANTHROPIC: Service = Service {
    name: "anthropic",
    api: Api::Anthropic,
    has_both_apis: false,
    dialect: Dialect::Anthropic,
    quirks: Quirks { call_ids: CallIds::Plain, ..Quirks::NONE },
    host: Host::Hosted("https://api.anthropic.com"),
    url_variable: "ANTHROPIC_BASE_URL",
    version: "v1",
    keys: &[
        ("ANTHROPIC_API_KEY", KeyHeader::Named("x-api-key")),
        ("ANTHROPIC_AUTH_TOKEN", KeyHeader::Bearer),
    ],
    headers: &[("anthropic-version", "2023-06-01")],
    ..COMPATIBLE
};

const GEMINI: Service = Service {
    name: "gemini",
    api: Api::Gemini,
    has_both_apis: false,
    dialect: Dialect::Gemini,
    host: Host::Hosted("https://generativelanguage.googleapis.com"),
    url_variable: "GOOGLE_GEMINI_BASE_URL",
    version: "v1beta",
    keys: &[
        ("GOOGLE_API_KEY", KeyHeader::Named("x-goog-api-key")),
        ("GEMINI_API_KEY", KeyHeader::Named("x-goog-api-key")),
    ],
    ..COMPATIBLE
};

const AZURE: Service = Service {
    name: "azure",
    own_domains: &["openai.azure.com", "cognitiveservices.azure.com", "services.ai.azure.com"],
    host: Host::Azure,
    url_variable: "AZURE_OPENAI_ENDPOINT",
    version: "openai/v1",
    keys: &[
        ("AZURE_OPENAI_API_KEY", KeyHeader::Named("api-key")),
        ("AZURE_OPENAI_AD_TOKEN", KeyHeader::Bearer),
    ],
    ..COMPATIBLE
};

const BEDROCK: Service = Service {
    name: "bedrock",
    host: Host::Bedrock,
    url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    version: "openai/v1",
    keys: &[("AWS_BEARER_TOKEN_BEDROCK", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const BEDROCK_CLAUDE: Service = Service {
    name: "bedrock-anthropic",
    host: Host::Bedrock,
    url_variable: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
    version: "anthropic/v1",
    keys: &[("AWS_BEARER_TOKEN_BEDROCK", KeyHeader::Bearer)],
    ..ANTHROPIC
};

const VERTEX: Service = Service {
    name: "vertex",
    host: Host::Vertex,
    url_variable: "GOOGLE_VERTEX_BASE_URL",
    version: "v1beta1",
    keys: &[("GOOGLE_API_KEY", KeyHeader::Named("x-goog-api-key"))],
    ..GEMINI
};

const VERTEX_CLAUDE: Service = Service {
    name: "vertex-anthropic",
    quirks: Quirks { version_in_body: Some("2026-10-21"), ..ANTHROPIC.quirks },
    host: Host::Vertex,
    url_variable: "ANTHROPIC_VERTEX_BASE_URL",
    keys: &[],
    headers: &[],
    ..ANTHROPIC
};

const OPENROUTER: Service = Service {
    name: "openrouter",
    quirks: Quirks {
        old_limit_name: true,
        any_visual_media: true,
        effort: EffortField::Nested,
        pdfs: Pdfs::BytesOrUrl,
        ..Quirks::NONE
    },
    host: Host::Hosted("https://openrouter.ai/api/v1"),
    url_variable: "OPENROUTER_BASE_URL",
    keys: &[("OPENROUTER_API_KEY", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const DEEPSEEK: Service = Service {
    name: "deepseek",
    quirks: Quirks {
        old_limit_name: true,
        json_mode_only: true,
        needs_reasoning: true,
        effort: EffortField::FlatWithSwitch,
        pdfs: Pdfs::Never,
        ..Quirks::NONE
    },
    host: Host::Hosted("https://api.deepseek.com"),
    url_variable: "DEEPSEEK_BASE_URL",
    keys: &[("DEEPSEEK_API_KEY", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const GROQ: Service = Service {
    name: "groq",
    quirks: Quirks { pdfs: Pdfs::Never, ..Quirks::NONE },
    host: Host::Hosted("https://api.groq.com"),
    url_variable: "GROQ_BASE_URL",
    version: "openai/v1",
    keys: &[("GROQ_API_KEY", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const XAI: Service = Service {
    name: "xai",
    host: Host::Hosted("https://api.x.ai"),
    url_variable: "XAI_BASE_URL",
    version: "v1",
    keys: &[("XAI_API_KEY", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const MISTRAL: Service = Service {
    name: "mistral",
    quirks: Quirks {
        old_limit_name: true,
        assistant_follows_tools: true,
        renamed: &[("seed", "random_seed")],
        call_ids: CallIds::Nine,
        pdfs: Pdfs::DocumentUrl,
        ..Quirks::NONE
    },
    host: Host::Hosted("https://api.mistral.ai"),
    url_variable: "MISTRAL_BASE_URL",
    version: "v1",
    keys: &[("MISTRAL_API_KEY", KeyHeader::Bearer)],
    ..COMPATIBLE
};

const OLLAMA: Service = Service {
    name: "ollama",
    quirks: Quirks { shortens_prompts: true, ..SELF_HOSTED.quirks },
    host: Host::Local("http://localhost:11434"),
    url_variable: "OLLAMA_HOST",
    keys: &[("OLLAMA_API_KEY", KeyHeader::Bearer)],
    ..SELF_HOSTED
};

const VLLM: Service = Service {
    name: "vllm",
    host: Host::Local("http://localhost:8000"),
    url_variable: "VLLM_BASE_URL",
    keys: &[("VLLM_API_KEY", KeyHeader::Bearer)],
    ..SELF_HOSTED
};

const LLAMACPP: Service = Service {
    name: "llamacpp",
    host: Host::Local("http://localhost:8080"),
    url_variable: "LLAMACPP_BASE_URL",
    keys: &[("LLAMA_API_KEY", KeyHeader::Bearer)],
    ..SELF_HOSTED
};
