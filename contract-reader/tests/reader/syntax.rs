//! Slips of syntax that have one meaning, and those that have none or several.

use crate::table::{all_read_as, each_reads, none_reads};
use crate::types::{Filter, Person, Scores, Snippet, Words};

const ANN: &str = r#"{"name": "Ann", "age": 30}"#;

/// Each text, as it is written between a string's quotes, reads as the string beside it.
#[track_caller]
fn code_reads(cases: &[(&str, &str)]) {
    for (written, code) in cases {
        let expected = serde_json::json!({ "code": code, "language": "x" }).to_string();
        let first = format!(r#"{{"code": "{written}", "language": "x"}}"#);
        let last = format!("{{\"language\": \"x\", \"code\": \"{written}\"\n}}");
        all_read_as::<Snippet>(&expected, &[&first, &last]);
    }
}

#[track_caller]
fn code_is_refused(texts: &[&str]) {
    for written in texts {
        let first = format!(r#"{{"code": "{written}", "language": "x"}}"#);
        none_reads::<Snippet>(&[&first, &format!(r#"{{"language": "x", "code": "{written}"}}"#)]);
    }
}

#[test]
fn commas_comments_quotes_and_keys_are_mended() {
    all_read_as::<Person>(
        ANN,
        &[
            r#"{"name": "Ann" "age": 30}"#,
            r#"{"age": 30 "name": "Ann"}"#,
            r#"{"name": "Ann""age": 30}"#,
            "{name: 'Ann' age: 30}",
            "{age: 30 name: 'Ann'}",
            "{\n name: Ann\n age: 30\n}",
            "{name: Ann, age: 30, email: undefined}",
            r#"{"name": "Ann",, "age": 30}"#,
            "{/* who */ \"name\" /* a */ : /* b */ \"Ann\"/* c */, \"age\": 30/* years */}",
            "{\"name\": \"Ann\"// it's \"Ann\"\n, \"age\": 30 # years\n}",
            "{\n# the name\n\"name\": \"Ann\", // as given\n\"age\": 30 // more or less\n}",
            "{\"name\": \"Ann\", \"age\": 30, \"email\": null // omitted in the text\n}",
            "// a person\n{\"name\": \"Ann\", \"age\": 30} // done",
            "{`name`: `Ann`, `age`: 30}",
            "{„name“: „Ann“, ”age”: 30}",
            "{“name\": “Ann\", \"age\": 30}",
            "{\u{a0}\"name\":\u{3000}\"Ann\",\u{200b}\"age\"：30\u{a0}}",
            r#"{{"name": "Ann", "age": 30}}"#,
            r#"{{ "name": "Ann", "age": 30 }}"#,
            "{'name': 'Ann', 'age': 30, 'email': None}",
        ],
    );
    all_read_as::<Words>(r##"["#rust", "#go"]"##, &["[\n#rust,\n#go\n]"]);
    all_read_as::<Vec<Vec<u8>>>("[[1, 2], [3]]", &["[[1 2] [3]]", "[(1, 2), (3,)]", "[[1\n2][3]]"]);
    all_read_as::<Words>(
        r#"["a", "b"]"#,
        &["['a' 'b']", "[\"a\" // the more common one\n \"b\"]", "[“a”，“b”]"],
    );
    each_reads::<Filter>(&[
        ("{city: New York, pets: TRUE}", r#"{"city": "New York", "pets": true}"#),
        ("{city: L'Aquila}", r#"{"city": "L'Aquila"}"#),
        ("{city: https://example.com/a#b}", r#"{"city": "https://example.com/a#b"}"#),
        ("{city: Nonesuch}", r#"{"city": "Nonesuch"}"#),
        ("{'city': 'None of True'}", r#"{"city": "None of True"}"#),
        (r#"{'city': 'L\'Aquila, \"AQ\"'}"#, r#"{"city": "L'Aquila, \"AQ\""}"#),
        (r#"{'city': 'the "Big" one'}"#, r#"{"city": "the \"Big\" one"}"#),
        ("{'city': 'the twins' town'}", r#"{"city": "the twins' town"}"#),
        ("{‘city’: ‘St John’s’,}", r#"{"city": "St John’s"}"#),
        (r#"{"city": "“a”, ‘b’, } // c",}"#, r#"{"city": "“a”, ‘b’, } // c"}"#),
        ("{“city”: “the “Big” one”}", r#"{"city": "the “Big” one"}"#),
        (r#"{“city”: “the "Big" one”}"#, r#"{"city": "the \"Big\" one"}"#),
    ]);
    each_reads::<Scores>(&[(
        "{2024: 1, größe: 2, a-b: 3}",
        r#"{"2024": 1, "größe": 2, "a-b": 3}"#,
    )]);
}

#[test]
fn syntax_with_no_one_meaning_is_refused() {
    none_reads::<Person>(&[
        r#"{"name": "Ann", "age": }"#,
        r#"{"name": , "age": 30}"#,
        r#"{"name": "Ann", "age" 30}"#,
        r#"{"name": "Ann", "age": 30]"#,
        r#"{"name": "Ann, "age": 30}"#,
        r#"{"name": "Ann" + " Lee", "age": 30}"#,
        r#"{"name": "Ann" (probably), "age": 30}"#,
        r#"{"name": "Ann" or "Anne", "age": 30}"#,
        r#"{"name": "Ann", "age": 2024 - 1994}"#,
        r#"{"name": "Ann", "age": 30 years}"#,
        "{name: Lee, Ann, age: 30}",
        "{name: string, age: 30}",
        "{name: None, age: 30}",
        "{name: Ann age: 30}",
    ]);
    none_reads::<Snippet>(&["{ language: string, code: string }"]);
    none_reads::<Words>(&[
        r#"["a",, "b"]"#,
        r#"[, "a"]"#,
        r#"["a, "b", "c"]"#,
        r#"["a""b"]"#,
        r#"["a": "b"]"#,
        "[red wine, beer]",
        r#"["He said "yes", "no" and left"]"#,
    ]);
    none_reads::<Vec<u32>>(&["[1 234]", "[1,000, 2]", "[5 -2]", "[007]"]);
    none_reads::<Scores>(&[
        r#"{"a": 1,234}"#,
        r#"{"a": NaN}"#,
        r#"{"a": Infinity}"#,
        r#"{"a": 1/3}"#,
    ]);
}

#[test]
fn quotes_inside_a_string_are_kept() {
    code_reads(&[
        (r#"a "b" c"#, r#"a "b" c"#),
        (r#"the "best""#, r#"the "best""#),
        (r#""Hi" she said"#, r#""Hi" she said"#),
        (r#""a" and "b"."#, r#""a" and "b"."#),
        (r#"a 27" screen"#, r#"a 27" screen"#),
        (r#"<a href="/x" id="y">"#, r#"<a href="/x" id="y">"#),
        (r#"print("hi")"#, r#"print("hi")"#),
        (r#"x = d["k"];"#, r#"x = d["k"];"#),
        (r#"Press "Go", then wait"#, r#"Press "Go", then wait"#),
        (r#"他说"你好"了"#, r#"他说"你好"了"#),
    ]);
    code_is_refused(&[r#"print("}")"#, r#"d = {"a": 1}"#, r#"say "hi"#, r"C:\dir\", r#"""a"""#]);
}

#[test]
fn a_backslash_is_kept_unless_it_has_two_readings() {
    code_reads(&[
        (r"\d+\.\w*", r"\d+\.\w*"),
        (r"C:\users\me", r"C:\users\me"),
        (r"\alpha + \sqrt{2}", r"\alpha + \sqrt{2}"),
        (r"it\'s\nfine", "it's\nfine"),
        (r"\\frac{1}{2} \\times \\beta", r"\frac{1}{2} \times \beta"),
        (r"one\ntwo\tthree\r\nfour", "one\ntwo\tthree\r\nfour"),
        (r"costs $5\nu pay $6\teach", "costs $5\nu pay $6\teach"),
        (r"\( 2 \times \frac{a}{b} \ne \beta \)", r"\( 2 \times \frac{a}{b} \ne \beta \)"),
        (r"\begin{matrix} 1 \\ 2 \end{matrix}", r"\begin{matrix} 1 \\ 2 \end{matrix}"),
        (r"C:\Users\tom\notes.txt", r"C:\Users\tom\notes.txt"),
        (r"\b\d+\b", r"\b\d+\b"),
        (r"\u000crac \u0009imes \f", "\u{c}rac \times \u{c}"),
        (r"\ud83d\ude00 \/", "😀 /"),
        ("a\tb\r\nc\u{1}", "a\tb\r\nc\u{1}"),
        ("\\d\n\\w", "\\d\n\\w"),
    ]);
    code_is_refused(&[
        r"\frac{1}{2}",
        r"\beta",
        r"2 \times 3",
        r"\text{kg}",
        r"$\nu$ and $a \ne b$",
        r"\theta \rho",
        r"\bword\b",
        r"C:\temp\new",
        r"\\server\share",
        r"\d\n",
        r"\( x \)\nNext",
        r"\\frac{1}{2} \cdot 3",
        r"logs\today.txt",
        r"M\u0000fcller",
        r"\u0008eta",
        r"snake\_case",
        r"caf\xe9",
        r"\u00e",
        r"\ud83d",
        r"\ude00\ud83d",
    ]);
}

#[test]
fn what_is_left_out_is_not_made_up() {
    none_reads::<Words>(&[
        r#"["a", "b", ...]"#,
        r#"["a", "b" …]"#,
        r#"["a", "b", "..."]"#,
        r#"["a", "b", etc.]"#,
        r#"["a", "b", (20 more)]"#,
        "[\"a\",\n// and so on\n]",
        "[\"a\", // 40 more items\n]",
        "[\"a\",\n# remaining words\n]",
        "[\"a\",\n/* omitted */]",
        "[...]",
        r#"["a", "b"] ... and so on"#,
        "[\"a\", // 9 more\n \"z\"]",
    ]);
    none_reads::<Filter>(&[
        r#"{"city": "Oslo", ...}"#,
        r#"{"city": ...}"#,
        r#"{"city": "Oslo", "...": "..."}"#,
        "{\"city\": \"Oslo\",\n// other fields unchanged\n}",
        "```json\n{\"city\": \"Oslo\",\n```",
    ]);
    all_read_as::<Words>(r#"["a", "…"]"#, &[r#"["a", "\u2026"]"#]);
}

#[test]
fn a_comment_where_members_may_be_missing_is_doubted_in_any_language() {
    for comment in ["and so on", "其余同上", "và nhiều mục khác", "i tak dalej", "end of list"]
    {
        let lists = ["[\"a\",\n// @\n]", "[\"a\" /* @ */]", "[\"a\",\n# @\n\"z\"]", "[/* @ */]"];
        none_reads::<Words>(&lists.map(|it| it.replace('@', comment)).each_ref().map(|it| &**it));
        none_reads::<Scores>(&[&format!("{{\"a\": 1,\n// {comment}\n\"z\": 2}}")]);
        none_reads::<Filter>(&[&format!("{{\"pets\": true,\n// {comment}\n}}")]);
        // It has all its fields.
        let snippet = format!("{{\"language\": \"c\", \"code\": \"x\",\n// {comment}\n}}");
        all_read_as::<Snippet>(r#"{"language": "c", "code": "x"}"#, &[&snippet]);
    }
}
