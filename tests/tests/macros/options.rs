//! Options reach the loop, and see the arguments.

use std::time::Duration;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, ErrorKind, Model, Policy, Result, contract};
use schemars::{Schema, json_schema};
use tokio::time::Instant;

use crate::{ADA, Person, Trace, ada, system, turns};

#[tokio::test(start_paused = true)]
async fn tries_and_pauses_are_as_written_unless_the_call_site_differs() {
    /// Count.
    #[contract(tries = 4, delay = 0.1, backoff = 2.0)]
    async fn count() -> Result<u8>;

    let (script, start) = (Script::new(["x"; 7]), Instant::now());
    assert_eq!(count().using(&script).await.unwrap_err().kind(), ErrorKind::Exhausted);
    assert_eq!(script.requests().len(), 5);
    assert!((1500..1510).contains(&start.elapsed().as_millis()));

    count().using(&script).with_policy(Policy::new().tries(0)).await.unwrap_err();
    assert_eq!(script.requests().len(), 6);
}

#[tokio::test]
async fn every_option_takes_an_expression_and_leaves_the_argument_usable() {
    /// Not sent, since there is a prompt.
    #[contract(
        prompt = task, model = model, remedy_model = &model, schema = schema, skip(model, schema),
        tries = n, delay = Duration::ZERO, backoff = n, jitter = (0, 0.001), max_delay = n,
        timeout = n, token_budget = 1000 * n, temperature = 0.25, seed = 7, max_tokens = n,
        post_remedy = n > 0, accumulate_errors, verbose = false, graceful = false,
        tool_rounds = n, tool_timeout = n, tool_result_limit = n,
    )]
    async fn count(task: String, n: usize, model: Model, schema: Schema) -> Result<u8>;

    let script = Script::new(["1"]);
    let schema = json_schema!({"type": "integer"});
    assert_eq!(count("Count.".into(), 9, script.clone().into(), schema).await.unwrap(), 1);

    let request = &script.requests()[0];
    assert_eq!(
        (request.temperature, request.seed, request.max_tokens),
        (Some(0.25), Some(7), Some(9))
    );
    assert!(request.system.starts_with("Count.") && !request.system.contains("Not sent"));
    assert!(turns(&script, 0)[0].contains("<task>"));
}

#[tokio::test]
async fn the_attributes_options_are_evaluated_once_before_pre() {
    /// Count.
    #[contract(skip(trace), pre = || { trace.note("pre"); true }, tries = { trace.note("tries"); 1 })]
    async fn count(trace: &Trace) -> Result<u8> {
        Ok(ask!().await? + ask!().await?)
    }

    let trace = Trace::default();
    count(&trace).using(Script::new(["1", "2"])).await.unwrap();
    assert_eq!(trace.take(), ["tries", "pre"]);
}

#[tokio::test]
async fn a_bad_value_at_run_time_is_a_config_error() {
    /// Count.
    #[contract(tries = tries, delay = delay, backoff = backoff)]
    async fn count(tries: i32, delay: f64, backoff: f64) -> Result<u8>;

    for (tries, delay, backoff) in
        [(-1, 0.0, 1.0), (1, -1.0, 1.0), (1, f64::NAN, 1.0), (1, 0.0, 0.5), (1, 9.0, 1.0)]
    {
        let error = count(tries, delay, backoff).using(Script::new(["1"])).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Config);
    }
}

#[tokio::test]
async fn graceful_asks_for_the_inner_type_and_keeps_other_errors() {
    type Maybe = Option<Person>;

    /// Extract.
    #[contract(graceful = true, tries = 0, post = |p| p.age > 0)]
    async fn extract(text: &str) -> Result<Maybe>;

    let script = Script::new([ADA, "null"]);
    assert_eq!(extract("a").using(&script).await.unwrap(), Some(ada()));
    assert_eq!(extract("a").using(&script).await.unwrap(), None);
    assert_eq!(extract("a").using(&script).await.unwrap_err().kind(), ErrorKind::Config);
    assert!(!system(&script, 0).contains("null"));
}

#[tokio::test]
async fn examples_are_rendered_as_the_real_input_is() {
    /// Extract.
    #[contract(skip(id), examples = [("Ada is 36.", ada())])]
    async fn one(text: &str, id: u8) -> Result<Person>;

    /// Add.
    #[contract(examples = known, skip(known))]
    async fn several(a: u8, b: &[u8], known: &[((u8, Vec<u8>), u16)]) -> Result<u16>;

    let script = Script::new([ADA, "6"]);
    one("Ada is 36.", 1).using(&script).await.unwrap();
    several(1, &[2, 3], &[((1, vec![2, 3]), 6)]).using(&script).await.unwrap();

    for (n, answer) in [ADA, "6"].into_iter().enumerate() {
        let turns = turns(&script, n);
        assert_eq!((turns.len(), &turns[0]), (3, &turns[2]));
        assert!(turns[1].contains(answer));
    }
}

