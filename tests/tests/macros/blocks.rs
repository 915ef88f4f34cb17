//! Impl blocks: `forward`, its hooks, and the methods that inherit.

use std::marker::PhantomData;
use std::sync::Arc;

use contract_runtime::testing::Script;
use contract_runtime::tools::{Tool, from_fn};
use contract_runtime::{CallExt, ErrorKind, Model, Prompt, Result, Violation, contract};
use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Person, Trace, said, system, turns};

#[derive(Serialize)]
struct Evidence {
    passage: String,
}

struct Qa {
    model: Model,
    trace: Trace,
}

#[contract(tries = 2, examples = [(Evidence { passage: "On Oslo".into() }, "Oslo")])]
impl Qa {
    fn new(script: &Script) -> Self {
        Self { model: script.clone().into(), trace: Trace::default() }
    }

    fn prompt(&self) -> String {
        "Quote the passage.".into()
    }

    fn model(&self) -> &Model {
        &self.model
    }

    fn pre(&self, question: &str) -> Result<(), Violation> {
        self.trace.note("pre");
        if question.is_empty() { Err(Violation::new("must not be empty")) } else { Ok(()) }
    }

    async fn act(&self, question: &str) -> Result<Evidence, std::fmt::Error> {
        self.trace.note("act");
        if question == "?" {
            return Err(std::fmt::Error);
        }
        Ok(Evidence { passage: "It is Paris.".into() })
    }

    async fn post(&self, answer: &str, sent: &Evidence) -> bool {
        self.trace.note("post");
        sent.passage.contains(answer)
    }

    async fn forward(&self, question: String) -> anyhow::Result<String>;
}

#[tokio::test(start_paused = true)]
async fn hooks_run_in_order_and_act_once_across_a_remedy() {
    let script = Script::new(["Lyon", "Paris"]);
    let qa = Qa::new(&script);

    let (answer, report) = qa.forward("Which city?".into()).with_report().await;
    assert_eq!((&*answer.unwrap(), &*report.name), ("Paris", "Qa::forward"));
    assert_eq!(qa.trace.take(), ["pre", "act", "post", "post"]);
    assert_eq!(system(&script, 0), "Quote the passage.");
    assert!(said(&script, 1).contains("sent.passage.contains(answer)"));
    assert!(said(&script, 0).contains("It is Paris.") && !said(&script, 0).contains("Which"));
    assert_eq!(turns(&script, 0)[0], said(&script, 0).replace("It is Paris.", "On Oslo"));
}

#[tokio::test]
async fn a_failed_pre_or_act_ends_the_call() {
    let script = Script::default();
    let qa = Qa::new(&script);

    assert!(qa.forward(String::new()).await.unwrap_err().is::<contract_runtime::Error>());
    assert!(qa.forward("?".into()).await.unwrap_err().is::<std::fmt::Error>());
    assert_eq!(qa.trace.take(), ["pre", "pre", "act"]);
    assert!(script.requests().is_empty());
}

#[tokio::test]
async fn one_value_serves_many_tasks() {
    let qa = Arc::new(Qa::new(&Script::new(["Paris"; 20])));
    let tasks = (0..20).map(|n| {
        let qa = qa.clone();
        tokio::spawn(async move { qa.forward(n.to_string()).await })
    });
    for task in tasks.collect::<Vec<_>>() {
        assert_eq!(task.await.unwrap().unwrap(), "Paris");
    }
}

#[tokio::test(start_paused = true)]
async fn forward_may_mutate_itself_and_fall_back() {
    #[derive(Default)]
    struct Counter {
        task: String,
        checked: u8,
        answers: Vec<u8>,
    }

    #[contract(tries = 1)]
    impl Counter {
        fn prompt(&self) -> &str {
            &self.task
        }

        fn pre(limit: u8) -> bool {
            limit > 0
        }

        fn post(&mut self, count: u8, text: &str, limit: u8) -> bool {
            self.checked += 1;
            count < limit && !text.is_empty()
        }

        async fn forward(&mut self, text: &str, limit: u8) -> Result<u8> {
            self.task.clear();
            let count = match ask!().await {
                Err(error) if error.kind() == ErrorKind::Exhausted => 0,
                answer => answer?,
            };
            self.answers.push(count);
            Ok(count)
        }
    }

    let mut counter = Counter { task: "Count.".into(), ..Counter::default() };
    assert_eq!(counter.forward("a", 5).using(Script::new(["7", "8"])).await.unwrap(), 0);
    assert_eq!((counter.checked, counter.answers), (2, vec![0]));
}

#[tokio::test]
async fn a_generic_block_may_consume_itself() {
    struct Extractor<'a, T>(&'a str, PhantomData<T>);

    #[contract(prompt = self.0)]
    impl<T> Extractor<'_, T>
    where
        T: DeserializeOwned + JsonSchema + PartialEq + Default,
    {
        const LIMIT: usize = 9;

        fn act(&self, text: String) -> Result<String> {
            Ok(text.chars().take(Self::LIMIT).collect())
        }

        fn post(&self, answer: &T) -> bool {
            *answer != T::default()
        }

        async fn forward(self, text: String) -> Result<T>;
    }

    let script = Script::new(["4"]);
    let answer = Extractor::<u8>("Count.", PhantomData).forward("123456789X".into());
    assert_eq!(answer.using(&script).await.unwrap(), 4);
    assert!(!said(&script, 0).contains('X'));
}

