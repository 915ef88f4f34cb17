//! Finding the one answer among prose, fences, reasoning, wrappers and other candidates.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::table::{all_read_as, each_reads, none_reads};
use crate::types::{Action, Filter, People, Person, Scores, Sentiment, Tree, Words, answers};

const ANN: &str = r#"{"name": "Ann", "age": 30}"#;

/// Puts `answer` in place of each `@`.
fn around(answer: &str, frames: &[&str]) -> Vec<String> {
    frames.iter().map(|frame| frame.replace('@', answer)).collect()
}

#[track_caller]
fn ann_is_found(frames: &[&str]) {
    all_read_as::<Person>(ANN, &around(ANN, frames).iter().map(|s| &**s).collect::<Vec<_>>());
}

#[track_caller]
fn ann_is_refused(frames: &[&str]) {
    none_reads::<Person>(&around(ANN, frames).iter().map(|s| &**s).collect::<Vec<_>>());
}

#[test]
fn fences_of_any_kind_are_left_out() {
    ann_is_found(&[
        "```\n@\n```",
        "```json\n@",
        "@\n```",
        "````jsonc\r\n@\r\n````",
        "~~~json\n@\n~~~",
        "`@`",
        "```json@```",
        "json\n@",
        "'''json\n@\n'''",
        "\"\"\"\n@\n\"\"\"",
        "```json\n```json\n@\n```\n```",
        "```js\nconst person = @;\n```",
        "```python\nprint(d['a'], {k: v for k in x})\n```\n```json\n@\n```",
        "```rust\nstruct Person { name: String, age: u8, email: Option<String> }\n```\n@",
        "```sh\ncurl ${URL} | jq '.[0]'\n```\n```json\n@\n```",
    ]);
}

#[test]
fn prose_is_left_out_whatever_marks_it_has() {
    ann_is_found(&[
        "@\n\nHope that helps! :)",
        "Here's Ann's record: @ It's all there.",
        "She said \"hello and I noted: @",
        "\"Ann\" is the name.\n@",
        "See [1] and [2], or [the site](https://example.com). @ [3]",
        "The range is [0, 120): @",
        "@ (ages are in (0, 120])",
        "Use \"{\" to open and \"}\" to close. @",
        "Sorry :-[ here it is\n@",
        "@ :-}",
        "- [ ] check\n- [x] done\n@",
        "With {} as the default, and {{name}} filled in: @",
        "[INFO] result=@",
        "[2024-05-01 10:00] @",
        "@<|im_end|>",
        "<json>@</json>",
        "@}",
        "@]}",
        "@,",
        "@;",
        "@\nNote: \"email\" was not given, so I left it out [sic].",
        "@\nFields such as {email} are optional.",
        "> @",
        "\"@\"",
        "'@'",
        "Let $S = \\{1, 2\\}$. @",
    ]);
}

#[test]
fn reasoning_is_left_out() {
    let draft = r#"{"name": "Bob", "age": 4}"#;
    let frames = [
        "<think></think>@",
        "<THINK>#</THINK>@",
        "<thinking>\n#\n</thinking>\n@",
        "<reasoning>#</reasoning><answer>@</answer>",
        "[THINK]#[/THINK]@",
        "<think>#</think>\n<think>#</think>\n@",
        "<think>an open { and a \" and ```</think>@",
        "#</think>@",
        "Try {\"name\": \"Bo\nno wait\n</think>\n@",
        "Try {\"name\": [[\n</think>\n\n@",
        "Let me see.\n<think>#</think>\n@",
        "@\n<think>or #</think>",
        "I do not use `<think>` tags. @",
        "<|channel|>analysis<|message|>#<|end|><|start|>assistant<|channel|>final<|message|>@",
    ];
    let frames = frames.map(|frame| frame.replace('#', draft));
    ann_is_found(&frames.each_ref().map(|frame| &**frame));
    ann_is_refused(&[
        "<think>@",
        "<think>@</think>",
        "@\n</think>",
        "<think>@</think>I cannot say.",
    ]);
}

