//! Decimal types get the digits that were written. Run these with
//! `--features serde_json/arbitrary_precision` too.

use std::collections::{BTreeMap, BTreeSet};

use bigdecimal::BigDecimal;
use contract_reader::{Reader, Shape, read};
use rust_decimal::Decimal;
use serde_json::json;

use crate::shape;
use crate::types::answers;

answers! {
    struct Price { #[schemars(range(min = 0))] amount: Decimal, tax: Option<Decimal> }

    #[serde(tag = "kind")]
    enum Tagged { Sale(Price) }

    #[serde(untagged)]
    enum Untagged { Free { free: bool }, Sale(Price), Bare(Decimal), Remark(String) }

    #[serde(untagged)]
    enum TextFirst { Remark(String), Bare(Decimal) }

    struct Flat { id: u8, #[serde(flatten)] price: Price }
}

#[test]
fn digits_and_scale_are_kept() {
    let cases = [
        ("19.90", "19.90"),
        ("12345678901234567.89", "12345678901234567.89"),
        ("123456789012345678901234567", "123456789012345678901234567"),
        ("-0.10", "-0.10"),
        ("7", "7"),
        ("1.50e-3", "0.00150"),
        (r#""19.90""#, "19.90"),
        (r#""1,234.50""#, "1234.50"),
        ("+.50", "0.50"),
    ];
    for (reply, digits) in cases {
        let reply = format!("[{reply}]");
        assert_eq!(read::<Vec<Decimal>>(&reply).unwrap()[0].to_string(), digits);
        assert_eq!(read::<Vec<BigDecimal>>(&reply).unwrap()[0].to_plain_string(), digits);
    }
    assert_eq!(read::<Decimal>("19.90").unwrap().to_string(), "19.90");
    assert!(read::<Vec<Decimal>>(r#"["1,234"]"#).is_err());
}

#[test]
fn they_are_kept_where_serde_copies_the_value_first() {
    let reply = r#"{"kind": "Sale", "id": 1, "amount": 12345678901234567.80, "tax": 0.10}"#;
    let Tagged::Sale(tagged) = read(reply).unwrap();
    let Untagged::Sale(untagged) = read(reply).unwrap() else { panic!("another variant") };
    for price in [tagged, untagged, read::<Flat>(reply).unwrap().price] {
        assert_eq!(json!(price), json!({"amount": "12345678901234567.80", "tax": "0.10"}));
    }
    let bare = read::<BTreeMap<String, Untagged>>(r#"{"a": 1.10, "b": 2, "c": "n.a."}"#).unwrap();
    assert_eq!(json!(bare), json!({"a": "1.10", "b": "2", "c": "n.a."}));
}

#[test]
fn a_number_does_not_become_an_earlier_variants_string() {
    assert_eq!(read::<Vec<TextFirst>>("[2]").unwrap(), [TextFirst::Bare(2.into())]);
    assert!(read::<Vec<TextFirst>>("[2.50]").is_err());
}

#[test]
fn keeping_them_is_no_repair_and_survives_a_run_time_schema() {
    let narrowed = shape(&json!({"properties": {"amount": {"maximum": 20}}})).narrowing::<Price>();
    let derived = Shape::derived(&schemars::schema_for!(Price));
    for shape in [narrowed, derived] {
        let reading = Reader::new(shape.unwrap()).read::<Price>(r#"{"amount": 19.90}"#).unwrap();
        assert_eq!((reading.value.amount.to_string(), reading.repairs), ("19.90".into(), vec![]));
    }
}

#[test]
fn constraints_hold_in_quotes_too() {
    assert!(read::<Price>(r#"{"amount": -1.5}"#).is_err());
    assert!(read::<Price>(r#"{"amount": "-1.5"}"#).is_err());
    assert!(read::<BTreeSet<Decimal>>("[1.0, 1.00]").is_err());
}

#[test]
fn a_type_is_not_left_to_round() {
    let fits = "0.1234567890123456789012345678";
    assert_eq!(read::<Vec<Decimal>>(&format!("[{fits}]")).unwrap()[0].to_string(), fits);
    for long in [
        format!("{fits}9"),
        "0.00000000000000000000000000001".into(),
        "9".repeat(20) + ".123456789",
    ] {
        for reply in [format!("[1.5, {long}]"), format!("[1.5, \"{long}\"]")] {
            assert_eq!(read::<Vec<Decimal>>(&reply).unwrap_err()[0].pointer(), "/1", "{long}");
            assert_eq!(read::<Vec<BigDecimal>>(&reply).unwrap()[1].to_plain_string(), long);
        }
    }
}