#[tokio::test]
async fn examples_take_literals_for_strings_and_text_for_an_ask_of_text() {
    /// Translate.
    #[contract(examples = [("one", "un")])]
    async fn literal(text: String) -> Result<String>;

    /// Translate.
    #[contract(examples = vec![("one".into(), "un".into())])]
    async fn converted(text: String) -> Result<String>;

    #[contract(graceful, examples = [("Page 1", 1)])]
    async fn text(id: u64) -> Result<Option<u8>> {
        ask!("Page {id}").await?;
        ask!("Page {id}"; examples = [("Page 3", 3)]).await
    }

    let script = Script::new(["deux", "deux", "2", "2"]);
    literal("two".into()).using(&script).await.unwrap();
    converted("two".into()).using(&script).await.unwrap();
    text(2).using(&script).await.unwrap();

    assert_eq!(turns(&script, 0)[1], "un");
    assert_eq!(turns(&script, 0), turns(&script, 1));
    assert_eq!((&*turns(&script, 2)[0], &*turns(&script, 3)[0]), ("Page 1", "Page 3"));
}

#[tokio::test]
async fn an_option_may_await_and_return_early() {
    async fn load(tenant: &str) -> Result<String, std::fmt::Error> {
        tokio::task::yield_now().await;
        tenant.strip_prefix("tenant ").map(str::to_owned).ok_or(std::fmt::Error)
    }

    #[contract(model = model, skip(model), prompt = load(tenant).await?)]
    async fn count(tenant: &str, model: Script) -> anyhow::Result<u8> {
        Ok(ask!(; remedy_model = model, max_tokens = load(tenant).await?.len()).await?)
    }

    let script = Script::new(["1"]);
    assert!(count("nobody", script.clone()).await.unwrap_err().is::<std::fmt::Error>());
    assert_eq!(tokio::spawn(count("tenant Count.", script.clone())).await.unwrap().unwrap(), 1);
    assert!(system(&script, 0).starts_with("Count."));
}

#[tokio::test]
async fn a_run_time_schema_binds_the_answer_as_well_as_its_type() {
    /// Label the ticket.
    #[contract(tries = 0, schema = json_schema!({ "enum": labels }), skip(labels))]
    async fn label(ticket: &str, labels: &[&str]) -> Result<String>;

    let script = Script::new([r#""bug""#, r#""praise""#]);
    assert_eq!(label("a", &["bug", "wish"]).using(&script).await.unwrap(), "bug");
    assert!(system(&script, 0).contains("wish"));
    let error = label("a", &["bug", "wish"]).using(&script).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Exhausted);
}

#[derive(Default)]
struct Config {
    temperature: Option<f32>,
    seed: Option<u64>,
    tokens: Option<usize>,
    timeout: Option<Duration>,
}

#[tokio::test(start_paused = true)]
async fn a_number_may_come_in_an_option() {
    /// Count.
    #[contract(
        skip(config), temperature = config.temperature, seed = config.seed,
        max_tokens = config.tokens, token_budget = config.tokens, timeout = config.timeout,
        post = async |_| { tokio::time::sleep(Duration::from_secs(2)).await; true },
    )]
    async fn count(config: &Config) -> Result<u8>;

    let script = Script::new(["1", "1"]);
    assert_eq!(count(&Config::default()).using(&script).await.unwrap(), 1);
    let timeout = Some(Duration::from_secs(1));
    let config = Config { temperature: Some(0.5), seed: Some(7), tokens: Some(900), timeout };
    assert_eq!(count(&config).using(&script).await.unwrap_err().kind(), ErrorKind::Timeout);

    let sent = script.requests();
    let sent: Vec<_> = sent.iter().map(|r| (r.temperature, r.seed, r.max_tokens)).collect();
    assert_eq!(sent, [(None, None, None), (Some(0.5), Some(7), Some(900))]);
}

#[tokio::test]
async fn none_leaves_the_outer_option_in_force() {
    struct Counter(u64);

    #[contract(seed = self.0)]
    impl Counter {
        /// Count.
        #[contract(seed = method)]
        async fn count(&self, method: Option<u64>, ask: Option<u64>) -> Result<u8> {
            ask!(; seed = ask).await
        }

        /// Count.
        #[contract(seed = seed)]
        async fn without_self(seed: u64) -> Result<u8>;
    }

    let script = Script::new(["1"; 4]);
    for (method, ask) in [(None, None), (Some(2), None), (Some(2), Some(3))] {
        Counter(1).count(method, ask).using(&script).await.unwrap();
    }
    Counter::without_self(4).using(&script).await.unwrap();
    let seeds: Vec<_> = script.requests().iter().filter_map(|request| request.seed).collect();
    assert_eq!(seeds, [1, 2, 3, 4]);
    assert_eq!(Policy::new().tries(1).tries(None::<u8>), Policy::new().tries(1));
}