#[test]
fn other_json_is_passed_over() {
    ann_is_found(&[
        "@\n@",
        "@\nAgain:\n{'age': 30, 'name': 'Ann'}",
        "I searched with {\"table\": 12} and found:\n@",
        "Given {\"name\": \"Ann\"}, I get @",
        "@\nI kept {\"name\": \"Ann\"} as it was.",
        "Format: {\"name\": \"<name>\", \"age\": \"<age>\"}\nAnswer: @",
        "Format: {\"name\": <name>, \"age\": <age>}\nAnswer: @",
        "Format: {\"name\": ..., \"age\": ...}\nAnswer: @",
        "{ name: string, age: integer, email?: string | null }\n@",
        "{\"name\": \"string\", \"age\": \"integer\"}\n@",
        "```json\n{\"type\": \"object\", \"required\": [\"name\"]}\n```\n```json\n@\n```",
        "@\nIt follows {\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}",
    ]);
}

#[test]
fn two_answers_are_no_answer() {
    ann_is_refused(&[
        "@{\"name\": \"Bob\", \"age\": 4}",
        "For example {\"name\": \"Bob\", \"age\": 4}. Yours: @",
        "@\nUsage: {\"tokens\": 12}",
        "{\"name\": \"Ann\", \"age\": }\nSorry, here it is whole:\n@",
        "@\nCorrection: {\"age\": 31}",
        "@\nOr rather {\"name\": \"Ann\", \"age\": 31",
        "@\n{\"na",
        "@\n{\"name\": \"Bob\", \"age\": 400}",
        "{\"name\": \"Bob\", \"age\": 400}\n@",
        "[@, {\"name\": \"Bob\"}]",
    ]);
    none_reads::<Words>(&["[\"a\"]\n[\"b\"]", "[\"a\", \"b\"]\nand then [\"c\", "]);
}

#[test]
fn a_piece_of_a_broken_value_is_no_answer() {
    ann_is_refused(&[
        "[@, ",
        "{\"people\": [@, {\"name\": \"Bo",
        "{\"name\": \"Bob\", \"age\": ???, \"mother\": @}",
        "{\"name\": \"Bob\", \"mother\": @}",
        "\"name\": \"Bob\", \"mother\": @}",
        "@, \"email\": \"ann@example.com\"}",
        "@, \"email\": \"ann@exa",
        "[<first>, @]",
        "{\"a\": \"</think>\n\", \"b\": [@",
        "@, pets: {cats: 1}, email: 'none'}",
        "[..., @]",
    ]);
    none_reads::<People>(&[
        r#"{"name": "Ann", "age": 30},"#,
        "{\"name\": \"Ann\", \"age\": 30}\n{\"name\": \"Bob\"",
        "{\"name\": \"Ann\", \"age\": 30}\n...",
        "First {\"name\": \"Bob\", \"age\": 400} and then {\"name\": \"Ann\", \"age\": 30}",
        r#"[{"name": "Ann", "age": 30}], {"name": "Bob", "age": 4}]"#,
        r#"{"name": "Ann", "friends": []}"#,
    ]);
    none_reads::<Tree>(&[
        r#"{"children": [{"label": "b", "children": []}]}"#,
        r#"{"label": "a" x "}]}", "children": [{"label": "b", "children": []}]}"#,
        r#""label": "a", "children": [{"label": "b", "children": []}]}"#,
    ]);
    none_reads::<Words>(&[
        r#"["a", "b"], "c"]"#,
        r#"["a"]], ["b"]"#,
        "\"a\",\n\"b\"",
        "\"red oak\"\n\"elm\"",
    ]);
}

