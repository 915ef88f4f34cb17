//! The model repairs an input that fails `pre`.

use std::net::Ipv4Addr;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, ErrorKind, Result, contract};

use crate::{Person, Trace, ada, said};

struct Greeter(Trace);

#[contract(pre_remedy = true, tries = 2, skip(tone))]
impl Greeter {
    async fn pre(&self, person: &Person) -> Result<(), String> {
        self.0.note("pre");
        if person.age > 120 { Err("nobody is that old".into()) } else { Ok(()) }
    }

    fn act(&self, person: &Person, id: u64, tone: &str) -> Result<String> {
        self.0.note("act");
        Ok(format!("{tone} {} {id}", person.age))
    }

    /// Greet.
    async fn forward(&self, person: Person, id: u64, tone: &str) -> Result<String> {
        Ok(format!("{} {}", ask!().await?, person.age))
    }
}

fn aged(age: u8) -> String {
    format!(r#"{{"person":{{"name":"Ada","age":{age}}},"id":{}}}"#, u64::MAX)
}

#[tokio::test(start_paused = true)]
async fn the_repaired_input_is_checked_again_and_used_by_act_and_the_body() {
    let script = Script::new([aged(136), aged(36), "Hello".into()]);
    let task = tokio::spawn({
        let (script, greeter) = (script.clone(), Greeter(Trace::default()));
        async move {
            let call = greeter.forward(Person { age: 236, ..ada() }, u64::MAX, "warm");
            (call.using(script).with_report().await, greeter.0.take())
        }
    });
    let ((greeting, report), trace) = task.await.unwrap();

    assert_eq!(greeting.unwrap(), "Hello 36");
    assert_eq!(trace, ["pre", "pre", "pre", "act"]);
    assert!(said(&script, 0).contains("nobody is that old") && !said(&script, 0).contains("warm"));
    assert!(said(&script, 2).contains(&format!("warm 36 {}", u64::MAX)));
    let repair = report.input_repair.unwrap();
    assert_eq!((repair.before, repair.after), (aged(236), Some(aged(36))));
}

#[tokio::test]
async fn a_good_input_costs_no_request() {
    let script = Script::new(["Hello"]);
    Greeter(Trace::default()).forward(ada(), 1, "warm").using(&script).await.unwrap();
    assert_eq!(script.requests().len(), 1);
}

#[tokio::test(start_paused = true)]
async fn an_input_that_stays_bad_is_a_failed_precondition() {
    let (script, greeter) =
        (Script::new([aged(200), aged(201), aged(36)]), Greeter(Trace::default()));
    let call = greeter.forward(Person { age: 236, ..ada() }, 1, "warm").using(&script);

    assert_eq!(call.await.unwrap_err().kind(), ErrorKind::Precondition);
    assert!(!greeter.0.take().contains(&"act"));
}

#[tokio::test(start_paused = true)]
async fn a_repair_that_the_arguments_type_refuses_gets_a_remedy() {
    /// Name the host.
    #[contract(pre_remedy, pre = |address| !address.is_unspecified())]
    async fn name(address: Ipv4Addr, mut notes: Vec<String>) -> Result<String> {
        notes.push(address.to_string());
        ask!("{notes:?}").await
    }

    let replies =
        [r#"{"address":"home","notes":[]}"#, r#"{"address":"127.0.0.1","notes":[]}"#, "localhost"];
    let script = Script::new(replies);
    name(Ipv4Addr::UNSPECIFIED, vec![]).using(&script).await.unwrap();

    assert!(said(&script, 1).contains("/address"));
    assert_eq!(said(&script, 2), r#"["127.0.0.1"]"#);
}
