//! Keys and addresses from variables. Each test runs itself again in a process that has no others.

use contract_runtime::{Contract, ErrorKind, Model};
use contract_tests::fixtures::rerun_with;
use contract_tests::server::{Received, Response, Server};
use tokio::runtime::Runtime;

use crate::ask;

/// Runs `calls` in a new process, and gives the requests that reached the server. In the
/// variables, `URL` stands for that server's address, and `HOST` for the same without its scheme.
fn requests_of(variables: &[(&str, &str)], calls: impl AsyncFnOnce()) -> Option<Vec<Received>> {
    let runtime = Runtime::new().unwrap();
    let server = runtime.block_on(async { Server::script([Response::error(404, "noted")]) });
    let host = server.url().trim_start_matches("http://");
    let values: Vec<_> = variables
        .iter()
        .map(|(_, it)| it.replace("URL", server.url()).replace("HOST", host))
        .collect();
    let variables: Vec<_> =
        variables.iter().zip(&values).map(|(it, value)| (it.0, &**value)).collect();
    if rerun_with(&variables).is_none() {
        runtime.block_on(calls());
        return None;
    }
    Some(server.requests())
}

async fn send(model: Model) {
    assert!(ask(&model).await.unwrap_err().to_string().contains("noted"));
}

#[test]
fn each_prefix_reads_its_own_variables() {
    #[rustfmt::skip]
    let rows = [
        ("openai", "OPENAI_BASE_URL", "URL/v1/", "OPENAI_API_KEY", "/v1/chat/completions", "authorization"),
        ("anthropic", "ANTHROPIC_BASE_URL", "URL", "ANTHROPIC_API_KEY", "/v1/messages", "x-api-key"),
        ("gemini", "GOOGLE_GEMINI_BASE_URL", "URL", "GEMINI_API_KEY", "/v1beta/models/m:generateContent", "x-goog-api-key"),
        ("azure", "AZURE_OPENAI_ENDPOINT", "URL/", "AZURE_OPENAI_API_KEY", "/openai/v1/chat/completions", "api-key"),
        ("openrouter", "OPENROUTER_BASE_URL", "URL/api/v1", "OPENROUTER_API_KEY", "/api/v1/chat/completions", "authorization"),
        ("deepseek", "DEEPSEEK_BASE_URL", "URL", "DEEPSEEK_API_KEY", "/chat/completions", "authorization"),
        ("groq", "GROQ_BASE_URL", "URL", "GROQ_API_KEY", "/openai/v1/chat/completions", "authorization"),
        ("xai", "XAI_BASE_URL", "URL", "XAI_API_KEY", "/v1/chat/completions", "authorization"),
        ("mistral", "MISTRAL_BASE_URL", "URL", "MISTRAL_API_KEY", "/v1/chat/completions", "authorization"),
        ("bedrock", "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "URL", "AWS_BEARER_TOKEN_BEDROCK", "/openai/v1/chat/completions", "authorization"),
        ("ollama", "OLLAMA_HOST", "HOST", "OLLAMA_API_KEY", "/v1/chat/completions", "authorization"),
        ("vllm", "VLLM_BASE_URL", "URL/v1", "VLLM_API_KEY", "/v1/chat/completions", "authorization"),
        ("llamacpp", "LLAMACPP_BASE_URL", "URL", "LLAMA_API_KEY", "/v1/chat/completions", "authorization"),
    ];
    let variables: Vec<_> = rows.iter().flat_map(|row| [(row.1, row.2), (row.3, row.0)]).collect();
    let calls = async || {
        for row in rows {
            send(format!("{}/m", row.0).parse().unwrap()).await;
        }
    };
    let Some(requests) = requests_of(&variables, calls) else { return };

    assert_eq!(requests.len(), rows.len());
    for ((prefix, .., path, header), request) in rows.into_iter().zip(requests) {
        assert_eq!(request.path, path);
        assert_eq!(request.header(header).unwrap().trim_start_matches("Bearer "), prefix);
    }
}

#[test]
fn lesser_variables_are_read_too() {
    let variables = [
        ("CONTRACT_MODEL", "openai/org/m:1"),
        ("OPENAI_BASE_URL", "URL"),
        ("OPENAI_API_KEY", " key\n"),
        ("OPENAI_ORG_ID", "org"),
        ("AZURE_OPENAI_ENDPOINT", "URL"),
        ("OPENAI_API_VERSION", "2025-04-01"),
        ("ANTHROPIC_BASE_URL", "URL"),
        ("ANTHROPIC_API_KEY", ""),
        ("ANTHROPIC_AUTH_TOKEN", "token"),
        ("GOOGLE_GEMINI_BASE_URL", "URL"),
        ("GOOGLE_API_KEY", "google"),
        ("GEMINI_API_KEY", "gemini"),
    ];
    let calls = async || {
        Contract::<String>::new("Answer.").conversation("Hello.").ask().await.unwrap_err();
        for name in ["azure/mine", "anthropic/m", "gemini/m"] {
            send(name.parse().unwrap()).await;
        }
    };
    let Some(requests) = requests_of(&variables, calls) else { return };
    let [openai, azure, anthropic, gemini] = &requests[..] else { panic!("{requests:?}") };

    assert_eq!(openai.json()["model"], "org/m:1");
    assert_eq!(openai.header("authorization"), Some("Bearer key"));
    assert_eq!(openai.header("openai-organization"), Some("org"));
    assert_eq!(azure.path, "/openai/deployments/mine/chat/completions?api-version=2025-04-01");
    assert_eq!((azure.header("api-key"), azure.header("authorization")), (None, None));
    assert_eq!(anthropic.header("authorization"), Some("Bearer token"));
    assert_eq!(anthropic.header("x-api-key"), None);
    assert_eq!(gemini.header("x-goog-api-key"), Some("google"));
}

#[test]
fn a_key_from_the_environment_goes_to_no_other_server() {
    let variables =
        [("OPENAI_BASE_URL", "URL"), ("OPENAI_API_KEY", "hush"), ("OPENAI_ORG_ID", "hush")];
    let calls = async || {
        let other = Server::script([Response::error(404, "noted")]);
        let usual = std::env::var("OPENAI_BASE_URL").unwrap();
        for (name, url) in [("openai/m", other.url()), ("vllm/m", &usual), ("openai/m", &usual)] {
            send(Model::builder(name).base_url(url).build().unwrap()).await;
        }
        assert!(!format!("{:?}", other.requests()).contains("hush"));
    };
    let Some(requests) = requests_of(&variables, calls) else { return };
    let keys: Vec<_> = requests.iter().map(|request| request.header("authorization")).collect();
    assert_eq!(keys, [None, Some("Bearer hush")]);
}

#[test]
fn a_missing_or_bad_address_names_its_variable() {
    let calls = async || {
        let error = ask(&"azure/m".parse().unwrap()).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains("AZURE_OPENAI_ENDPOINT"), "{error}");
        let error = "openai/m".parse::<Model>().unwrap_err();
        assert!(error.to_string().contains("OPENAI_BASE_URL"), "{error}");
    };
    requests_of(&[("OPENAI_BASE_URL", "not a URL")], calls);
}

#[test]
fn a_name_that_is_no_model_lists_the_prefixes() {
    for name in ["", "gpt-5.6", "openai/", "/m", "acme/m"] {
        let error = name.parse::<Model>().unwrap_err().to_string();
        assert!(error.contains("provider/name") && error.contains("llamacpp"), "{error}");
    }
}

#[test]
fn a_model_can_be_made_from_its_variable_at_start_up() {
    let calls = async || assert_eq!(Model::from_env().unwrap().name(), "ollama/qwen3");
    requests_of(&[("CONTRACT_MODEL", " ollama/qwen3\n")], calls);
}

#[test]
fn without_its_variable_no_model_is_made_at_start_up() {
    let calls = async || {
        assert!(Model::from_env().unwrap_err().to_string().contains("set CONTRACT_MODEL"));
    };
    requests_of(&[], calls);
}

#[test]
fn a_bad_key_blames_its_own_variable() {
    let calls = async || {
        let error = Model::from_env().unwrap_err().to_string();
        assert!(error.contains("OPENAI_API_KEY") && !error.contains("CONTRACT_MODEL"), "{error}");
    };
    requests_of(&[("CONTRACT_MODEL", "openai/m"), ("OPENAI_API_KEY", "one\ntwo")], calls);
}
