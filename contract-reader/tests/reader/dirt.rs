//! Seeded values, and the ways in which models spoil their JSON.

use fastrand::Rng;
use serde_json::Value;

use crate::types::{Action, Invoice, Item, Review, Scores, Sentiment, Tree, answers};

answers! {
    pub(crate) struct Bundle {
        pub invoice: Invoice,
        pub review: Option<Review>,
        pub actions: Vec<Action>,
        pub tree: Tree,
        pub scores: Scores,
        pub extremes: (u64, i64),
    }
}

/// Text that is full of what means something to the reader.
pub(crate) fn text(rng: &mut Rng) -> String {
    const PIECES: [&str; 36] = [
        "a", "Zoë", " ", " ", "\"", "'", "“", "’", "\\", "/", "\n", "\t", "\r\n", "\u{1}", "{",
        "}", "[", "]", ",", ":", "//", "/*", "# ", "```", "<think>", "</think>", "null", "None",
        "42", "1,5", "😀", "，", "\u{feff}", "$", "\\frac ", "Etc",
    ];
    (0..rng.usize(..7)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect()
}

fn several<T, C: FromIterator<T>>(rng: &mut Rng, mut make: impl FnMut(&mut Rng) -> T) -> C {
    (0..rng.usize(..4)).map(|_| make(rng)).collect()
}

fn tree(rng: &mut Rng, depth: usize) -> Tree {
    let children = if depth == 0 { Vec::new() } else { several(rng, |rng| tree(rng, depth - 1)) };
    Tree { label: text(rng), children }
}

pub(crate) fn bundle(rng: &mut Rng) -> Bundle {
    let price = |rng: &mut Rng| f64::from(rng.i32(-99_999..99_999)) / 100.0;
    let item = |rng: &mut Rng| Item { sku: text(rng), qty: rng.u32(..), unit_price: price(rng) };
    let action = |rng: &mut Rng| match rng.u8(..3) {
        0 => Action::Search { query: text(rng) },
        1 => Action::Reply { text: text(rng) },
        _ => Action::Escalate { reason: text(rng), priority: rng.u8(..) },
    };
    let review =
        Review { sentiment: Sentiment::Neutral, summary: text(rng), tags: several(rng, text) };
    Bundle {
        invoice: Invoice {
            id: text(rng),
            total: price(rng),
            paid: rng.bool(),
            items: several(rng, item),
        },
        review: rng.bool().then_some(review),
        actions: several(rng, action),
        tree: tree(rng, 2),
        scores: several(rng, |rng| (text(rng), price(rng))),
        extremes: (rng.u64(..), rng.i64(..)),
    }
}

fn pick<'a>(rng: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[rng.usize(..choices.len())]
}

fn string(rng: &mut Rng, text: &str) -> String {
    let strict = Value::from(text).to_string();
    if rng.bool() {
        return strict;
    }
    let quote = if rng.bool() { '\'' } else { '"' };
    let escape = |c: char| if c == quote || c == '\\' { format!("\\{c}") } else { c.to_string() };
    format!("{quote}{}{quote}", text.chars().map(escape).collect::<String>())
}

fn join(rng: &mut Rng, members: Vec<String>, [opener, closer]: [char; 2]) -> String {
    let mut json = String::from(opener);
    let count = members.len();
    for (position, member) in members.into_iter().enumerate() {
        json += pick(rng, &["", " ", "\n  "]);
        json += &member;
        json += if position + 1 < count {
            pick(rng, &[",", ",", " ,\r\n", "\n", ", // it's fine ]\n", " /* a \"note\" } */,"])
        } else {
            pick(rng, &["", "\n", ","])
        };
    }
    json + &closer.to_string()
}

/// `value` with slips of syntax and spelling throughout.
pub(crate) fn spoil(rng: &mut Rng, value: &Value) -> String {
    match value {
        Value::Null => pick(rng, &["null", "None"]).into(),
        Value::Bool(true) => pick(rng, &["true", "True", "\"true\""]).into(),
        Value::Bool(false) => pick(rng, &["false", "False", "'false'"]).into(),
        Value::Number(number) if !number.is_f64() && rng.bool() => format!("{number}.0"),
        Value::Number(number) if rng.bool() => format!("\"{number}\""),
        Value::Number(number) => number.to_string(),
        Value::String(text) => string(rng, text),
        Value::Array(items) => {
            let items = items.iter().map(|item| spoil(rng, item)).collect();
            join(rng, items, ['[', ']'])
        }
        Value::Object(entries) => {
            let entry = |(key, value): (&String, _)| {
                let is_name =
                    !key.is_empty() && key.chars().all(|c| c.is_ascii_lowercase() || c == '_');
                let key = if is_name && rng.bool() { key.clone() } else { string(rng, key) };
                format!("{key}{}{}", pick(rng, &[":", ": ", " : "]), spoil(rng, value))
            };
            let entries = entries.iter().map(entry).collect();
            join(rng, entries, ['{', '}'])
        }
    }
}

/// `json` among prose, fences, reasoning or wrappers.
pub(crate) fn surround(rng: &mut Rng, json: &str) -> String {
    let before = pick(
        rng,
        &["", "\u{feff}", "<think>{\"invoice\": 1} or [</think>", "See [1] for {this}:\n"],
    );
    let (open, close) =
        [("", ""), ("```json\n", "\n```"), ("{\"result\": ", "}"), ("<json>", "</json>")]
            [rng.usize(..4)];
    [before, open, json, close, pick(rng, &["", "\n", "\nThat's all [2]."])].concat()
}
