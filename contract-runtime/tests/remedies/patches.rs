use std::collections::BTreeMap;

use contract_runtime::report::Purpose;
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Report};
use contract_tests::fixtures::{Invoice, Item, adds_up, last_turn};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

async fn run<T: DeserializeOwned + JsonSchema>(
    contract: Contract<'_, T>,
    replies: &[&str],
) -> (T, Report) {
    let script = Script::new(replies.iter().copied());
    let (result, report) = contract.model(&script).ask().with_report().await;
    assert_eq!(script.remaining(), 0, "{:?}", purposes(&report));
    (result.unwrap(), report)
}

fn purposes(report: &Report) -> Vec<Purpose> {
    report.attempts[1..].iter().map(|attempt| attempt.purpose).collect()
}

fn checked() -> Contract<'static, Invoice> {
    Contract::new("Extract the invoice.").post("adds_up", adds_up)
}

fn good() -> Invoice {
    Invoice::with_items(50)
}

/// Item 17's quantity should be 4.
fn one_wrong() -> String {
    good().changed(&[("/items/17/qty", json!(-4))])
}

#[tokio::test(start_paused = true)]
async fn one_wrong_field_of_a_large_answer_is_asked_for_alone() {
    let (invoice, report) = run(checked(), &[&one_wrong(), r#"{"/items/17/qty": 4}"#]).await;
    assert_eq!((invoice, purposes(&report)), (good(), vec![Purpose::Patch]));

    let remedy = &report.attempts[1].request;
    let schema = remedy.shape.as_ref().unwrap().schema();
    assert_eq!(schema["required"], json!(["/items/17/qty"]));
    assert!(last_turn(remedy).contains("SKU-0017"), "{}", last_turn(remedy));
    assert_eq!(report.last_answer().unwrap(), good().to_json());
}

#[tokio::test(start_paused = true)]
async fn a_patch_is_read_as_leniently_as_an_answer() {
    let (invoice, _) =
        run(checked(), &[&one_wrong(), "Sorry!\n```json\n{'/items/17/qty': '4',}\n```"]).await;
    assert_eq!(invoice, good());
}

#[tokio::test(start_paused = true)]
async fn a_small_answer_is_asked_for_whole() {
    let small = Invoice::with_items(2);
    let (_, report) =
        run(checked(), &[&small.changed(&[("/items/1/qty", json!(-2))]), &small.to_json()]).await;
    assert_eq!(purposes(&report), [Purpose::Remedy]);
}

#[tokio::test(start_paused = true)]
async fn a_whole_answer_in_place_of_a_patch_is_taken() {
    assert_eq!(run(checked(), &[&one_wrong(), &good().to_json()]).await.0, good());
}

#[tokio::test(start_paused = true)]
async fn a_patched_answer_is_validated_whole_and_checked() {
    let replies = [
        &one_wrong(),
        r#"{"/items/17/qty": 3.5}"#,
        r#"{"/items/17/qty": 5}"#,
        r#"{"/items/17/qty": 4}"#,
    ];
    let (invoice, report) = run(checked(), &replies).await;
    assert_eq!(invoice, good());
    assert_eq!(report.attempts[1].violations[0].pointer(), "/items/17/qty");
    assert_eq!(report.attempts[2].violations[0].check(), Some("adds_up"));
}

#[tokio::test(start_paused = true)]
async fn a_missing_field_is_patched_in() {
    let bad = good().to_json().replace(r#""sku":"SKU-0003","#, "");
    assert_eq!(run(checked(), &[&bad, r#"{"/items/3/sku": "SKU-0003"}"#]).await.0, good());
}

#[tokio::test(start_paused = true)]
async fn a_patch_cannot_pass_half_done_shorten_a_list_or_stray() {
    let two_wrong =
        good().changed(&[("/items/17/qty", json!(-4)), ("/items/30/qty", json!("some"))]);
    let whole_patch = r#"{"/items/17/qty": 4, "/items/30/qty": 3}"#;
    for broken in [
        r#"{"/items/17/qty": 4}"#,
        r#"{"/items/17/qty": 4, "/items/30/qty": 3, "/items": []}"#,
        r#"{"/items/17/qty": 4, "/items/30/qty": 3, "remove": ["/items/0"]}"#,
        r#"{"/items/17/qty": 4, "/items/30/qty": 3, "/paid": true}"#,
        r#"{"/items/17/qty": 4, "/items/30/qty": 3, "/items/30/qty": 2}"#,
        r#"{"/items/17/qty": 4, "/items/30/qty": 3"#,
        r#"{"id": "A-1", "total": 10, "paid": false, "items": [{"sku": "SKU-0017", "qty": 4, "unit_price": 2.5}]}"#,
        "{}",
        "4",
    ] {
        let (invoice, report) =
            run(Contract::<Invoice>::new("Extract."), &[&two_wrong, broken, whole_patch]).await;
        assert_eq!((invoice, purposes(&report)), (good(), vec![Purpose::Patch; 2]), "{broken}");
    }
}

#[tokio::test(start_paused = true)]
async fn one_corrected_item_is_not_taken_for_the_whole_list() {
    let items = json!(good().items).to_string();
    let bad = items.replacen(r#""qty":1"#, r#""qty":0"#, 1);
    let only_the_item = json!(good().items[0]).to_string();
    let contract = Contract::<Vec<Item>>::new("List.").post("no zero", |items| items[0].qty > 0);
    assert_eq!(run(contract, &[&bad, &only_the_item, r#"{"/0/qty": 1}"#]).await.0, good().items);

    let bad = items.replacen(r#""qty":1"#, r#""qty":-1"#, 1);
    let contract = Contract::<Vec<Item>>::new("List.");
    assert_eq!(run(contract, &[&bad, &only_the_item, r#"{"/0/qty": 1}"#]).await.0, good().items);
}

#[tokio::test(start_paused = true)]
async fn after_two_broken_patches_the_whole_answer_is_asked_for() {
    let small = Invoice::with_items(1);
    let (invoice, report) =
        run(checked(), &[&one_wrong(), "four", "it is four", &small.to_json()]).await;
    assert_eq!(
        (invoice, purposes(&report)),
        (small, vec![Purpose::Patch, Purpose::Patch, Purpose::Remedy])
    );
}

#[tokio::test(start_paused = true)]
async fn exhaustion_on_a_broken_patch_still_names_the_fault() {
    let script = Script::new([one_wrong(), "four".into()]);
    let error = checked().tries(1).model(script).ask().await.unwrap_err();
    assert_eq!(
        (error.kind(), error.violations()[0].pointer()),
        (ErrorKind::Exhausted, "/items/17/qty")
    );
}

#[tokio::test(start_paused = true)]
async fn a_fault_in_a_list_as_a_whole_is_not_patched() {
    #[derive(Debug, Deserialize, JsonSchema)]
    struct Article {
        #[expect(dead_code)]
        body: String,
        #[schemars(length(max = 2))]
        tags: Vec<String>,
    }
    let reply = |tags: &[&str]| json!({"body": "word ".repeat(200), "tags": tags}).to_string();
    let (article, report) =
        run(Contract::<Article>::new("Write."), &[&reply(&["a", "b", "c"]), &reply(&["a", "b"])])
            .await;
    assert_eq!((article.tags.len(), purposes(&report)), (2, vec![Purpose::Remedy]));
}

#[tokio::test(start_paused = true)]
async fn after_a_failed_check_any_place_may_change() {
    let misread = good().changed(&[("/items/17/qty", json!(9))]);
    let (invoice, report) = run(checked(), &[&misread, r#"{"/items/17/qty": 4}"#]).await;
    assert_eq!((invoice, purposes(&report)), (good(), vec![Purpose::Patch]));
    assert!(report.attempts[1].request.shape.is_none());
}

#[tokio::test(start_paused = true)]
async fn after_a_failed_check_items_may_be_added_and_removed() {
    let mut bad = good();
    let last = bad.items.pop().unwrap();
    bad.items.insert(3, last.clone());
    bad.items.insert(9, last.clone());
    // Every pointer is into the answer as it was shown.
    let patch = json!({"remove": ["/items/3", "/items/9"], "/items/-": last}).to_string();
    assert_eq!(run(checked(), &[&bad.to_json(), &patch]).await.0, good());

    let (_, report) = run(checked(), &[&bad.to_json(), r#"{"/items/99/qty": 1}"#, &patch]).await;
    assert_eq!(report.attempts[1].violations[0].pointer(), "/items/99/qty");
}

#[tokio::test(start_paused = true)]
async fn a_check_may_get_a_much_shorter_answer() {
    let contract = Contract::<Invoice>::new("Extract.").post("few items", |i| i.items.len() < 3);
    let short = Invoice::with_items(2);
    let fenced = format!("```json\n{}\n```", short.to_json());
    assert_eq!(run(contract, &[&good().to_json(), &fenced]).await.0, short);

    let contract = Contract::<Value>::new("Sum up.").post("short", |it| it.to_string().len() < 50);
    let long = json!({"summary": "word ".repeat(200)}).to_string();
    assert_eq!(run(contract, &[&long, r#"{"summary": "A word."}"#]).await.0["summary"], "A word.");
}

#[tokio::test(start_paused = true)]
async fn after_a_failed_check_the_changes_alone_are_not_taken_for_the_answer() {
    let items: Vec<_> = (0..40).map(|n| json!({"name": format!("item {n}"), "qty": 0})).collect();
    let map: Value = (0..50).map(|n| (format!("person {n}"), 0)).collect();
    let document = json!({"title": "bad", "date": null, "by": null, "items": items});
    let corrected = json!({"name": "item 3", "qty": 4});
    for (answer, changes) in [
        (json!(items), json!([corrected])),
        (json!(items), json!([])),
        (map.clone(), json!({"person 0": 4})),
        (map.clone(), json!({"/person 0": 4, "person 1": 9})),
        (map, json!({})),
        (document.clone(), json!({"title": "good"})),
        (document.clone(), json!({"title": "good", "date": null, "by": null})),
        (document, json!({"title": "good", "date": null, "by": null, "items": [corrected]})),
    ] {
        let contract = Contract::<Value>::new("Extract.").post("changed", |it| *it != answer);
        let script = Script::new([answer.to_string(), changes.to_string()]);
        let result = contract.tries(1).model(script).ask().await;
        assert_eq!(result.map_err(|error| error.kind()), Err(ErrorKind::Exhausted), "{changes}");
    }
}

#[tokio::test(start_paused = true)]
async fn no_remedy_of_any_kind_takes_one_bare_item_for_the_list() {
    for count in [2, 50] {
        let items = Invoice::with_items(count).items;
        let (good, one) = (json!(items).to_string(), json!(items[0]).to_string());
        let bad = good.replacen(r#""qty":1"#, r#""qty":-1"#, 1);
        let replies = [&*bad, &one, &one, &one, &bad, &one, &good];
        assert_eq!(run(Contract::<Vec<Item>>::new("List."), &replies).await.0, items);
    }
}

#[tokio::test(start_paused = true)]
async fn a_patch_that_changes_one_place_twice_is_refused() {
    let item = json!(good().items[0]);
    for patch in [
        json!({"/items/-": item, "/items/50": item}),
        json!({"/items/3": item, "remove": ["/items/3"]}),
        json!({"/items/3/qty": 1, "remove": ["/items/3"]}),
        json!({"/items/3/qty": 1, "/items/3": item}),
        json!({"/items": good().items[1..], "remove": ["/items/0"]}),
    ] {
        let contract = Contract::<Invoice>::new("Extract.").post("changed", |it| *it != good());
        let script = Script::new([good().to_json(), patch.to_string()]);
        let error = contract.tries(1).model(script).ask().await.unwrap_err();
        assert!(error.to_string().contains("changes it twice"), "{patch}: {error}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_patch_keeps_every_digit_and_escaped_key_of_the_rest() {
    let mut numbers: BTreeMap<String, u128> =
        (0..30).map(|n| (format!("k{n}"), u128::MAX - n)).collect();
    numbers.insert("a/b~c".into(), 5);
    let bad = serde_json::to_string(&numbers).unwrap().replace(":5,", ":-5,");
    let (read, report) =
        run(Contract::<BTreeMap<String, u128>>::new("List."), &[&bad, r#"{"/a~1b~0c": 5}"#]).await;
    assert_eq!((read, purposes(&report)), (numbers, vec![Purpose::Patch]));
}

#[tokio::test(start_paused = true)]
async fn an_answer_whose_keys_look_like_pointers_is_never_patched() {
    let routes: BTreeMap<String, u8> = (0..60).map(|n| (format!("/route/{n}"), n)).collect();
    let whole = json!(routes).to_string();
    let (read, report) = run(
        Contract::<BTreeMap<String, u8>>::new("List."),
        &[&whole.replace(":59", ":-1"), &whole],
    )
    .await;
    assert_eq!((read, purposes(&report)), (routes, vec![Purpose::Remedy]));
}
