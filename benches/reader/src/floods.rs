//! Shows that time is linear on replies that repeat one awkward piece.

use contract_reader::{Reader, Shape};

use crate::samples::Invoice;
use crate::seconds;

/// How each reply starts, and what it then repeats.
const FLOODS: [(&str, &str); 28] = [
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
    ("", "\" "),
    ("", "a"),
    ("", "Answer: 1\n"),
    ("", "see [1, 2] "),
    ("", "{id: string} "),
    ("", "x\n</think>"),
    ("", "<|channel|>final"),
    ("<think>", "`</think>`"),
    ("{\"id\": \"", "\\( \\frac "),
    ("{\"id\": \"", "$a\\nb"),
    ("{\"id\": \"\\n", "a"),
    ("{\"total\": 1", " /* a */"),
    ("{\"items\": [", "{\"sku\": \"a\", \"qty\": 1, \"unit_price\": 1},"),
];

pub fn time_all() {
    let readers = [
        Reader::new(Shape::of::<Invoice>().unwrap()),
        Reader::new(Shape::of::<u8>().unwrap()),
        Reader::plain_text(),
    ];
    println!(
        "\n| Flood, as a struct, a number and text (ms) | 100 kB | 1 MB | 100 kB, by the byte | 1 MB, by the byte |"
    );
    println!("|---|---|---|---|---|");
    for (start, unit) in FLOODS {
        let floods =
            [100_000, 1_000_000].map(|size| start.to_owned() + &unit.repeat(size / unit.len()));
        print!("| {start:?}, {unit:?}… |");
        for read in [whole, streamed] {
            for flood in &floods {
                let work = || readers.each_ref().map(|reader| read(reader, flood));
                print!(" {:.1} |", seconds(1, &work) * 1e3);
            }
        }
        println!();
    }
}

fn whole(reader: &Reader, reply: &str) -> bool {
    reader.read_json(reply).is_ok()
}

fn streamed(reader: &Reader, reply: &str) -> bool {
    let mut stream = reader.stream();
    for c in reply.chars() {
        stream.push(c.encode_utf8(&mut [0; 4]));
    }
    stream.finish("")
}
