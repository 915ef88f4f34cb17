//! Options from the call site, the builder's checks and names, and what an error may show.

use contract_runtime::model::{Effort, Reply};
use contract_runtime::testing::{Script, refusal, tool_call};
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Policy, Result, Statistics, contract};

/// Count.
#[contract(effort = "low", temperature = 0.5, seed = 1)]
async fn count(text: &str) -> Result<u8>;

#[tokio::test]
async fn a_call_site_can_vary_the_instruction_and_the_sampling() {
    let script = Script::new(["1", "1"]);
    count("a").using(&script).await.unwrap();
    let policy = Policy::new().prompt("Tally.").effort(Effort::High).temperature(0).seed(7);
    count("a").using(&script).with_policy(policy.max_tokens(9)).await.unwrap();

    let [own, varied] = &script.requests()[..] else { panic!("two requests") };
    assert!(own.system.starts_with("Count.") && varied.system.starts_with("Tally."));
    assert_eq!((own.effort, own.temperature, own.seed), (Some(Effort::Low), Some(0.5), Some(1)));
    assert_eq!((varied.effort, varied.temperature), (Some(Effort::High), Some(0.0)));
    assert_eq!((varied.seed, varied.max_tokens), (Some(7), Some(9)));
}

#[tokio::test]
async fn the_call_site_s_instruction_does_not_replace_that_of_an_input_s_repair() {
    /// Name the capital.
    #[contract(pre = || code.len() == 2, pre_remedy = true)]
    async fn capital(code: String) -> Result<String>;

    let script = Script::new([r#"{"code": "NO"}"#, "Oslo"]);
    let policy = Policy::new().prompt("Say the capital.");
    capital("Norway".into()).using(&script).with_policy(policy).await.unwrap();
    assert!(script.requests()[0].system.starts_with("The input breaks"));
    assert_eq!(&*script.requests()[1].system, "Say the capital.");
}

#[tokio::test]
async fn an_effort_may_be_known_only_at_run_time() {
    /// Count.
    #[contract(effort = level, skip(level))]
    async fn count(level: Option<String>) -> Result<u8>;

    let script = Script::new(["1", "1"]);
    count(Some("xhigh".into())).using(&script).await.unwrap();
    count(None).using(&script).await.unwrap();
    let error = count(Some("hard".into())).using(&script).await.unwrap_err();

    let sent: Vec<_> = script.requests().iter().map(|request| request.effort).collect();
    assert_eq!(sent, [Some(Effort::XHigh), None]);
    assert_eq!(error.kind(), ErrorKind::Config);
    assert!(error.to_string().contains("`medium`"), "{error}");
}

#[tokio::test]
async fn the_builder_has_preconditions_and_takes_names_made_at_run_time() {
    let (tenant, text) = ("acme", "");
    let contract = Contract::<u8>::new("Count.")
        .name(format!("count for {tenant}"))
        .pre(format!("{tenant} sends no blanks"), || !text.is_empty())
        .pre_async("is known", || async { Err::<(), _>("must be a known text") });
    let script = Script::new(["1"]);
    let error = contract.ask().using(&script).await.unwrap_err();

    assert_eq!((error.kind(), script.remaining()), (ErrorKind::Precondition, 1));
    assert_eq!(error.report().name, "count for acme");
    let checks: Vec<_> = error.violations().iter().map(|violation| violation.check()).collect();
    assert_eq!(checks, [Some("acme sends no blanks"), Some("is known")]);
}

mod billing {
    /// Count.
    #[contract_runtime::contract]
    pub(super) async fn count() -> contract_runtime::Result<u8>;
}

#[tokio::test]
async fn statistics_keep_functions_of_one_name_apart() {
    let script = Script::new(["1"; 3]);
    let mut statistics = Statistics::new();
    statistics.add(&count("a").using(&script).with_report().await.1);
    statistics.add(&count("b").using(&script).with_report().await.1);
    assert_eq!(statistics.get("count").unwrap().calls, 2);

    statistics.add(&billing::count().using(&script).with_report().await.1);
    assert!(statistics.get("count").is_none());
    assert_eq!(statistics.get("options::count").unwrap().calls, 2);
    assert_eq!(statistics.get("billing::count").unwrap().calls, 1);
    assert!(statistics.to_string().contains("calls::options::billing::count"));
}

#[tokio::test]
async fn a_script_is_known_by_its_type_and_not_by_its_name() {
    use contract_runtime::BoxFuture;
    use contract_runtime::model::{Deltas, ModelError, Provider, Request};

    struct Namesake;
    impl Provider for Namesake {
        fn name(&self) -> &'static str {
            "script"
        }

        fn complete<'a>(
            &'a self,
            _: &'a Request,
            _: Option<&'a Deltas>,
        ) -> BoxFuture<'a, Result<Reply, ModelError>> {
            Box::pin(async { Ok("1".into()) })
        }
    }

    /// Count.
    #[contract]
    async fn outer() -> Result<u8> {
        let own = Model::from_fn(|_| async { Ok("20") });
        Ok(Contract::<u8>::new("Count.").model(own).ask().await? + ask!().await?)
    }

    assert_eq!(outer().using(Model::new(Namesake)).await.unwrap(), 21);
    assert_eq!(outer().using(Model::from(Script::new(["1", "1"]))).await.unwrap(), 2);
}

#[tokio::test]
async fn a_refusal_s_words_are_in_the_detail_and_not_in_the_message() {
    let error = count("a").using(Script::new([refusal("I will not count Ada")])).await.unwrap_err();
    assert_eq!(error.detail(), Some("I will not count Ada"));
    assert!(!format!("{error} {error:?} {:#?}", error.report().failure).contains("Ada"));
}

#[tokio::test(start_paused = true)]
async fn a_user_s_turn_is_kept_in_the_conversation_whatever_it_says() {
    use contract_runtime::testing::cut_off;
    use contract_runtime::tools::from_fn;

    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Nothing {}
    let chat = |text: &str| {
        let tool = from_fn("look", "Look.", |Nothing {}| async { Ok::<_, String>(1) });
        Contract::<String>::new("Chat.").conversation(text).tools(tool).ask()
    };
    let script = Script::new([cut_off(""), tool_call("look", "{}"), "Done".into()]);
    let (_, report) = chat("Hello").using(&script).with_report().await;
    assert_eq!(report.conversation().turns().len(), 4, "without the loop's own turn");

    let loop_s_own = script.requests()[1].turns[1].text().into_owned();
    let (_, report) = chat(&loop_s_own).using(Script::new(["Done"])).with_report().await;
    assert_eq!(report.conversation().turns()[0].text(), loop_s_own);
}
