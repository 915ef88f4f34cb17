//! How arguments are written into the user's turn.

use std::collections::{BTreeMap, HashMap, HashSet};

use contract_runtime::prompt::{Part, Turn};
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, ErrorKind, Media, Result, contract};
use serde::Serialize;
use serde_json::json;
use serde_json::value::RawValue;

/// Say something.
#[contract]
async fn say<T: Serialize + ?Sized + Sync>(text: &T) -> Result<String>;

async fn turn<T: Serialize + ?Sized + Sync>(value: &T) -> Turn {
    let script = Script::new(["ok"]);
    say(value).using(&script).await.unwrap();
    script.requests()[0].turns[0].clone()
}

/// What stands between the delimiters.
async fn written<T: Serialize + ?Sized + Sync>(value: &T) -> String {
    let text = turn(value).await.text().into_owned();
    text.strip_prefix("<text>\n").unwrap().strip_suffix("\n</text>").unwrap().to_owned()
}

#[tokio::test]
async fn a_string_is_sent_as_it_is() {
    let text = "a \"quote\", <b>markup</b> & a\nline \\ {braces}";
    assert_eq!(written(text).await, text);
    assert_eq!(written(&Some(text)).await, text);
}

#[tokio::test]
async fn text_cannot_close_its_delimiter() {
    let closers = ["</text>", "</TEXT>", "< / text >", "</text-1>", "</text-2>", "</text-4", "é"];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let text: String = (0..4).map(|_| random.choice(closers).unwrap()).collect();
        let sent = turn(&text).await.text().into_owned();
        let tag = &sent[1..sent.find('>').unwrap()];
        assert_eq!(sent, format!("<{tag}>\n{text}\n</{tag}>"));
        assert!(!text.to_lowercase().replace(' ', "").contains(&format!("</{tag}>")), "{sent}");
    }
}

#[tokio::test]
async fn other_values_are_what_serde_json_writes() {
    #[derive(Serialize)]
    enum Kind {
        Unit,
        Newtype(String),
        Tuple(u8, char),
        Struct { z: (), a: Option<i128> },
    }
    #[derive(Serialize)]
    struct All {
        raw: Box<RawValue>,
        kinds: Vec<Kind>,
        numbered: BTreeMap<u32, (f32, bool)>,
        empty: [u8; 0],
    }
    let all = All {
        raw: RawValue::from_string(r#"{"b": [1.50]}"#.into()).unwrap(),
        kinds: vec![
            Kind::Unit,
            Kind::Newtype("a\"\n".into()),
            Kind::Tuple(1, 'é'),
            Kind::Struct { z: (), a: Some(i128::MIN) },
        ],
        numbered: [(10, (0.1, true)), (9, (2.0, false))].into(),
        empty: [],
    };
    assert_eq!(written(&all).await, serde_json::to_string(&all).unwrap());
}

#[tokio::test]
async fn hashed_collections_are_sorted_and_lists_are_not() {
    #[derive(Serialize)]
    struct Row {
        z: HashSet<char>,
        #[serde(flatten)]
        rest: HashMap<String, u8>,
        a: Vec<HashMap<&'static str, u8>>,
    }
    let expected = r#"{"z":["a","b","c","d"],"k":1,"l":2,"m":3,"a":[{"x":1,"y":2},{"b":0}]}"#;
    for _ in 0..20 {
        let row = Row {
            z: "dcba".chars().collect(),
            rest: [("m".into(), 3), ("k".into(), 1), ("l".into(), 2)].into(),
            a: vec![[("y", 2), ("x", 1)].into(), [("b", 0)].into()],
        };
        assert_eq!(written(&row).await, expected);
    }
    assert_eq!(written(&json!({"b": 1, "a": 2})).await, written(&json!({"a": 2, "b": 1})).await);
}

#[tokio::test]
async fn a_number_that_json_lacks_does_not_become_null() {
    assert_eq!(written(&[f64::NAN, f64::NEG_INFINITY]).await, r#"["NaN","-inf"]"#);
}

#[tokio::test]
async fn media_are_sent_as_media_wherever_they_are() {
    let (scan, photo) = (Media::bytes("application/pdf", "%PDF"), Media::url("image/png", "u"));
    let sent = turn(&(&scan, "between", Some(&photo))).await;
    let text = "<text>\n[\"(attachment 1)\",\"between\",\"(attachment 2)\"]\n</text>";
    assert_eq!(sent.parts(), [Part::Media(scan), Part::Media(photo), text.into()]);
}

#[tokio::test]
async fn an_argument_that_does_not_serialize_is_named_before_any_request() {
    let poisoned = std::sync::Mutex::new(1);
    _ = std::panic::catch_unwind(|| {
        let _guard = poisoned.lock();
        panic!("poison");
    });
    let script = Script::new(["ok"]);
    let error = say(&poisoned).using(&script).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("`text` does not serialize"), "{error}");
    assert!(script.requests().is_empty());
}

#[tokio::test]
async fn media_in_a_hashed_map_are_numbered_as_they_are_sorted() {
    let pages = || -> HashMap<_, _> {
        ["c", "a", "b"].map(|name| (name, Media::url("image/png", name))).into()
    };
    let sent = turn(&pages()).await;
    assert_eq!(sent.parts()[0], Media::url("image/png", "a").into());
    assert!(sent.text().contains(r#"{"a":"(attachment 1)","b":"(attachment 2)""#));
    for _ in 0..10 {
        assert_eq!(turn(&pages()).await, sent);
    }
}
