//! Times `read` against `serde_json::from_str` on the clean text.
//!
//! In `benches`: `cargo run --release -p contract-reader-bench`, and with `floods` after it for
//! replies that repeat one awkward piece.

mod floods;
mod samples;

use std::fmt::Debug;
use std::hint::black_box;
use std::time::Instant;

use contract_reader::read;
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The contenders take turns in short rounds, and each keeps its best, which noise cannot improve.
const ROUNDS: usize = 200;
const BYTES_PER_ROUND: usize = 100_000;

fn main() {
    if std::env::args().any(|argument| argument == "floods") {
        return floods::time_all();
    }
    println!("| Type | Items | serde_json, µs | Clean | Dirty |\n|---|---|---|---|---|");
    compare("Invoice", samples::invoice);
    compare("Constraints", samples::constrained);
    compare("Enums", samples::enums);
    compare("Long strings", samples::long_strings);
}

fn seconds<T>(repeats: usize, work: &dyn Fn() -> T) -> f64 {
    let start = Instant::now();
    (0..repeats).for_each(|_| drop(black_box(work())));
    start.elapsed().as_secs_f64() / repeats as f64
}

fn compare<T>(name: &str, sample: fn(u32) -> T)
where
    T: Serialize + DeserializeOwned + JsonSchema + PartialEq + Debug,
{
    for items in [200, 5000] {
        let value = sample(items);
        let clean = serde_json::to_string(&value).unwrap();
        let dirty = samples::dirty(&clean);
        let contenders: [&dyn Fn() -> T; 3] = [
            &|| serde_json::from_str(black_box(&clean)).unwrap(),
            &|| read(black_box(&clean)).unwrap(),
            &|| read(black_box(&dirty)).unwrap(),
        ];
        assert!(contenders.iter().all(|contender| contender() == value));

        let repeats = BYTES_PER_ROUND.div_ceil(clean.len());
        let mut best = [f64::MAX; 3];
        for _ in 0..ROUNDS {
            for (best, contender) in best.iter_mut().zip(contenders) {
                *best = best.min(seconds(repeats, contender) * 1e6);
            }
        }
        let [floor, clean, dirty] = best;
        println!(
            "| {name} | {items} | {floor:.2} | {:.2}× | {:.2}× |",
            clean / floor,
            dirty / floor
        );
    }
}
