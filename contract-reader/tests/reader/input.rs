//! What the input settles, and what a remedy's spelling gives.

use std::sync::Arc;

use contract_reader::{Input, Reader, RepairKind, read};
use serde_json::json;

use crate::table::reader;
use crate::types::{Person, Words};

struct Untouched;

impl Input for Untouched {
    fn texts(&self) -> Vec<&str> {
        panic!("the reply left no doubt")
    }
}

#[test]
fn the_input_is_not_searched_without_a_doubt() {
    let people = reader::<Person>().with_input(Arc::new(Untouched));
    for reply in [
        r#"{"name": "A\nB", "age": 1}"#,
        "<think>hm</think>See [1]:\n```json\n{name: 'A', age: 1}\n```",
        "{name: string, age: integer}\n{\"name\": \"A\", \"age\": 1}",
    ] {
        assert!(people.read::<Person>(reply).is_ok(), "{reply}");
    }
    let text = Reader::plain_text().with_input(Arc::new(Untouched));
    assert!(text.read_text("A <b>plain</b> [text].").is_ok());
}

#[test]
fn what_plain_text_loses_is_listed() {
    let kinds = |reply| {
        let reading = Reader::plain_text().read_text(reply).unwrap();
        assert_eq!(reading.value, "Oslo");
        reading.repairs.iter().map(contract_reader::Repair::kind).collect::<Vec<_>>()
    };
    assert_eq!(kinds(" Oslo\n"), []);
    assert_eq!(kinds("Easy.</think>Oslo"), [RepairKind::Reasoning]);
    assert_eq!(kinds("Oslo<|im_end|>"), [RepairKind::Surroundings]);
}

#[test]
fn no_reasoning_shows_in_a_stream() {
    for (opener, closer) in [
        ("<think>", "</think>"),
        ("[THINK]", "[/THINK]"),
        ("◁think▷", "◁/think▷"),
        ("<|channel>thought\n", "<channel|>"),
        ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
        (
            "<|channel|>analysis<|message|>",
            "<|end|><|start|>assistant<|channel|>final json<|message|>",
        ),
    ] {
        for reader in [Reader::plain_text(), reader::<Words>()] {
            let mut stream = reader.stream();
            for c in format!("{opener}\n[\"secret\"]\n{closer}[\"Oslo\"]<|return|>").chars() {
                stream.push(c.encode_utf8(&mut [0; 4]));
                assert!(!stream.snapshot(0).to_string().contains(['<', '◁', 'e']), "{opener}");
            }
            assert!(stream.snapshot(0).to_string().contains("Oslo"), "{opener}");
        }
    }
}

#[test]
fn a_remedy_names_the_place_and_each_spelling_gives_its_reading() {
    for (written, spellings) in [
        (r"x = 1\neq = 2", [(r"\u000a", "x = 1\neq = 2"), (r"\\n", r"x = 1\neq = 2")]),
        (r"2 \times 3", [(r"\u0009", "2 \times 3"), (r"\\t", r"2 \times 3")]),
        (r"\frac12", [(r"\u000c", "\u{c}rac12"), (r"\\f", r"\frac12")]),
    ] {
        let violation = &read::<Words>(&format!("[\"{written}\"]")).unwrap_err()[0];
        let at = written.find('\\').unwrap();
        assert!(violation.rule().contains(&format!("character {}", at + 1)), "{violation}");
        for (spelling, meaning) in spellings {
            assert!(violation.rule().contains(spelling), "{violation}");
            let obeyed = format!("[\"{}{spelling}{}\"]", &written[..at], &written[at + 2..]);
            assert_eq!(read::<Words>(&obeyed).unwrap(), [meaning]);
        }
    }
    for (dots, spelling, rest) in [("...", r"\u002e", ".."), ("……", r"\u2026", "…")] {
        let violation = &read::<Words>(&json!(["a", dots]).to_string()).unwrap_err()[0];
        assert!(violation.rule().contains(spelling), "{violation}");
        assert_eq!(read::<Words>(&format!(r#"["a", "{spelling}{rest}"]"#)).unwrap(), ["a", dots]);
    }
}

#[test]
fn the_doubted_place_of_a_long_string_is_quoted() {
    let reply = format!(r#"["{}2 \times 3"]"#, "hay ".repeat(500));
    assert!(read::<Words>(&reply).unwrap_err()[0].found().unwrap().contains(r"2 \times 3"));
}

#[test]
fn any_text_can_be_given_and_reads_back() {
    const PIECES: [&str; 16] = [
        "\0", "\u{8}", "\u{c}", "\n", "\t", "\r", "\\", "$", "C:", "eq", "imes", ".txt", " ", "😀",
        "...", "\"",
    ];
    let rng = &mut fastrand::Rng::with_seed(3);
    for _ in 0..3000 {
        let text: String = (0..rng.usize(..6)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect();
        let spelled: Vec<_> = text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect();
        let json =
            reader::<Words>().read_json(&format!(r#"["", "{}"]"#, spelled.concat())).unwrap();
        assert_eq!(read::<Words>(&json.value).unwrap(), ["", &text], "{}", json.value);
        let strict = reader::<Words>().strict().read::<Words>(&json!(["", text]).to_string());
        assert_eq!(strict.unwrap().value, ["", &text]);
        // As `serde_json` writes it, it is read rightly or doubted.
        assert!(read::<Words>(&json!([text]).to_string()).iter().all(|words| *words == [&*text]));
    }
}

#[test]
fn a_strict_reader_takes_no_wrapper_off() {
    assert!(reader::<Words>().strict().read::<Words>(r#"{"result": ["a"]}"#).is_err());
}
