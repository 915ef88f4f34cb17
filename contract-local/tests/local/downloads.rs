use std::error::Error;
use std::time::Duration;

use contract_local::{LoadError, LocalModel};
use futures_util::future::join_all;
use serde_json::json;

use crate::mock_hub::{Fault, MockHub};
use crate::toy::Toy;
use crate::{reply, request};

const WEIGHTS: &str = ".safetensors HTTP";

#[tokio::test]
async fn a_model_is_fetched_once_and_from_one_commit() {
    let mock = MockHub::serve(Toy::new(), &[]).await;
    let folder = mock.hub.download("owner/toy").await.unwrap();
    LocalModel::from_folder(&folder).await.unwrap();
    let requests = mock.requests_with("");
    assert_eq!(mock.requests_with("GET /owner/toy/resolve/main/"), 1);
    assert_eq!(mock.requests_with("GET /owner/toy/resolve/c0ffee/"), requests - 1);

    assert_eq!(mock.hub.download("owner/toy").await.unwrap(), folder);
    assert_eq!(mock.requests_with(""), requests);

    assert_ne!(mock.hub.download("owner/toy@v1.0").await.unwrap(), folder);
    assert_eq!(mock.requests_with("/resolve/v1.0/"), 1);
}

#[tokio::test]
async fn shards_give_the_same_model() {
    let mock = MockHub::serve(Toy::sharded(), &[]).await;
    let folder = mock.hub.download("owner/toy").await.unwrap();
    let sharded = LocalModel::from_folder(folder).await.unwrap();
    let request = request("Hello", 20);
    assert_eq!(reply(&sharded, &request).await, reply(&Toy::new().load().await, &request).await);
}

#[tokio::test]
async fn a_broken_download_is_never_taken_for_a_whole_one() {
    for fault in [Fault::Cut, Fault::CutWithoutLength, Fault::LoginPage, Fault::Status(503)] {
        let mock = MockHub::serve(Toy::new(), &[fault]).await;
        let error = mock.hub.download("owner/toy").await.unwrap_err();
        assert_eq!(error.to_string(), "cannot download `model.safetensors` of `owner/toy`");
        LocalModel::from_folder(mock.hub.download("owner/toy").await.unwrap()).await.unwrap();
    }
}

#[tokio::test]
async fn a_dropped_download_is_done_again() {
    let mock = MockHub::serve(Toy::new(), &[Fault::Stall]).await;
    let stalled = async {
        while mock.requests_with(WEIGHTS) == 0 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::select! {
        result = mock.hub.download("owner/toy") => panic!("it ended with {result:?}"),
        () = stalled => {}
    }
    LocalModel::from_folder(mock.hub.download("owner/toy").await.unwrap()).await.unwrap();
    assert_eq!(mock.requests_with(WEIGHTS), 2);
}

#[tokio::test]
async fn concurrent_downloads_take_turns_and_share_the_result() {
    let mock = MockHub::serve(Toy::new(), &[Fault::Cut]).await;
    let results = join_all([(); 4].map(|()| mock.hub.download("owner/toy"))).await;
    let folders: Vec<_> = results.into_iter().flatten().collect();
    assert_eq!((folders.len(), mock.requests_with(WEIGHTS)), (3, 2));
    for folder in folders {
        LocalModel::from_folder(folder).await.unwrap();
    }
}

#[tokio::test]
async fn an_unsupported_model_is_refused_before_its_weights() {
    let cases = [
        ("config.json", "model_type", json!("bert"), "`bert`"),
        ("config.json", "rope_scaling", json!({ "type": "yarn" }), "`yarn`"),
        ("config.json", "quantization_config", json!({ "bits": 4 }), "quantized"),
        ("tokenizer_config.json", "chat_template", json!(null), "no chat template"),
    ];
    for (file, key, value, expected) in cases {
        let mock = MockHub::serve(Toy::new().with(file, key, value), &[]).await;
        let error = mock.hub.download("owner/toy").await.unwrap_err();
        assert!(matches!(&error, LoadError::Unsupported(why) if why.contains(expected)), "{error}");
        assert_eq!(mock.requests_with(WEIGHTS), 0);
    }
}

#[tokio::test]
async fn no_name_leads_out_of_the_cache() {
    let mock = MockHub::serve(Toy::new(), &[]).await;
    let names =
        ["", "..", "../toy", "a/..", "/toy", "a/b/c", "a\\b", "c:toy", "a/b@../c", "a/b?c", "a/b@"];
    for name in names {
        assert!(matches!(mock.hub.download(name).await, Err(LoadError::Config(_))), "{name}");
    }
    assert_eq!(mock.requests_with(""), 0);
    assert_eq!(mock.cache.path().read_dir().unwrap().count(), 0);

    let shards = json!({ "lm_head.weight": "../1.safetensors" });
    let toy = Toy::sharded().with("model.safetensors.index.json", "weight_map", shards);
    let mock = MockHub::serve(toy, &[]).await;
    mock.hub.download("owner/toy").await.unwrap_err();
    assert_eq!(mock.requests_with(WEIGHTS), 0);
}

#[tokio::test]
async fn the_token_is_sent_and_never_shown() {
    let mock = MockHub::serve(Toy::new(), &[Fault::Status(401)]).await;
    let hub = mock.hub.clone().with_token("hush");
    let error = hub.download("owner/toy").await.unwrap_err();
    assert_eq!(mock.requests_with("authorization: Bearer hush"), mock.requests_with(""));
    assert!(error.source().unwrap().to_string().contains("HF_TOKEN"));
    assert!(!format!("{hub:?} {error:?}").contains("hush"));
}

#[tokio::test]
async fn a_malformed_folder_is_an_error() {
    for file in ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"] {
        let mut toy = Toy::new();
        toy.0.get_mut(file).unwrap().pop();
        assert!(toy.try_load().await.unwrap_err().to_string().contains(file));
        toy.0.remove(file);
        assert!(toy.try_load().await.unwrap_err().to_string().contains(file));
    }
    for key in ["num_attention_heads", "num_key_value_heads", "hidden_size", "head_dim"] {
        for size in [0, 3, u64::MAX] {
            let loaded = Toy::new().with("config.json", key, size.into()).try_load().await;
            assert!(matches!(loaded, Err(LoadError::File { .. })), "{key} = {size}");
        }
    }
}
