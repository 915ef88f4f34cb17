use std::collections::HashSet;

use contract_runtime::prompt::Role;
use contract_runtime::report::Purpose;
use contract_runtime::testing::Script;
use contract_runtime::{
    CallExt, Contract, ErrorKind, Model, Result, Violation, Violations, contract,
};
use contract_tests::fixtures::{ADA, Invoice, Person, TOO_OLD, ada, all_text, last_turn};
use serde_json::json;

use crate::{extract, too_old};

fn invoice(script: &Script) -> Contract<'static, Invoice> {
    Contract::new("Extract the invoice.").input("text", "…").model(script)
}

#[tokio::test(start_paused = true)]
async fn a_remedy_shows_the_answer_and_every_violation() {
    let good = Invoice::with_items(2);
    let bad = good.changed(&[
        ("/paid", json!("maybe")),
        ("/items/0/qty", json!(-1)),
        ("/items/1/qty", json!(2.5)),
    ]);
    let script =
        Script::new([format!("<think>Hm.</think>Sure!\n```json\n{bad}\n```"), good.to_json()]);
    assert_eq!(invoice(&script).ask().await.unwrap(), good);

    let remedy = &script.requests()[1];
    assert_eq!((remedy.turns[1].role(), &*remedy.turns[1].text()), (Role::Assistant, &*bad));
    for expected in ["/paid", "maybe", "/items/0/qty", "-1", "/items/1/qty", "2.5"] {
        assert!(last_turn(remedy).contains(expected), "{}", last_turn(remedy));
    }
}

