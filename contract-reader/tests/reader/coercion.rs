//! Values that are not quite of their type.

use std::collections::{BTreeMap, BTreeSet};

use contract_reader::{Reader, Shape};
use serde_json::Value;

use crate::table::{all_read_as, each_reads, none_reads};
use crate::types::{Action, Filter, Ledger, Person, Review, Scores, Words, answers};

#[test]
fn an_integer_may_be_spelled_in_any_exact_way() {
    all_read_as::<Vec<i64>>(
        "[1200, 1200]",
        &[
            r#"["1200", 1200.0]"#,
            r#"["01200", "1200.00"]"#,
            r#"[1.2e3, "12E+2"]"#,
            r#"[" 1200 ", +1200]"#,
            r#"["1,200", 1_200]"#,
        ],
    );
    each_reads::<Vec<i64>>(&[
        ("[-0, 0.0e9, \"−3\"]", "[0, 0, -3]"),
        (
            "[9007199254740993.0, \"-9223372036854775808\"]",
            "[9007199254740993, -9223372036854775808]",
        ),
    ]);
    let widest = format!("[{}, {}]", i128::MAX, i128::MIN);
    all_read_as::<Vec<i128>>(&widest, &[&widest, &format!("[\"{}\", {}.0]", i128::MAX, i128::MIN)]);
    for number in
        ["3.7", "1e-1", "9223372036854775808", "1e400", "\"1.200\"", "\"12,00\"", "\"\"", "true"]
    {
        none_reads::<Vec<i64>>(&[&format!("[0, {number}]")]);
    }
    none_reads::<Value>(&["[123456789012345678901234567890]"]);
}

