//! Shows that time is linear on replies that repeat one awkward piece.

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, read};
use futures_util::StreamExt;

use crate::samples::Invoice;
use crate::seconds;

/// How each reply starts, and what it then repeats.
const FLOODS: [(&str, &str); 16] = [
    ("", "["),
    ("", "{ "),
    ("", "<think>"),
    ("", "```json\n"),
    ("", "\""),
    ("", "\n\""),
    ("", "{\"a\":1}"),
    ("", "[]"),
    ("", "[/*]"),
    ("{\"id\": \"", "a\\n"),
    ("{\"id\": \"", "a \"b\" "),
    ("{\"id\": \"a\"", " "),
    ("{\"total\": ", "1"),
    ("{\"total\": 1 /*", "a"),
    ("{", "\"a\": 1, "),
    ("{\"items\": [", "{\"sku\": \"a\", \"qty\": 1, \"unit_price\": 1},"),
];

pub fn time_all() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let stream = |reply: &str| {
        let script = Script::new([reply]).in_chunks_of(1);
        let events = Contract::<Invoice>::new("Extract.").tries(0).ask().using(script).stream();
        runtime.block_on(events.count())
    };
    let best =
        |work: &dyn Fn() -> usize| (0..3).map(|_| seconds(1, work) * 1e3).fold(f64::MAX, f64::min);

    println!("\n| Flood (ms) | 100 kB | 1 MB | 100 kB, by the byte | 1 MB, by the byte |");
    println!("|---|---|---|---|---|");
    for (start, unit) in FLOODS {
        let floods =
            [100_000, 1_000_000].map(|size| start.to_owned() + &unit.repeat(size / unit.len()));
        let whole = floods.each_ref().map(|flood| best(&|| read::<Invoice>(flood).iter().count()));
        let streamed = floods.each_ref().map(|flood| best(&|| stream(flood)));
        let times: String =
            whole.iter().chain(&streamed).map(|time| format!(" {time:.1} |")).collect();
        println!("| {start:?}, {unit:?}… |{times}");
    }
}
