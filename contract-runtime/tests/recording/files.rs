use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicUsize;

use contract_runtime::model::{Reply, Stop};
use contract_runtime::prompt::{Opaque, Part};
use contract_runtime::testing::{Script, refusal, tool_call};
use contract_runtime::{CallExt, Contract, ErrorKind, Media, Model, Prompt, Recording};
use contract_tests::fixtures::{costing, last_turn};

use crate::{counting, new_path};

async fn echo(text: &str, recording: &Recording) -> contract_runtime::Result<String> {
    let model = Model::from_fn(|request| async move { Ok(last_turn(&request)) });
    Contract::new("Echo.").conversation(text).model(model).ask().recorded(recording).await
}

#[tokio::test(flavor = "multi_thread")]
async fn concurrent_calls_lose_no_exchange() {
    let (_folder, path) = new_path();
    let recording = Recording::resume(&path).unwrap();
    let calls: Vec<_> = (0..500)
        .map(|n| {
            let recording = recording.clone();
            tokio::spawn(async move { echo(&(n % 400).to_string(), &recording).await.unwrap() })
        })
        .collect();
    futures_util::future::try_join_all(calls).await.unwrap();

    let replay = Recording::replay(&path).unwrap();
    for text in (0..500).map(|n| (n % 400).to_string()) {
        assert_eq!(echo(&text, &replay).await.unwrap(), text);
    }
}

#[tokio::test]
async fn a_file_cut_at_any_byte_opens_with_every_finished_exchange_and_resumes() {
    let texts = ["één \"1\"\n}", "二 \\"];
    let (_folder, path) = new_path();
    let recording = Recording::resume(&path).unwrap();
    let mut ends = Vec::new();
    for text in texts {
        echo(text, &recording).await.unwrap();
        ends.push(fs::read(&path).unwrap().len() - 1);
    }
    let whole = fs::read(&path).unwrap();
    for cut in 0..whole.len() {
        fs::write(&path, &whole[..cut]).unwrap();
        let (replay, resumed) =
            (Recording::replay(&path).unwrap(), Recording::resume(&path).unwrap());
        for (text, end) in texts.into_iter().zip(&ends) {
            assert_eq!(echo(text, &replay).await.is_ok(), cut >= *end, "cut at {cut}");
            echo(text, &resumed).await.unwrap();
        }
        assert_eq!(fs::read(&path).unwrap(), whole, "cut at {cut}");
    }
}

#[tokio::test]
async fn a_file_that_an_editor_or_git_has_touched_still_replays() {
    let (_folder, path) = new_path();
    echo("a  b\nc", &Recording::resume(&path).unwrap()).await.unwrap();
    let text = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("\u{feff}{}\r\n", text.replace('\n', "\r\n").replace("\n  ", "\n\t")))
        .unwrap();
    assert_eq!(echo("a  b\nc", &Recording::replay(&path).unwrap()).await.unwrap(), "a  b\nc");
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_by_name_and_left_as_it_is() {
    let (_folder, path) = new_path();
    assert_eq!(Recording::replay(&path).unwrap_err().kind(), ErrorKind::Recording);
    let recording = Recording::resume(&path).unwrap();
    for text in ["a", "b"] {
        echo(text, &recording).await.unwrap();
    }
    let good = fs::read_to_string(&path).unwrap();
    for (content, cause) in [
        (good.replacen("\"version\": 1", "\"version\": 7", 1), "version 7"),
        (good.replacen("\n  }\n", "\n", 1), "line 2"),
        ("name,age\nAda,36\n".into(), "not a recording"),
        ("{\"name\": \"Ada\"".into(), "not a recording"),
    ] {
        fs::write(&path, &content).unwrap();
        let error = Recording::resume(&path).unwrap_err().to_string();
        assert!(error.contains(cause) && error.contains("calls.json"), "{error}");
        assert_eq!(fs::read_to_string(&path).unwrap(), content);
    }
}

/// A call with every kind of part, stop and entry that a recording can hold.
async fn all_kinds(recording: &Recording, script: Script) -> (String, ErrorKind) {
    let runs = AtomicUsize::new(0);
    let prompt = Prompt::new()
        .user("What is this?")
        .user(Media::bytes("image/png", [1, 2, 3]))
        .user(Media::url("application/pdf", "https://example.com/a.pdf"));
    let contract = Contract::<String>::new("Describe.").conversation(prompt).model(script);
    let described = contract.clone().tools(counting(&runs, false)).temperature(0.5).seed(1).ask();
    let both = async { (described.await.unwrap(), contract.ask().await.unwrap_err().kind()) };
    both.recorded(recording).await
}

#[tokio::test(start_paused = true)]
async fn version_1_opens_whole_and_is_what_is_written_today() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/recording-v1.json");
    let expected = ("A square.".to_owned(), ErrorKind::Refused);

    let mut call = costing(tool_call("act", "{}"), 30, 5);
    call.parts.insert(0, Part::Opaque(Opaque { provider: "own".into(), block: "signed".into() }));
    let cut = Reply::from("A squ").with_stop(Stop::CutOff { default_limit: Some(2) });
    let script = Script::new([call, cut, "A square.".into(), refusal("no")]);
    let (_folder, path) = new_path();
    assert_eq!(all_kinds(&Recording::resume(&path).unwrap(), script).await, expected);

    assert_eq!(all_kinds(&Recording::replay(&fixture).unwrap(), Script::default()).await, expected);
    // Ids are only compared within a file, and may change with the compiler.
    let without_ids = |path: &Path| {
        let is_id = |line: &&str| {
            ["\"id\"", "\"after\"", "\"exchange\": \""].iter().any(|key| line.contains(key))
        };
        fs::read_to_string(path)
            .unwrap()
            .lines()
            .filter(|line| !is_id(line))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_eq!(without_ids(&path), without_ids(&fixture));
}