#[test]
fn wrappers_are_taken_off() {
    ann_is_found(&[
        r#"{"result": @}"#,
        r#"{"data": {"person": @}}"#,
        r#"{"status": "ok", "data": @, "confidence": 0.9}"#,
        r#"{"error": null, "data": @}"#,
        r#"{"reasoning": "She says so.", "answer": @}"#,
        r#"{"people": [@]}"#,
        r#"{"type": "object", "properties": @}"#,
        r#"{"result": "{\"name\": \"Ann\", \"age\": 30}"}"#,
    ]);
    all_read_as::<Words>(
        r#"["a", "b"]"#,
        &[
            r#"{"words": ["a", "b"]}"#,
            r#"{"words": ["a", "b"], "count": 2}"#,
            r#"{"reasoning": "Both are letters.", "words": ["a", "b"]}"#,
            r#"{"type": "array", "items": ["a", "b"]}"#,
            r#"[["a", "b"]]"#,
        ],
    );
    all_read_as::<Filter>(r#"{"city": "Oslo"}"#, &[r#"{"filter": {"city": "Oslo"}}"#]);
    all_read_as::<Scores>(r#"{"a": 1}"#, &[r#"{"scores": {"a": 1}}"#, r#"[{"a": 1}]"#]);
    all_read_as::<People>("[]", &[r#"{"people": []}"#, "[]", "Nobody is named, so: []"]);
    all_read_as::<bool>("true", &[r#"{"answer": true}"#, "[true]", r#"{"result": "true"}"#]);
    all_read_as::<Sentiment>(
        r#""Neutral""#,
        &[r#"{"label": "neutral", "confidence": 0.5}"#, r#"["Neutral"]"#],
    );
}

#[test]
fn a_complaint_or_a_schema_is_no_wrapper() {
    none_reads::<i64>(&[
        r#"{"error": 404}"#,
        r#"{"type": "integer", "minimum": 0}"#,
        r#"{"count": "many", "confidence": 1}"#,
        r#"{"min": 3, "max": 5}"#,
    ]);
    none_reads::<Words>(&[
        r#"{"errors": ["no text"]}"#,
        r#"{"error": "no text", "words": []}"#,
        r#"{"type": "array", "items": {"type": "string"}}"#,
        r#"{"type": "object", "required": ["a", "b"]}"#,
        r#"{"nouns": ["a"], "verbs": ["b"]}"#,
        r#"{"first": "a", "rest": ["b"]}"#,
    ]);
    none_reads::<Filter>(&[
        r#"{"type": "object", "properties": {"city": {"type": "string"}}}"#,
        r#"{"type": "object", "properties": {}}"#,
        r#"{"message": "Nothing found", "details": {}}"#,
        "I would fill {} if I could.",
    ]);
    none_reads::<Scores>(&[r#"{"math": 3, "detail": {"a": 1}}"#, r#"{"math": {}}"#]);
    none_reads::<Option<String>>(&[r#"{"type": "string"}"#, r#"{"error": "no text"}"#]);
}

#[test]
fn a_faulty_map_is_no_wrapper() {
    let replies = [
        r#"{"id": "N-1", "id": null, "items": {"a": 1}}"#,
        r#"{"title": "\frac", "meta": {"a": 1}}"#,
        r#"{"a": {"b": "\frac", "c": {"d": 1}}}"#,
    ];
    none_reads::<Value>(&replies);
    none_reads::<Option<BTreeMap<String, Value>>>(&replies);
    none_reads::<Scores>(&[r#"{"art": "good", "detail": {"a": 1}}"#]);
}

answers! {
    struct Measure { value: f64 }
}

#[test]
fn value_comes_off_unless_the_type_has_such_a_field() {
    each_reads::<Option<Filter>>(&[
        (r#"{"value": null}"#, "null"),
        (r#"{"value": {}}"#, "{}"),
        (r#"{"value": {"pets": true}}"#, r#"{"pets": true}"#),
    ]);
    each_reads::<Vec<Measure>>(&[
        (r#"{"value": [{"value": 1}]}"#, r#"[{"value": 1}]"#),
        (r#"{"value": []}"#, "[]"),
    ]);
    all_read_as::<Option<Measure>>(r#"{"value": 1}"#, &[r#"{"value": 1}"#]);
    none_reads::<Option<Measure>>(&[r#"{"value": null}"#]);
    each_reads::<Option<Scores>>(&[(r#"{"value": {"a": 1}}"#, r#"{"a": 1}"#)]);
    each_reads::<Vec<Value>>(&[(r#"{"value": [1]}"#, "[1]")]);
    each_reads::<Action>(&[(
        r#"{"value": {"type": "reply", "text": "Hi"}}"#,
        r#"{"type": "reply", "text": "Hi"}"#,
    )]);
    all_read_as::<Value>(r#"{"value": 1}"#, &[r#"{"value": 1}"#]);
}

#[test]
fn json_in_a_string_is_read() {
    all_read_as::<Person>(
        ANN,
        &[
            r#""{\n  \"name\": \"Ann\",\n  \"age\": 30\n}""#,
            r#"Here: "{\"name\": \"Ann\", \"age\": 30}" as asked."#,
            "```json\n\"{\\\"name\\\": \\\"Ann\\\", \\\"age\\\": 30}\"\n```",
            r#""\"{\\\"name\\\": \\\"Ann\\\", \\\"age\\\": 30}\"""#,
            r#""{'name': 'Ann', 'age': 30}""#,
            r#"{\"name\": \"Ann\", \"age\": 30}"#,
        ],
    );
    all_read_as::<Words>(r#"["a", "b"]"#, &[r#""[\"a\", \"b\"]""#, r#"[\"a\", \"b\"]"#]);
    all_read_as::<Words>(r#"["[\"a\"]"]"#, &[r#"["[\"a\"]"]"#]);
    none_reads::<Person>(&[
        r#""{\"name\": \"Ann\", \"age\": 30""#,
        r#""{\"name\": \"Ann\", \"age\": 3"#,
    ]);
}

#[test]
fn a_scalar_is_found_where_it_stands_alone_or_after_a_label() {
    all_read_as::<i64>(
        "42",
        &[
            " 42\n",
            "42.",
            "\"42\"",
            "**42**",
            "`42`",
            "```\n42\n```",
            "<answer>42</answer>",
            "Answer: 42",
            "**Count:** 42",
            "The answer is 42.",
            "The total is **42**.",
            "I counted 40 and then 2 more.\n\nFinal answer:\n42",
            "<think>41?</think>42",
            "Die Antwort ist 42.",
            "答案是42。",
            "$\\boxed{42}$",
        ],
    );
    all_read_as::<Sentiment>(
        r#""Positive""#,
        &[
            "Positive",
            "positive.",
            "\"POSITIVE\"",
            "Sentiment: Positive",
            "The sentiment is Positive.",
            "Sentiment::Positive",
            "# Positive",
            "The writer is pleased.\n\nSentiment: Positive",
        ],
    );
    all_read_as::<bool>("false", &["False", "FALSE.", "\"false\"", "No", "Answer: false"]);
    all_read_as::<Option<Person>>(
        "null",
        &["null", "```json\nnull\n```", "None", "Nobody. Answer: null"],
    );
    each_reads::<Option<String>>(&[(r#""see [1]""#, r#""see [1]""#), ("\"null\"", "\"null\"")]);
}

#[test]
fn prose_that_only_mentions_a_scalar_is_no_answer() {
    none_reads::<i64>(&[
        "Between 3 and 5.",
        "3 or 4",
        "3-5",
        "About 40",
        "I cannot count them: 0",
        "Error: 404",
        "42\n\nThat is every one of them.",
        "I counted 40 and then 2 more.\n\n42",
        "Step 1: 12",
        "12\nActually, 13.",
        "12\n13",
        "Apples: 3\nPears: 4",
        "As in [1], it depends.",
        "The answer is not 42.",
        "Confidence: 9\nI do not know.",
        "12k",
        "My knowledge cutoff is 2023.",
        "I cannot help.\nReference: 4821",
        "0x1F",
    ]);
    none_reads::<Sentiment>(&[
        "Not Positive",
        "It is not Positive.",
        "I don't think it is Positive.",
        "Positive/Negative",
        "Positive | Negative | Neutral",
        "Positive\nNegative",
        "\"Positive\"\nOr rather Negative.",
        "Mixed",
        "Pos",
        "Positive?",
    ]);
    none_reads::<bool>(&[
        "Not true",
        "No idea.",
        "true or false",
        "1",
        "maybe",
        "It is false that",
    ]);
    none_reads::<Words>(&["Sorry.", "None", "[No words found]", "[unknown]", "a, b", "- a\n- b"]);
    none_reads::<Option<String>>(&["Unknown", "I could not find it."]);
    none_reads::<Option<Person>>(&[
        "{\"name\": \"Ann\"}\nAge: null",
        "Name: Ann\nAge: 30\nEmail: null",
    ]);
    none_reads::<Value>(&["Sorry.", "", "I cannot."]);
}

#[test]
fn citations_and_ranges_do_not_rival_a_list() {
    all_read_as::<Words>(
        r#"["a", "b"]"#,
        &[
            r#"From [1] and [2, 3]: ["a", "b"]"#,
            "[\"a\", \"b\"]\n\n[1]: https://example.com",
            r#"I would give [] if there were none. ["a", "b"]"#,
            "Of type string[]:\n[\"a\", \"b\"]",
            "[a, b]",
            r#"["a", "b"] [...]"#,
        ],
    );
    all_read_as::<Vec<u8>>("[2, 3, 5]", &["As [this] shows, they are [2, 3, 5]."]);
    for reply in ["I thought [1, 2], but it is [3].", "Either [3] or [1, 2]", "[1, 2]\nOr [3]?"] {
        assert!(contract_reader::read::<Vec<u8>>(reply).is_err(), "{reply}");
    }
}