#[tokio::test(start_paused = true)]
async fn every_check_of_a_list_runs() {
    /// Extract the person.
    #[contract(post = [|p| p.age > 40, |p| if p.name == "Grace" { Ok(()) } else { Err(Violation::new("must be Grace").at("/name")) }])]
    async fn checked(text: &str) -> Result<Person>;

    let script = Script::new([ADA, r#"{"name": "Grace", "age": 45}"#]);
    assert_eq!(checked("").using(&script).await.unwrap().age, 45);
    let remedy = last_turn(&script.requests()[1]);
    assert!(remedy.contains("p.age > 40") && remedy.contains("/name: must be Grace"), "{remedy}");
}

#[tokio::test(start_paused = true)]
async fn a_check_that_fails_without_a_reason_still_fails() {
    let contract =
        Contract::<u8>::new("Count.").post("is odd", |_| Err::<(), _>(Violations::new()));
    let error = contract.tries(0).ask().using(Script::new(["2"])).await.unwrap_err();
    assert_eq!(error.violations()[0].rule(), "must satisfy `is odd`");
}

#[tokio::test(start_paused = true)]
async fn a_thousand_like_faults_are_summarised_and_a_rare_one_is_kept() {
    let good = Invoice::with_items(1000);
    let bad = good.to_json().replace(r#""qty":"#, r#""qty":-"#).replace("false", "\"maybe\"");
    let script = Script::new([bad, good.to_json()]);
    let (result, report) = invoice(&script).ask().with_report().await;
    assert_eq!(result.unwrap(), good);
    assert_eq!(report.attempts[0].violations.len(), 1001);

    let remedy = last_turn(&script.requests()[1]);
    assert!(remedy.len() < 1000, "{remedy}");
    assert!(remedy.contains("996 more like that, at /items/*/qty"), "{remedy}");
    assert!(remedy.contains("/paid"), "{remedy}");
}

#[tokio::test(start_paused = true)]
async fn a_check_that_quotes_each_value_is_summarised_too() {
    let words: Vec<String> =
        (0..1000_u32).filter_map(|n| char::from_u32(0x4e00 + n)).map(String::from).collect();
    let script = Script::new([json!(words).to_string(), "[]".into()]);
    let quoted = |words: &Vec<String>| {
        let each = words.iter().enumerate();
        each.map(|(i, word)| {
            Violation::new(format!("{word} is not in the text")).at(format!("/{i}"))
        })
        .collect::<Violations>()
        .into_result()
    };
    Contract::new("List.").post("quoted", quoted).model(&script).ask().await.unwrap();
    assert!(last_turn(&script.requests()[1]).len() < 1500);
}

#[tokio::test(start_paused = true)]
async fn unparsable_text_is_quoted_back_with_the_place_where_it_broke() {
    let broken = r#"{"name": "Ada", "age": 36, "friends": ["Charles", "#;
    let script = Script::new([broken, ADA]);
    extract("").using(&script).await.unwrap();
    let remedy = &script.requests()[1];
    assert_eq!(remedy.turns[1].text(), broken.trim());
    assert!(last_turn(remedy).contains("Charles"), "{}", last_turn(remedy));
}

#[tokio::test(start_paused = true)]
async fn remedies_do_not_grow_and_keep_the_first_request_as_their_prefix() {
    let script = Script::new((0..9).map(too_old));
    extract("Ada is 36.").using(&script).await.unwrap_err();
    let requests = script.requests();
    assert!(all_text(&requests[8]).len() * 4 <= all_text(&requests[1]).len() * 5);
    for remedy in &requests[1..] {
        assert_eq!(remedy.system, requests[0].system);
        assert!(remedy.turns.starts_with(&requests[0].turns));
    }
}

#[tokio::test(start_paused = true)]
async fn accumulate_errors_lists_each_earlier_violation_once() {
    let replies =
        [too_old(0), too_old(1), r#"{"age": 1}"#.into(), r#"{"age": 2}"#.into(), ADA.into()];
    for (accumulate, mentions) in [(true, 1), (false, 0)] {
        let script = Script::new(replies.clone());
        let contract = Contract::<Person>::new("Extract.").accumulate_errors(accumulate);
        contract.model(&script).ask().await.unwrap();
        let remedy = last_turn(&script.requests()[4]);
        assert_eq!(remedy.matches("/age").count(), mentions, "{remedy}");
        assert_eq!(remedy.matches("/name").count(), 1, "{remedy}");
    }
}

#[tokio::test(start_paused = true)]
async fn a_repeated_answer_is_not_shown_again_and_no_request_comes_twice() {
    let reworded = format!("As I said:\n{}", TOO_OLD.replace(": ", ":"));
    let script = Script::new([TOO_OLD, &reworded, TOO_OLD, TOO_OLD, ADA]);
    let (result, report) = extract("").using(&script).with_report().await;
    assert_eq!(result.unwrap(), ada());

    let purposes: Vec<_> = report.attempts.iter().map(|attempt| attempt.purpose).collect();
    assert_eq!(
        purposes,
        [Purpose::Answer, Purpose::Remedy, Purpose::Stall, Purpose::Stall, Purpose::Stall]
    );
    let requests: Vec<_> = script.requests().iter().map(all_text).collect();
    assert!(requests[2].contains("/age") && !requests[2].contains("136"), "{}", requests[2]);
    assert_eq!(requests.iter().collect::<HashSet<_>>().len(), 5);
}

#[tokio::test(start_paused = true)]
async fn the_remedy_model_takes_over_the_remedies() {
    /// Extract the person.
    #[contract(model = cheap, remedy_model = strong, skip(cheap, strong))]
    async fn escalating(text: &str, cheap: Model, strong: Model) -> Result<Person>;

    let (cheap, strong) = (Script::new([TOO_OLD]), Script::new([too_old(1), ADA.into()]));
    assert_eq!(escalating("", cheap.clone().into(), strong.clone().into()).await.unwrap(), ada());
    assert_eq!((cheap.requests().len(), strong.requests().len()), (1, 2));
}

#[tokio::test(start_paused = true)]
async fn without_post_remedy_a_failed_check_is_final_but_a_misfit_is_not() {
    let script = Script::new([TOO_OLD, ADA, ADA]);
    let contract = Contract::<Person>::new("Extract.").post("is a child", |p| p.age < 18);
    let error = contract.post_remedy(false).model(&script).ask().await.unwrap_err();
    assert_eq!((error.kind(), script.remaining()), (ErrorKind::Exhausted, 1));
    assert_eq!(error.violations()[0].check(), Some("is a child"));
}

#[tokio::test(start_paused = true)]
async fn an_error_names_places_and_rules_but_only_its_report_holds_the_text() {
    let script = Script::new([r#"{"name": "Confidential", "age": "private"}"#; 9]);
    let error = extract("A secret input").using(script).await.unwrap_err();
    let shown = format!("{error} {error:?} {error:#?} {:?}", error.violations());
    assert!(shown.contains("extract") && shown.contains("/age"), "{shown}");
    for text in ["Confidential", "private", "secret"] {
        assert!(!shown.contains(text), "{shown}");
    }
    assert!(error.report().last_answer().unwrap().contains("Confidential"));
    assert_eq!(error.report().attempts.len(), 9);
}
