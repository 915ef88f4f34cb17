//! Untagged enums and flattened options, where serde discards errors.

use std::collections::BTreeMap;

use contract_reader::{Reader, Shape, read};
use serde_json::{Value, json};

use crate::types::answers;

answers! {
    #[serde(untagged)]
    enum Intent { Search { query: Option<String> }, Refund { order: u32 } }

    #[serde(untagged)]
    enum BasicFirst { Basic { name: String }, Full { name: String, email: String } }

    #[serde(untagged)]
    enum FullFirst { Full { name: String, size: Even }, Basic { name: String } }

    #[serde(untagged)]
    enum Nested { Short { user: Name }, Long { user: Member } }

    struct Name { name: String }

    struct Member { name: String, since: u16 }

    /// Only its own code knows the rule.
    #[serde(try_from = "u8")]
    struct Even(u8);

    #[serde(untagged)]
    enum Size { Small { #[schemars(range(max = 5))] n: u8 }, Large { n: u8 } }

    #[serde(untagged)]
    enum When { Day(chrono::NaiveDate), Byte(u8), Wide(i64), Text(String) }

    #[serde(untagged)]
    enum Aliased {
        Order { sku: String, #[serde(alias = "count")] #[schemars(range(max = 9))] qty: Option<u8> },
        Other(Value),
    }

    #[serde(tag = "kind")]
    enum Ship { Post { days: u8 }, Freight { pallets: Even }, Pickup }

    struct Parcel { id: u32, #[serde(flatten)] ship: Option<Ship> }

    enum Pay { Card(Even), Cash(u8) }

    struct Bill { id: u32, #[serde(flatten)] pay: Option<Pay> }

    struct Address { street: String, city: String, floor: Option<Even> }

    struct Phone { code: u8, number: String }

    struct Customer {
        note: Option<String>,
        #[serde(flatten)] address: Option<Address>,
        #[serde(flatten)] phone: Option<Phone>,
    }

    #[serde(untagged)]
    enum Chain { Left { next: Vec<Chain>, left: u8 }, Right { next: Vec<Chain>, right: Even } }

    #[serde(untagged)]
    enum Twins { Flag { next: Vec<Twins>, end: bool }, Count { next: Vec<Twins>, end: u8 } }

    #[serde(untagged)]
    enum Sum { Add { next: Vec<Sum>, op: Add }, Sub { next: Vec<Sum>, op: Sub } }

    enum Add { Add }

    enum Sub { Sub }

    #[serde(untagged)]
    enum Template { Each { next: Vec<Template> }, Map(BTreeMap<String, Template>), List(Vec<Template>) }

    #[serde(untagged)]
    enum Pairs { Flag(Vec<Pairs>, bool), Count(Vec<Pairs>, u8) }

    #[serde(untagged)]
    enum Envelope { Typed { body: Pairs, version: u8 }, Raw { body: Value, raw: bool } }

    struct Office { floor: u8, #[serde(flatten)] phone: Option<Phone> }

    struct Clerk { name: String, #[serde(flatten)] office: Option<Office> }

    struct Paging { page: Option<Even>, #[serde(default)] size: u8 }

    struct Query { text: String, #[serde(flatten)] paging: Option<Paging> }

    #[serde(untagged)]
    enum Json { Number(u8), List(Vec<Json>), Map(BTreeMap<String, Json>) }
}

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("odd") }
    }
}

#[test]
fn a_variant_that_would_drop_anothers_field_is_passed_over() {
    assert_eq!(read::<Intent>(r#"{"order": 17}"#).unwrap(), Intent::Refund { order: 17 });
    let list = read::<Vec<Intent>>(r#"[{"query": "a"}, {"Order": "17", "query": null}, {}]"#);
    assert_eq!(json!(list.unwrap()), json!([{"query": "a"}, {"order": 17}, {"query": null}]));
    assert_eq!(read::<Vec<Intent>>(r#"[{"order": -1}]"#).unwrap_err()[0].pointer(), "/0/order");

    let reader = Reader::new(Shape::of::<Intent>().unwrap());
    assert_eq!(reader.read_json(r#"{"order": 17}"#).unwrap().value, r#"{"order":17}"#);
}

#[test]
fn where_no_variant_can_keep_every_field_there_is_a_remedy() {
    assert!(read::<Intent>(r#"{"query": "a", "order": 17}"#).is_err());
    assert!(read::<BasicFirst>(r#"{"name": "Ada", "email": "a@b.c"}"#).is_err());
    assert!(read::<Vec<BasicFirst>>(r#"["{\"name\": \"Ada\", \"email\": \"a@b.c\"}"]"#).is_err());
    assert!(read::<Nested>(r#"{"user": {"name": "Ada", "since": 1843}}"#).is_err());
    assert_eq!(read::<FullFirst>(r#"{"name": "A", "size": 3}"#).unwrap_err()[0].pointer(), "/size");
    assert!(read::<FullFirst>(r#"{"name": "A", "size": "large"}"#).is_err());
}

#[test]
fn keys_that_no_variant_declares_are_ignored() {
    let basic = read::<BasicFirst>(r#"{"name": "Ada", "email": null, "mood": "glad"}"#);
    assert_eq!(basic.unwrap(), BasicFirst::Basic { name: "Ada".into() });
    let both = read::<Vec<FullFirst>>(r#"[{"name": "A", "size": 2, "x": 1}, {"name": "B"}]"#);
    assert_eq!(json!(both.unwrap()), json!([{"name": "A", "size": 2}, {"name": "B"}]));
}

#[test]
fn a_variant_is_not_given_a_value_that_breaks_its_constraints() {
    assert_eq!(read::<Size>(r#"{"n": 5}"#).unwrap(), Size::Small { n: 5 });
    assert!(read::<Size>(r#"{"n": 7}"#).is_err());
    let read = read::<Vec<When>>(r#"["soon", 300]"#).unwrap();
    assert_eq!(read, [When::Text("soon".into()), When::Wide(300)]);
}

#[test]
fn an_alias_in_a_variant_is_held_to_its_fields_rules() {
    let order = read::<Aliased>(r#"{"sku": "A", "colour": "red", "count": 3}"#);
    assert_eq!(order.unwrap(), Aliased::Order { sku: "A".into(), qty: Some(3) });
    assert!(read::<Aliased>(r#"{"sku": "A", "count": 30}"#).is_err());
}

#[test]
fn a_flattened_option_of_an_enum_swallows_nothing() {
    let ship = |reply| {
        read::<Parcel>(reply).map(|parcel| parcel.ship).map_err(|it| it[0].pointer().to_owned())
    };
    assert_eq!(ship(r#"{"id": 1}"#), Ok(None));
    assert_eq!(ship(r#"{"id": 1, "kind": null, "x": 2}"#), Ok(None));
    assert_eq!(ship(r#"{"id": 1, "kind": "pickup"}"#), Ok(Some(Ship::Pickup)));
    assert_eq!(ship(r#"{"id": 1, "kind": "Post", "days": "3"}"#), Ok(Some(Ship::Post { days: 3 })));
    assert_eq!(ship(r#"{"id": 1, "kind": "Post", "days": 300}"#), Err("/days".into()));
    assert_eq!(ship(r#"{"id": 1, "kind": "Post"}"#), Err("/days".into()));
    assert_eq!(ship(r#"{"id": 1, "kind": "Drone"}"#), Err("/kind".into()));
    assert_eq!(ship(r#"{"id": 1, "days": 3}"#), Err("/kind".into()));
    assert!(ship(r#"{"id": 1, "kind": "Freight", "pallets": 3}"#).is_err());

    assert_eq!(read::<Bill>(r#"{"id": 1, "Card": 2}"#).unwrap().pay, Some(Pay::Card(Even(2))));
    assert!(read::<Bill>(r#"{"id": 1, "Cash": 300}"#).is_err());
    assert!(read::<Bill>(r#"{"id": 1, "Card": 3}"#).is_err());
}

#[test]
fn a_flattened_option_of_a_struct_swallows_nothing() {
    let customers = read::<Vec<Customer>>(
        r#"[{"note": "a"}, {"street": "b", "city": "c"}, {"code": 1, "number": "2"}]"#,
    );
    let parts = customers.unwrap().into_iter().map(|it| (it.address.is_some(), it.phone.is_some()));
    assert_eq!(parts.collect::<Vec<_>>(), [(false, false), (true, false), (false, true)]);

    let fault = |reply| read::<Vec<Customer>>(reply).unwrap_err()[0].pointer().to_owned();
    assert_eq!(fault(r#"[{"street": "b", "city": "c"}, {"street": "b"}]"#), "/1/city");
    assert_eq!(fault(r#"[{"city": "c", "code": 1, "number": "2"}]"#), "/0/street");
    assert_eq!(fault(r#"[{"street": "b", "city": null}]"#), "/0/city");
    assert_eq!(fault(r#"[{"floor": 2}]"#), "/0/street");
    assert_eq!(fault(r#"[{"street": "b", "city": "c", "floor": 3}]"#), "/0/floor");
    assert!(read::<Query>(r#"{"text": "a", "page": 2, "size": 9}"#).unwrap().paging.is_some());
    assert!(read::<Query>(r#"{"text": "a", "page": 3, "size": 9}"#).is_err());
}

#[test]
fn one_flattened_option_may_lie_within_another() {
    let office = |reply| read::<Clerk>(reply).map(|clerk| clerk.office);
    assert_eq!(office(r#"{"name": "A"}"#).unwrap(), None);
    assert_eq!(
        office(r#"{"name": "A", "floor": 1}"#).unwrap(),
        Some(Office { floor: 1, phone: None })
    );
    assert_eq!(
        office(r#"{"name": "A", "floor": 1, "code": 1}"#).unwrap_err()[0].pointer(),
        "/number"
    );
    assert!(office(r#"{"name": "A", "code": 1, "number": "2"}"#).is_err());
}

fn nested(depth: usize, innermost: &str, last: &str) -> String {
    r#"{"next": ["#.repeat(depth) + innermost + &format!("], {last}}}").repeat(depth)
}

#[test]
fn deep_values_are_read_without_trying_every_combination() {
    for last in [r#""left": 1"#, r#""right": 2"#] {
        let reply = nested(60, "", last);
        assert_eq!(json!(read::<Chain>(&reply).unwrap()).to_string(), reply.replace(' ', ""));
        assert!(read::<Chain>(&nested(60, r#"{"next": [], "right": 3}"#, last)).is_err());
    }
    assert!(read::<Twins>(&nested(60, "", r#""end": 1"#)).is_ok());
    assert!(read::<Sum>(&nested(60, "", r#""op": "Sub""#)).is_ok());
    assert!(read::<Template>(&nested(60, "", "")).is_ok());
    assert!(read::<Json>(&(r#"[{"a": "#.repeat(60) + "1" + &"}]".repeat(60))).is_ok());
}

#[test]
fn what_would_take_serde_exponential_time_is_refused() {
    let pairs = |depth| "[[".repeat(depth) + &"], 1]".repeat(depth);
    assert!(read::<Pairs>(&pairs(8)).is_ok());
    let violations = read::<Pairs>(&pairs(60)).unwrap_err();
    assert!(violations[0].rule().contains("nested too deep"));
    // The variant that is not chosen would still be tried.
    assert!(read::<Envelope>(&format!(r#"{{"body": {}, "raw": true}}"#, pairs(60))).is_ok());
}
