//! Limits, sampling, streaming and the prompt cache.

use candle_core::{DType, Device, Tensor};
use contract_runtime::model::{Provider, Stop, ToolSpec};
use contract_runtime::prompt::{Role, Turn};
use contract_runtime::{CallExt, Contract, ErrorKind, Event, Media, Model, Shape};
use futures_util::{FutureExt, StreamExt};
use serde_json::json;

use crate::toy::{CONTEXT, Toy, endless, weights};
use crate::{reply, request};

#[tokio::test]
async fn a_cut_off_reply_says_whose_limit_it_met() {
    let model = endless().load().await;
    let cases = [
        (5, Some(7), 7, None),
        (5, None, 1024, Some(1024)),
        // The context is full, so a higher limit would not help.
        (CONTEXT - 11, None, 10, None),
    ];
    for (length, max_tokens, output, default_limit) in cases {
        let mut request = request(&"a".repeat(length), 0);
        request.max_tokens = max_tokens;
        let reply = reply(&model, &request).await;
        assert_eq!(reply.stop, Stop::CutOff { default_limit });
        assert_eq!((reply.usage.input, reply.usage.output), (length as u64 + 1, output));
    }
}

#[tokio::test]
async fn a_prompt_past_the_context_is_rejected() {
    let model = Toy::new().load().await;
    for length in [CONTEXT - 1, 50_000_000] {
        let error = model.complete(&request(&"a".repeat(length), 1), None).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Rejected);
        assert!(error.to_string().ends_with("the context holds 1200"), "{error}");
    }
}

#[tokio::test]
async fn media_tools_and_a_bad_temperature_are_config_errors() {
    let model = Toy::new().load().await;
    let mut requests = [(); 3].map(|()| request("Hello", 1));
    requests[0].turns.push(Turn::new(Role::User, vec![Media::bytes("image/png", [1]).into()]));
    requests[1].tools.push(ToolSpec::new("send", "", Shape::of::<()>().unwrap()));
    requests[2].temperature = Some(f64::NAN);
    for (request, expected) in requests.iter().zip(["images", "tools", "temperature"]) {
        let error = model.complete(request, None).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
        assert!(error.to_string().contains(expected), "{error}");
    }
}

#[tokio::test]
async fn text_cannot_spell_a_control_token() {
    let model = Toy::new().load().await;
    let text = "a<end><end><<end>end>";
    assert_eq!(reply(&model, &request(text, 1)).await.usage.input, text.len() as u64 + 1);
}

#[tokio::test]
async fn a_seed_makes_sampling_repeatable() {
    let model = Toy::new().load().await;
    let sample = async |seed| {
        let mut request = request("Hello", 20);
        (request.temperature, request.seed) = (Some(1.0), seed);
        reply(&model, &request).await.parts
    };
    assert_eq!(sample(Some(1)).await, sample(Some(1)).await);
    assert_ne!(sample(Some(1)).await, sample(Some(2)).await);
}

#[tokio::test]
async fn a_shared_prefix_is_reused_and_changes_nothing() {
    let prefix = "0123456789".repeat(30);
    let (first, second) =
        (request(&format!("{prefix}abc"), 30), request(&format!("{prefix}z"), 30));
    let fresh = reply(&Toy::new().load().await, &second).await;

    let model = Toy::new().load().await;
    reply(&model, &first).await;
    let reused = reply(&model, &second).await;
    assert_eq!((fresh.usage.cached, reused.usage.cached), (0, 300));
    assert_eq!(reused.parts, fresh.parts);
}

#[tokio::test]
async fn dropping_a_call_stops_its_work() {
    let toy = endless().with("config.json", "max_position_embeddings", u32::MAX.into());
    let model = toy.load().await;
    assert!(model.complete(&request("Hello", u32::MAX), None).now_or_never().is_none());
    // Requests take turns, so this one is answered only if the other has stopped.
    assert_eq!(reply(&model, &request("Hello", 3)).await.text(), "!!!");
}

#[tokio::test]
async fn a_stream_has_only_whole_characters() {
    let model = Model::new(Toy::new().load().await);
    let schema = schemars::json_schema!({ "type": "string", "pattern": "^é日🦀é$" });
    let contract = Contract::<String>::new("Write.").input("text", "").schema(schema).model(model);
    let mut events = std::pin::pin!(contract.ask().stream());
    let mut seen = Vec::new();
    while let Some(event) = events.next().await {
        match event {
            Event::Partial(partial) => seen.push(json!(partial)),
            Event::Done(result) => seen.push(result.unwrap().into()),
            Event::Retry { .. } => panic!("the answer was thrown away"),
        }
    }
    seen.retain(|text| text != "");
    seen.dedup();
    // The reader may hold back the start, until it knows that this is the answer.
    assert!(seen.len() >= 3, "{seen:?}");
    assert_eq!(seen, ["é", "é日", "é日🦀", "é日🦀é"][4 - seen.len()..]);
}

#[tokio::test]
async fn biases_and_rope_scaling_take_effect() {
    let request = request(&"Hello. ".repeat(20), 30);
    let plain = reply(&Toy::new().load().await, &request).await;

    let mut biased = Toy::new().with("config.json", "model_type", "qwen2".into());
    let bias = Tensor::ones(8, DType::F32, &Device::Cpu).unwrap();
    let bias = vec![("model.layers.0.self_attn.v_proj.bias".to_owned(), bias)];
    biased.set_tensors("model.safetensors", [weights(), bias].concat());
    assert_ne!(reply(&biased.load().await, &request).await, plain);

    for (factor, same) in [(1, true), (8, false)] {
        let scaling = json!({
            "rope_type": "llama3", "factor": factor, "low_freq_factor": 1, "high_freq_factor": 4,
            "original_max_position_embeddings": 16,
        });
        let scaled = Toy::new().with("config.json", "rope_scaling", scaling).load().await;
        assert_eq!(reply(&scaled, &request).await == plain, same);
    }
}