#[test]
fn a_float_is_read_only_if_it_can_be_one_number() {
    each_reads::<Scores>(&[
        (
            r#"{"a": "1,234,567", "b": "1,234.5", "c": "1.234"}"#,
            r#"{"a": 1234567, "b": 1234.5, "c": 1.234}"#,
        ),
        (r#"{"a": 5., "b": -.5e1, "c": 1_000.5}"#, r#"{"a": 5, "b": -5, "c": 1000.5}"#),
        (r#"{"a": 1,234.5, "b": 2}"#, r#"{"a": 1234.5, "b": 2}"#),
    ]);
    for text in
        ["1,234", "3,5", "0,125", "50%", "$5", "5 kg", "1e999", "NaN", "inf", "1-2", ".", "-"]
    {
        none_reads::<Scores>(&[&format!(r#"{{"a": "{text}"}}"#)]);
    }
    none_reads::<Vec<f32>>(&["[1e39, 0]"]);
}

#[test]
fn a_number_keeps_its_digits_as_a_string() {
    each_reads::<Words>(&[(
        "[1.10, 04101, 12345678901234567890123]",
        r#"["1.10", "04101", "12345678901234567890123"]"#,
    )]);
    none_reads::<Words>(&[
        r#"["a", null]"#,
        r#"["a", true]"#,
        r#"["a", ["b"]]"#,
        r#"["a", {"b": 1}]"#,
    ]);
}

answers! {
    enum Status { InProgress, Done, None }
    enum Grade { A, #[serde(rename = "A-")] AMinus, #[serde(rename = "C++")] Cpp, Mb, MB }
    struct Settings { #[serde(default)] retries: u8, #[serde(default)] tags: Vec<String>, status: Option<Status> }
}

#[test]
fn a_name_may_be_in_another_style_if_only_one_matches() {
    all_read_as::<Vec<Status>>(
        r#"["InProgress", "None"]"#,
        &[r#"["in_progress", "none"]"#, r#"["IN PROGRESS", None]"#, r#"[" in-progress ", NONE]"#],
    );
    each_reads::<Vec<Grade>>(&[(r#"["a", "a-", "c++", "MB"]"#, r#"["A", "A-", "C++", "MB"]"#)]);
    none_reads::<Vec<Grade>>(&[r#"["mb"]"#, r#"["C"]"#, r#"["A+"]"#, r#"["-A"]"#, "[0, 1]"]);
    all_read_as::<Ledger>(
        r#"{"account_id": 1, "balance_cents": 2, "zip": "3"}"#,
        &[
            r#"{"accountId": 1, "Balance-Cents": 2, " ZIP": "3"}"#,
            r#"{"account_id": 1, "AccountID": 1, "balance_cents": 2, "zip": "3", "extra": [1]}"#,
        ],
    );
    none_reads::<Person>(&[
        r#"{"name": "A", "Name": "B", "age": 1}"#,
        r#"{"full_name": "A", "age": 1}"#,
    ]);
}

#[test]
fn an_option_or_a_default_swallows_nothing() {
    all_read_as::<Settings>("{}", &["{}", r#"{"retries": null, "tags": None, "status": null}"#]);
    each_reads::<Settings>(&[(r#"{"status": "None"}"#, r#"{"status": "None"}"#)]);
    none_reads::<Settings>(&[
        r#"{"retries": "many"}"#,
        r#"{"retries": ""}"#,
        r#"{"tags": "none"}"#,
        r#"{"status": "Stuck"}"#,
        r#"{"attempts": 3}"#,
    ]);
    none_reads::<Filter>(&[r#"{"max_price": "cheap"}"#, r#"{"pets": "N/A"}"#, r#"{"pets": 1}"#]);
    each_reads::<Filter>(&[(r#"{"city": "null", "pets": "None"}"#, r#"{"city": "null"}"#)]);
}

#[test]
fn one_item_is_a_list_unless_it_is_a_string() {
    let review =
        |tags: &str| format!(r#"{{"sentiment": "Neutral", "summary": "", "tags": {tags}}}"#);
    for tags in [r#""e-ink""#, "e-ink", r#""a, b""#, r#""""#, r#""keine""#, "null", "3", "{}"] {
        none_reads::<Review>(&[&review(tags)]);
    }
    each_reads::<BTreeMap<String, Vec<u8>>>(&[(r#"{"a": 1}"#, r#"{"a": [1]}"#)]);
    none_reads::<BTreeMap<String, Vec<u16>>>(&[r#"{"a": "1,234"}"#]);
    none_reads::<Vec<Filter>>(&["{}"]);
}

#[test]
fn a_repeated_key_or_item_is_never_dropped_for_another() {
    all_read_as::<Scores>(r#"{"a": 1}"#, &[r#"{"a": 1, "a": 1.0, "\u0061": 1}"#]);
    none_reads::<Scores>(&[r#"{"a": 1, "b": 2, "a": 3}"#]);
    none_reads::<Filter>(&[r#"{"city": null, "city": "Oslo"}"#]);
    none_reads::<Value>(&[r#"[{"a": {"b": 1, "b": 2}}]"#]);
    none_reads::<Action>(&[r#"{"type": "search", "query": "a", "type": "reply", "text": "b"}"#]);
    none_reads::<BTreeSet<u8>>(&["[1, 1]", r#"[1, "1"]"#, "[1, 1.0]"]);
    none_reads::<BTreeMap<u8, u8>>(&[r#"{"1": 1, "01": 2}"#, r#"{"a": 1}"#, r#"{"256": 1}"#]);
}

answers! {
    enum Figure { Dot, Circle(f64), Line(u8, u8), Box { side: u8 } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { Count(u8), Name(String) }
    #[serde(untagged)]
    enum Loose { Count(u8), Flag(bool), Many(Vec<u8>), Text(String) }
    #[serde(untagged)]
    enum Unclear { Count { n: u8 }, Counts { n: Vec<u8> }, Flag { m: bool } }
}

#[test]
fn enums_of_every_representation_are_read() {
    each_reads::<Vec<Figure>>(&[(
        r#"["dot", {"circle": "1.5"}, {"Line": [1, 2.0]}, {"BOX": {"Side": "3"}}]"#,
        r#"["Dot", {"Circle": 1.5}, {"Line": [1, 2]}, {"Box": {"side": 3}}]"#,
    )]);
    none_reads::<Vec<Figure>>(&[
        r#"[{"Line": [1]}]"#,
        r#"[{"Circle": 1, "Box": {"side": 1}}]"#,
        r#"["Circle"]"#,
    ]);
    each_reads::<Adjacent>(&[(r#"{"c": "3", "T": "count"}"#, r#"{"t": "Count", "c": 3}"#)]);
    each_reads::<Vec<Loose>>(&[(r#"["1", 1.0, True, ["2"]]"#, r#"["1", 1, true, [2]]"#)]);
    each_reads::<Unclear>(&[(r#"{"m": "true"}"#, r#"{"m": true}"#)]);
    none_reads::<Unclear>(&[r#"{"n": [1.0], "m": "true"}"#]);
    all_read_as::<Action>(
        r#"{"type": "search", "query": "a"}"#,
        &[r#"{"Type": "SEARCH", "Query": "a"}"#, "{type: search, query: 'a'}"],
    );
    none_reads::<Action>(&[r#"{"query": "a"}"#, r#"{"type": null, "query": "a"}"#, r#""search""#]);
}

answers! {
    struct Pet {
        #[serde(alias = "called", alias = "title")]
        name: String,
        #[serde(alias = "years")]
        #[schemars(range(max = 40))]
        age: Option<u8>,
        #[serde(default)]
        #[schemars(skip)]
        is_verified: bool,
    }
    #[serde(tag = "kind", deny_unknown_fields)]
    enum Home { Flat { #[serde(alias = "level")] floor: u8 } }
    enum Size { #[serde(alias = "S")] Small, #[serde(alias = "L")] Large, #[schemars(skip)] Secret }
}

#[test]
fn an_alias_is_its_field_with_that_fields_rules() {
    each_reads::<Vec<Pet>>(&[(
        r#"[{"x": 1, "called": "Rex", "years": 3}, {"title": "Tom", "y": 2, "is_verified": true}]"#,
        r#"[{"name": "Rex", "age": 3}, {"name": "Tom"}]"#,
    )]);
    none_reads::<Pet>(&[r#"{"name": "Rex", "years": 41}"#, r#"{"name": "Rex", "called": "Tom"}"#]);
    each_reads::<Home>(&[(r#"{"kind": "Flat", "level": 2}"#, r#"{"kind": "Flat", "floor": 2}"#)]);
    none_reads::<Home>(&[r#"{"kind": "Flat", "floor": 2, "lift": true}"#]);
    each_reads::<Vec<Size>>(&[(
        r#"["L", "small", "S", "L"]"#,
        r#"["Large", "Small", "Small", "Large"]"#,
    )]);
    none_reads::<Vec<Size>>(&[r#"["Secret"]"#, r#"["M"]"#]);
}

answers! {
    struct Open {
        #[serde(alias = "years")]
        #[schemars(range(max = 40))]
        age: Option<u8>,
        #[serde(flatten)]
        notes: BTreeMap<String, Value>,
    }
    #[serde(untagged)]
    enum Resident { Pet(Pet), Number(u8) }
}

#[test]
fn an_alias_beside_a_flattened_map_has_its_fields_rules() {
    all_read_as::<Open>(r#"{"age": 3, "fur": "red"}"#, &[r#"{"fur": "red", "years": 3}"#]);
    all_read_as::<Open>(r#"{"fur": "red"}"#, &[r#"{"fur": "red"}"#, r#"{fur: red, "fur": "red"}"#]);
    none_reads::<Open>(&[r#"{"years": 41}"#, r#"{"fur": "red", "years": "41"}"#]);
}

#[test]
fn an_alias_in_an_untagged_enum_is_refused_and_an_unknown_key_is_not() {
    none_reads::<Vec<Resident>>(&[r#"[1, {"name": "Rex", "x": 1, "years": 41}]"#]);
    all_read_as::<Vec<Resident>>(r#"[1, {"name": "Rex"}]"#, &[r#"[1, {"name": "Rex", "x": 1}]"#]);
}

#[test]
fn each_of_many_variants_is_found_in_another_style() {
    let names = |stem| (0..1000).map(move |number| format!("{stem}{number}"));
    let allowed: Vec<_> = names("kind_").chain(["a_b".into(), "aB".into()]).collect();
    let ask = |reply: Value| {
        let schema = schemars::json_schema!({ "items": { "enum": allowed } });
        Reader::new(Shape::new(&schema).unwrap()).read::<Vec<String>>(&reply.to_string())
    };
    assert_eq!(ask(names("Kind ").collect()).unwrap().value, allowed[..1000]);
    assert!(ask(["A B"].into()).is_err());
}
