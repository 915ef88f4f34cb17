//! JSON put in the order of a shape.

use contract_reader::Shape;

use crate::types::{Internal, Page};

#[test]
fn members_follow_their_variant_and_keep_their_digits() {
    let shape = Shape::of::<Page<Internal>>().unwrap();
    let sorted = r#"{"a": {"z": 1, "y": 2}, "next": null, "rows": [
        {"qty": 123456789012345678901234567890, "sku": "\u00e9", "type": "order", "unit_price": 1.50}
    ]}"#;
    let declared = concat!(
        r#"{"rows":[{"type":"order","sku":"\u00e9","qty":123456789012345678901234567890,"#,
        r#""unit_price":1.50}],"next":null,"a":{"z":1,"y":2}}"#,
    );
    assert_eq!(shape.in_declared_order(sorted).unwrap(), declared);
    assert_eq!(shape.in_declared_order("{rows: []}"), None);
    let deep = "[".repeat(10_000) + &"]".repeat(10_000);
    assert_eq!(shape.in_declared_order(&deep).unwrap(), deep);
}
