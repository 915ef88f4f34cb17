//! Limits, and cost below them. Allocated bytes are counted here. Quadratic time on a megabyte
//! would not end, and `benches/reader` times the same floods.

use allocation_counter::measure;
use contract_reader::read;
use serde_json::Value;

use crate::types::{Answer, Filter, Sentiment, Tree, Words, answers};

pub(crate) const FLOODS: [&str; 26] = [
    "[",
    "{ ",
    "{",
    "}",
    "<think>",
    "</think>",
    "```",
    "```json\n",
    "\"",
    "'",
    "[\"",
    "{\"",
    "\n\"",
    "[]",
    "{}",
    "[1] ",
    "{\"a\":1}",
    "[/*",
    "[/*]",
    "{//",
    "[\"a\" ",
    "\"{\\",
    "[1 x",
    "[\"\n</think>\n",
    "a: 1\n",
    " ",
];

fn bytes_for<T: Answer>(reply: &str) -> u64 {
    measure(|| drop(read::<T>(reply))).bytes_total
}

#[test]
fn floods_take_linear_memory() {
    for unit in FLOODS {
        for read in [bytes_for::<Tree>, bytes_for::<Words>, bytes_for::<Sentiment>] {
            let [small, large] = [2000, 20_000].map(|size| read(&unit.repeat(size / unit.len())));
            assert!(large < 25 * small + 10_000, "{unit:?}: {small} and then {large}");
        }
    }
}

#[test]
fn a_megabyte_of_anything_is_read_or_refused() {
    for unit in ["[", "{ ", "<think>", "```json\n", "\n\"", "{\"a\":1}", "[/*]", "[\"\n</think>\n"]
    {
        assert!(read::<Tree>(&unit.repeat((1 << 20) / unit.len())).is_err(), "{unit:?}");
    }
    assert!(read::<Filter>(&r#"{"pets": true} "#.repeat(20_000)).is_ok());
}

#[test]
fn depth_is_limited_to_128() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(read::<Value>(&nested(128)).is_ok());
    assert!(read::<Value>(&nested(129)).unwrap_err()[0].rule().contains("128 deep"));
    // Each level gains a list.
    let wrapped = r#"{"label": 1, "children": "#.repeat(127) + "[]" + &"}".repeat(127);
    assert!(read::<Tree>(&wrapped).is_ok());
}

#[test]
fn size_is_limited_to_16_mib() {
    let reply = " ".repeat(16 << 20) + "[]";
    let refusal =
        measure(|| assert!(read::<Words>(&reply).unwrap_err()[0].rule().contains("bytes")));
    assert!(refusal.bytes_total < 100_000);
}

#[test]
fn many_faults_under_a_long_key_take_bounded_memory() {
    type Lists = std::collections::BTreeMap<String, Vec<u8>>;
    let reply = format!(r#"{{"{}": [{}]}}"#, "k".repeat(100_000), "1.0, -1, ".repeat(20_000));
    assert!(read::<Lists>(&reply).is_err());
    // A pointer for each would take four gigabytes.
    assert!(bytes_for::<Lists>(&reply) < 200_000_000);
}

answers! {
    #[serde(untagged)]
    enum Chain { Left { next: Vec<Chain>, left: u8 }, Right { next: Vec<Chain>, right: u8 }, Many(Vec<Chain>) }
}

/// Serde's own code for such an enum does try every combination, so it is left out.
#[derive(serde::Deserialize, schemars::JsonSchema)]
struct AnyChain(#[schemars(with = "Chain")] Value);

#[test]
fn unions_within_unions_are_not_tried_in_every_combination() {
    let chain = |end| r#"{"next": ["#.repeat(60) + end + &r#"], "right": 1}"#.repeat(60);
    assert!(read::<AnyChain>(&chain("")).is_ok_and(|chain| chain.0.is_object()));
    assert!(read::<AnyChain>(&chain("0")).is_err());
}

#[test]
fn serde_is_not_asked_to_reject_a_deep_untagged_value() {
    for end in ["0", r#"{"next": [], "right": 300}"#, r#"{"next": [], "up": 1}"#] {
        let reply = r#"{"next": ["#.repeat(60) + end + &r#"], "right": 1}"#.repeat(60);
        assert!(read::<Chain>(&reply).is_err());
        assert!(read::<Vec<Chain>>(&serde_json::json!([reply]).to_string()).is_err());
    }
}
