//! The answer so far, as a reply arrives.

use allocation_counter::measure;
use contract_reader::{Partial, Reader, read};
use fastrand::Rng;
use serde_json::{Value, json};

use crate::bounds::FLOODS;
use crate::corpus::cases;
use crate::dirt::{Bundle, bundle, spoil, surround};
use crate::table::reader;
use crate::types::{Action, Answer, Invoice, Item, People, Person, Review, Words, with_type};

/// Shows each partial of `reply` to `watch`. A `String` is plain text.
fn stream<T: Answer>(reply: &str, characters: usize, mut watch: impl FnMut(Partial)) {
    let is_text = std::any::type_name::<T>() == std::any::type_name::<String>();
    let mut stream = if is_text { Reader::plain_text() } else { reader::<T>() }.stream();
    for piece in reply.chars().collect::<Vec<_>>().chunks(characters) {
        if stream.push(&String::from_iter(piece)) {
            watch(stream.snapshot(0));
        }
    }
    if stream.finish("") {
        watch(stream.snapshot(0));
    }
}

fn shown<T: Answer>(reply: &str) -> Vec<String> {
    // They are kept until the end, to show that later chunks leave them as they were.
    let mut partials = Vec::new();
    stream::<T>(reply, 1, |partial| partials.push(partial));
    partials.iter().map(|partial| serde_json::to_string(partial).unwrap()).collect()
}