#[tokio::test(start_paused = true)]
async fn other_methods_inherit_options_and_the_model_but_no_other_hook() {
    struct Desk(Model, Script);

    #[expect(non_upper_case_globals)]
    mod limits {
        pub static text: u8 = 3;
    }
    fn tokens() -> u8 {
        limits::text
    }

    #[contract(tries = 0, temperature = 0.5, max_tokens = tokens(), delay = 1, max_delay = 2, post = |n| *n > 5)]
    impl Desk {
        fn model(&self) -> &Model {
            &self.0
        }

        fn pre(&self) -> bool {
            false
        }

        /// Count.
        async fn forward(&self) -> Result<u8>;

        /// Name.
        #[contract(tries = 1, delay = 1.5)]
        async fn name(&self, tokens: &str) -> Result<bool>;

        /// Rate.
        #[contract(model = self.1, temperature = 1)]
        async fn rate(&self) -> Result<u8>;
    }

    let (shared, own) = (Script::new(["x", "true"]), Script::new(["1"]));
    let desk = Desk(shared.clone().into(), own.clone());

    assert_eq!(desk.forward().await.unwrap_err().kind(), ErrorKind::Precondition);
    assert!(desk.name("a").await.unwrap());
    assert_eq!(desk.rate().await.unwrap(), 1);
    let (shared, own) = (&shared.requests()[0], &own.requests()[0]);
    assert_eq!((shared.temperature, shared.max_tokens), (Some(0.5), Some(3)));
    assert_eq!((own.temperature, own.max_tokens), (Some(1.0), Some(3)));
}

#[tokio::test]
async fn a_block_needs_no_forward_and_forward_needs_no_block() {
    struct Desk(Script);

    #[contract(model = self.0)]
    impl Desk {
        /// Count.
        #[contract]
        async fn count(&self) -> Result<u8>;
    }

    impl Desk {
        /// Count.
        #[contract(model = self.0, post = |n| self.post(*n))]
        async fn forward(&self) -> Result<u8>;

        fn post(&self, n: u8) -> bool {
            n > 1
        }
    }

    let desk = Desk(Script::new(["1", "2"]));
    assert_eq!((desk.count().await.unwrap(), desk.forward().await.unwrap()), (1, 2));
}

#[tokio::test]
async fn a_contract_may_implement_a_trait_or_be_its_default() {
    trait Counter {
        async fn count(&self, text: &str) -> Result<u8>;

        /// Recount.
        #[contract]
        async fn recount(&self, text: &str) -> Result<u8>;
    }

    impl Counter for u8 {
        /// Count.
        #[contract(post = |n| n == self)]
        async fn count(&self, text: &str) -> Result<u8>;
    }

    let script = Script::new(["1", "2"]);
    assert_eq!(1.count("a").using(&script).await.unwrap(), 1);
    assert_eq!(1.recount("a").using(&script).await.unwrap(), 2);
}

#[tokio::test]
async fn a_prompt_from_act_is_sent_as_a_conversation() {
    struct Chat(Prompt);

    #[contract]
    impl Chat {
        fn act(&self, message: &str) -> Result<Prompt> {
            Ok(self.0.clone().user(message))
        }

        /// Reply.
        async fn forward(&self, message: &str) -> Result<String>;
    }

    let (script, chat) = (Script::new(["2"]), Chat(Prompt::new().user("One?").assistant("1")));
    chat.forward("Two?").using(&script).await.unwrap();
    assert_eq!(turns(&script, 0), ["One?", "1", "Two?"]);
}

#[tokio::test]
async fn options_borrow_the_fields_that_they_name() {
    struct Tenant {
        task: String,
        shots: Vec<(String, u8)>,
        tools: Vec<Box<dyn Tool>>,
        schema: schemars::Schema,
    }

    #[contract(prompt = self.task, examples = self.shots, tools = self.tools, schema = self.schema)]
    impl Tenant {
        async fn forward(&self, text: &str) -> Result<u8>;
    }

    let echo = from_fn("echo", "Echo.", |person: Person| async { Ok::<_, String>(person) });
    let tenant = Tenant {
        task: "Count.".into(),
        shots: vec![("a b".into(), 2)],
        tools: vec![Box::new(echo)],
        schema: schemars::json_schema!({"type": "integer"}),
    };
    let script = Script::new(["1"]);
    assert_eq!(tenant.forward("a").using(&script).await.unwrap(), 1);
    assert_eq!((turns(&script, 0).len(), script.requests()[0].tools.len()), (3, 1));
}

#[tokio::test(start_paused = true)]
async fn a_trait_impl_may_hold_the_hooks_that_its_trait_declares() {
    #[async_trait::async_trait]
    trait Counter {
        fn prompt(&self) -> &str;
        async fn pre(text: &str) -> bool;
        fn post(&mut self, count: &u8) -> bool;
        async fn forward(&mut self, text: &str) -> Result<u8>;
    }

    struct Above(u8);

    impl Above {
        fn prompt(&self) -> &'static str {
            "Not the hook."
        }
    }

    #[contract]
    #[async_trait::async_trait]
    impl Counter for Above {
        fn prompt(&self) -> &'static str {
            "Count."
        }

        async fn pre(text: &str) -> bool {
            !text.is_empty()
        }

        fn post(&mut self, count: &u8) -> bool {
            *count > self.0
        }

        async fn forward(&mut self, text: &str) -> Result<u8>;
    }

    let script = Script::new(["1", "2"]);
    assert!(Above(1).forward("").using(&script).await.is_err());
    assert_eq!(Above(1).forward("a b").using(&script).await.unwrap(), 2);
    assert!(system(&script, 0).starts_with("Count.") && Above(1).prompt() != "Count.");
}
