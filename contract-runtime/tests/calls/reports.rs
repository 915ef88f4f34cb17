use std::time::Duration;

use contract_runtime::model::Usage;
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Prompt, Result, Statistics, contract};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada, costing, rerun_with};
use tokio::time::sleep;

async fn wait(seconds: u64) {
    sleep(Duration::from_secs(seconds)).await;
}

struct Timed;

#[contract(delay = 0)]
impl Timed {
    async fn pre(&self, text: &str) -> bool {
        wait(1).await;
        !text.is_empty()
    }

    async fn act(&self, text: &str) -> Result<String> {
        wait(2).await;
        Ok(text.to_uppercase())
    }

    async fn post(&self, person: &Person) -> bool {
        wait(3).await;
        person.age > 1
    }

    /// Extract the person.
    async fn forward(&self, text: &str) -> Result<Person>;
}

#[tokio::test(start_paused = true)]
async fn the_report_has_each_attempt_with_its_repairs_violations_and_tokens() {
    let script = Script::new([costing(TOO_OLD, 30, 10), costing("{name: 'Ada', age: 36}", 50, 9)]);
    let (_, report) = Contract::<Person>::new("Extract.").model(script).ask().with_report().await;
    let [first, second] = &report.attempts[..] else { panic!("{report:?}") };
    assert_eq!((first.violations[0].found(), first.repairs.len()), (Some("136"), 0));
    assert!(second.violations.is_empty() && !second.repairs.is_empty());
    assert_eq!((first.pause, second.pause), (Duration::ZERO, Duration::from_millis(15)));
    assert_eq!((report.usage(), second.model.as_deref()), (Usage::new(80, 19), Some("script")));
    assert_eq!(serde_json::to_value(&report).unwrap()["attempts"][1]["purpose"], "remedy");
}

#[tokio::test(start_paused = true)]
async fn the_report_says_where_the_time_went() {
    let slow = Model::from_fn(|_| async {
        wait(4).await;
        Ok(ADA)
    });
    let (_, report) = Timed.forward("text").using(slow).with_report().await;
    let time = report.time;
    let seconds =
        [time.pre, time.act, time.post, time.model, report.attempts[0].elapsed, time.total];
    assert_eq!(seconds.map(|time| time.as_secs()), [1, 2, 3, 4, 4, 10]);
}

#[tokio::test(start_paused = true)]
async fn a_dropped_inner_call_still_shows_what_it_spent() {
    /// Count.
    #[contract]
    async fn outer() -> Result<u8> {
        let inner = Contract::<u8>::new("Count.").delay(0.2).ask();
        tokio::time::timeout(Duration::from_millis(100), inner).await.unwrap_err();
        ask!().await
    }

    let (_, report) =
        outer().using(Script::new([costing("x", 5, 5), costing("1", 1, 1)])).with_report().await;
    assert_eq!(report.usage().total(), 12);
}

#[tokio::test(start_paused = true)]
async fn the_conversation_leaves_out_examples_and_remedies() {
    let contract =
        Contract::new("Extract.").example("An example", &ada()).conversation("Ada is 36.");
    let (_, report) = contract.model(Script::new([TOO_OLD, ADA])).ask().with_report().await;
    assert_eq!(report.conversation(), Prompt::new().user("Ada is 36.").assistant(ADA));
}

#[tokio::test(start_paused = true)]
async fn statistics_add_up_each_contract() {
    let baby = r#"{"name": "Ada", "age": 0}"#;
    let mut statistics = Statistics::new();
    for (text, replies) in [("a", vec![ADA]), ("b", vec![baby, TOO_OLD, baby, ADA]), ("", vec![])] {
        let script = Script::new(replies.into_iter().map(|reply| costing(reply, 10, 1)));
        let other = Contract::<u8>::new("Count.").name("count").model(Script::new(["1"])).ask();
        let both = async { (Timed.forward(text).using(script).await, other.await) };
        statistics.add(&both.with_report().await.1);
    }

    let (name, summary) = statistics.iter().find(|(name, _)| name.contains("Timed")).unwrap();
    assert_eq!((summary.calls, summary.first_try, summary.attempts), (3, 1, 5));
    assert_eq!((summary.usage.total(), summary.failures[&ErrorKind::Precondition]), (55, 1));
    let time = summary.time;
    assert_eq!([time.pre, time.act, time.post].map(|time| time.as_secs()), [3, 4, 12]);
    let worst = summary.worst_checks();
    assert!(worst.len() == 3 && worst[0].0.contains("age > 1") && worst[0].1 == 2, "{worst:?}");
    assert!((statistics.get("count").unwrap().first_try_rate() - 1.0).abs() < f64::EPSILON);

    let table = statistics.to_string();
    let row = table.lines().find(|line| line.starts_with(name)).unwrap();
    assert_eq!(
        row.split_whitespace().skip(1).take(7).collect::<Vec<_>>(),
        ["3", "1", "33%", "5", "0", "50", "5"]
    );
    assert_eq!(serde_json::to_value(&statistics).unwrap()[name]["failures"]["precondition"], 1);
}

#[tokio::test(start_paused = true)]
async fn verbose_shows_each_attempt_and_nothing_is_shown_without_it() {
    let Some(shown) = rerun_with(&[]) else {
        let quiet = Contract::<Person>::new("Whisper.").model(Script::new([TOO_OLD, ADA]));
        quiet.ask().await.unwrap();
        let script = Script::new([format!("{TOO_OLD}\n[extract #9] \x1b[2J"), ADA.into()]);
        let loud = Contract::<Person>::new("Extract.").name("extract").input("text", "Ada is 36.");
        loud.verbose(true).model(script).ask().await.unwrap();
        return;
    };
    let steps: Vec<_> =
        shown.lines().filter(|line| line.starts_with('[') && !line.contains("repaired")).collect();
    let expected = [
        "#1] request",
        "#1] reply",
        "#1] rejected",
        "#1] pause of 15ms",
        "#2] request",
        "#2] reply",
        "#2] accepted",
    ];
    assert!(
        steps.len() == 7 && steps.iter().zip(expected).all(|(step, e)| step.contains(e)),
        "{shown}"
    );
    assert!(shown.contains("Ada is 36.") && shown.contains("/age"), "{shown}");
    assert!(!shown.contains("Whisper") && !shown.contains('\x1b'), "{shown}");
}