#[test]
fn strings_grow_and_other_scalars_come_whole() {
    let reply = "<think>{\"summary\": \"x\"}</think>So:\n```json\n{Sentiment: 'neutral', x: [1], summary: 'a\\u00e9', tags: ['b',]}\n```";
    let expected = [
        r#"{"sentiment":"Neutral"}"#,
        r#"{"sentiment":"Neutral","summary":""}"#,
        r#"{"sentiment":"Neutral","summary":"a"}"#,
        r#"{"sentiment":"Neutral","summary":"aé"}"#,
        r#"{"sentiment":"Neutral","summary":"aé","tags":[]}"#,
        r#"{"sentiment":"Neutral","summary":"aé","tags":[""]}"#,
        r#"{"sentiment":"Neutral","summary":"aé","tags":["b"]}"#,
    ];
    let mut partials = shown::<Review>(reply);
    partials.dedup();
    assert_eq!(partials, expected);
    assert_eq!(shown::<Vec<u16>>(r#"[123, "456"]"#)[..2], ["[123]", "[123,456]"]);
    assert_eq!(shown::<i64>("Total: 1234"), ["1234"]);
}

#[test]
fn a_variants_fields_show_before_and_after_its_tag() {
    let partials =
        shown::<Action>(r#"{"value": {"priority": "2", "type": "Escalate", "reason": "ab"}}"#);
    assert_eq!(partials[..2], [r#"{"priority":2}"#, r#"{"priority":2,"type":"escalate"}"#]);
    assert!(partials.contains(&r#"{"priority":2,"type":"escalate","reason":"a"}"#.to_owned()));
}

#[test]
fn what_is_not_the_answer_does_not_show() {
    let answer = r#"{"name": "Ann", "age": 30}"#;
    for before in [
        "Maybe {\"name\": \"Bob\"}? No.\n</think>\n",
        "{\"type\": \"object\", \"properties\": {\"name\": {\"type\": \"string\"}}}\n",
        "{\"table\": \"Bob\"}\n",
        "\"Bob\"\n",
    ] {
        assert_eq!(
            shown::<Person>(&format!("{before}{answer}")),
            shown::<Person>(answer),
            "{before}"
        );
    }
    assert_eq!(
        shown::<Person>(&format!(r#"{{"ok": 1, "data": {answer}}}"#)),
        shown::<Person>(answer)
    );
    let words = shown::<Words>("See [1] and [this].\n[INFO] done:\n[\"a\"]");
    assert!(words.iter().all(|partial| partial == r#"[""]"# || partial == r#"["a"]"#), "{words:?}");
}

#[test]
fn plain_text_streams_as_text() {
    assert_eq!(shown::<String>("<think>hm</think>\n a <b\n"), [r#""a""#, r#""a <b""#]);
    let mut text = String::new();
    stream::<String>("one \"two\" three", 2, |partial| {
        text += &partial.text_from(text.len()).unwrap();
        assert_eq!((partial.ask(), partial.text()), (0, Some(text.clone())));
    });
    assert_eq!(text, "one \"two\" three");
    stream::<Words>(r#"["a"]"#, 1, |partial| assert_eq!(partial.text(), None));
}

fn invoice(items: u32) -> Invoice {
    let item = |qty| Item { sku: format!("S{qty}"), qty, unit_price: 0.5 };
    Invoice { id: "A".into(), total: 1.0, paid: true, items: (0..items).map(item).collect() }
}

/// Takes each new item as it is finished.
fn take_items(reply: &str) -> Vec<Item> {
    let mut items = Vec::new();
    stream::<Invoice>(reply, 1, |partial| {
        items.extend(partial.items::<Item>("/items", items.len()).into_iter().map(Result::unwrap));
        assert!(
            partial.items::<Item>("/id", 0).is_empty() && partial.items::<Item>("x", 0).is_empty()
        );
    });
    items
}

#[test]
fn finished_items_are_taken_once_each_at_linear_cost() {
    let [small, large] = [100, 1000].map(|count| {
        let reply = json!(invoice(count)).to_string();
        measure(|| assert_eq!(take_items(&reply), invoice(count).items)).bytes_total
    });
    assert!(large < 15 * small, "{small} and then {large}");
}

#[test]
fn items_that_came_in_a_string_are_taken_at_the_end() {
    let items = json!(invoice(2).items).to_string();
    let reply = json!({ "id": "A", "total": 1, "paid": true, "items": items });
    assert_eq!(take_items(&reply.to_string()), invoice(2).items);
}

#[test]
fn an_item_is_not_finished_early_and_may_fail() {
    let mut partials = Vec::new();
    let reply = r#"[{"name": "A", "age": 1}, {"name": "B", "age": 300}, {"name": "C", "age": 3"#;
    stream::<People>(reply, 1, |partial| partials.push(partial));
    assert!(partials[0].items::<Person>("", 0).is_empty());
    let items = partials.last().unwrap().items::<Person>("", 0);
    assert_eq!(items.iter().map(Result::is_ok).collect::<Vec<_>>(), [true, false]);
}

/// Whether `later` holds all that `earlier` does.
fn extends(later: &Value, earlier: &Value) -> bool {
    match (later, earlier) {
        (Value::String(later), Value::String(earlier)) => later.starts_with(earlier),
        (Value::Array(later), Value::Array(earlier)) => {
            later.len() >= earlier.len() && later.iter().zip(earlier).all(|(a, b)| extends(a, b))
        }
        (Value::Object(later), Value::Object(earlier)) => {
            earlier.iter().all(|(key, b)| later.get(key).is_some_and(|a| extends(a, b)))
        }
        _ => later == earlier,
    }
}

#[test]
fn each_partial_of_a_spoiled_reply_is_a_part_of_its_answer() {
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let value = json!(bundle(rng));
        let spoiled = spoil(rng, &value);
        let reply = surround(rng, &spoiled);
        let mut count = 0;
        stream::<Bundle>(&reply, rng.usize(1..5), |partial| {
            assert!(extends(&value, &json!(partial)), "{partial}\n{reply}");
            count += 1;
        });
        assert!(count > 10, "{reply}");
    }
}

#[test]
fn the_last_partial_of_each_sample_is_its_answer() {
    fn check<T: Answer>(reply: &str) {
        for characters in [1, 3, 1000] {
            let mut last = Value::Null;
            stream::<T>(reply, characters, |partial| last = json!(partial));
            let result = read::<T>(reply).ok();
            assert!(
                result.is_none() || result == T::deserialize(&last).ok(),
                "{last} from {reply}"
            );
        }
    }
    for case in cases() {
        with_type!(&*case.r#type, check(&case.reply));
    }
}

#[test]
fn floods_in_single_characters_take_linear_memory() {
    for start in ["", "[", "[\"", "[\"a\"", "{\"name\": 1", "[/*"] {
        for unit in FLOODS.iter().step_by(if start.is_empty() { 1 } else { 5 }) {
            let [small, large] = [300, 3000].map(|size| {
                let reply = format!("{start}{}", unit.repeat(size / unit.len()));
                measure(|| stream::<Words>(&reply, 1, drop)).bytes_total
            });
            assert!(large < 25 * small, "{start}{unit}: {small} and then {large}");
        }
    }
}
