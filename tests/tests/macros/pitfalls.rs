//! The known ways in which an attribute on an `async fn` changes its meaning. Lints are
//! in `contract-ui` and `contract-downstream`.

use std::fmt::{Debug, Display};
use std::sync::Arc;

use async_trait::async_trait;
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Model, Result, contract};
use serde::Serialize;

use crate::{Person, Trace, ada, said};

#[tokio::test(start_paused = true)]
async fn return_and_question_mark_skip_no_check_and_still_coerce() {
    /// Count.
    #[contract(post = |n| *n > 1)]
    async fn count(text: &str) -> Result<u8, Box<dyn std::error::Error>> {
        if text.is_empty() {
            return Err(Box::new(std::fmt::Error));
        }
        let extra: u8 = text.parse()?;
        if extra == 0 {
            return Ok(ask!().await?);
        }
        Ok(extra)
    }

    assert!(count("").await.unwrap_err().is::<std::fmt::Error>());
    assert!(count("x").await.unwrap_err().is::<std::num::ParseIntError>());
    assert_eq!(count("0").using(Script::new(["1", "2"])).await.unwrap(), 2);
}

#[tokio::test]
async fn impl_trait_may_be_taken_and_returned() {
    /// Count.
    #[contract(examples = [("a", 1)])]
    async fn count(text: impl Serialize + Display) -> Result<u8, impl Debug> {
        ask!().await
    }

    /// Count.
    #[contract]
    async fn shown() -> Result<impl Display> {
        let count: u8 = ask!().await?;
        Ok(count)
    }

    let script = Script::new(["1", "2"]);
    assert_eq!(count("a").using(&script).await.unwrap(), 1);
    assert_eq!(shown().using(&script).await.unwrap().to_string(), "2");
}

#[tokio::test]
async fn a_lifetime_may_hide_in_a_path() {
    #[derive(Serialize)]
    struct Page<'a>(&'a str);

    /// Count.
    #[contract(post = |n| *n == page.0.len(), examples = [(Page("a"), 1)])]
    async fn count(page: Page<'_>) -> Result<usize>;

    let text = String::from("ab");
    assert_eq!(count(Page(&text)).using(Script::new(["2"])).await.unwrap(), 2);
}

#[tokio::test]
async fn a_pattern_sends_each_name_that_it_binds() {
    /// Count.
    #[contract(post = |n| n > age)]
    async fn count(
        (low, _): (u8, u8),
        Person { age, .. }: &Person,
        _: Trace,
        _id: u8,
    ) -> Result<u8>;

    let script = Script::new(["40"]);
    count((1, 2), &ada(), Trace::default(), 9).using(&script).await.unwrap();

    let input = said(&script, 0);
    assert!(input.contains("<low>") && input.contains("<age>") && input.contains("<_id>"));
    assert!(!input.contains('2') && !input.contains("Ada"));
}

#[tokio::test]
async fn receivers_and_mutable_arguments_are_left_alone() {
    fn one() -> u8 {
        1
    }
    struct Total(u8);

    impl Total {
        /// Count.
        #[contract(tries = self.0)]
        async fn add(mut self, mut text: String) -> Result<u8> {
            text.push('!');
            self.0 += ask!().await?;
            assert_eq!(format!("{}", self.0), "3");
            Ok(self.0 + one())
        }

        /// Count.
        #[contract(tries = self::FEW)]
        async fn shared(self: Arc<Self>) -> Result<u8>;
    }

    let script = Script::new(["2", "5"]);
    assert_eq!(Total(1).add("a".into()).using(&script).await.unwrap(), 4);
    assert!(said(&script, 0).contains("a!"));
    assert_eq!(Arc::new(Total(1)).shared().using(&script).await.unwrap(), 5);
}

const FEW: u8 = 2;

#[async_trait]
trait Counter: Send + Sync {
    async fn count(&self, text: &str) -> Result<u8>;
    async fn forward(&mut self, pair: (u8, u8), text: String, unused: bool) -> Result<u8>;
}

#[tokio::test(start_paused = true)]
async fn async_trait_may_come_first_or_last() {
    struct OnMethods(Model, u8);
    struct Outside(Model, u8);
    struct Inside(Model, u8);

    #[async_trait]
    impl Counter for OnMethods {
        /// Count.
        #[contract(model = self.0, post = |n| *n > self.1 && !text.is_empty())]
        async fn count(&self, text: &str) -> Result<u8>;

        /// Count.
        #[contract(model = self.0, post = |n| *n > self.1)]
        async fn forward(&mut self, (a, b): (u8, u8), mut text: String, _: bool) -> Result<u8> {
            text.push('!');
            self.1 = ask!().await?;
            Ok(self.1 + a + b)
        }
    }

    macro_rules! on_the_block {
        ($(#[$attribute:meta])* $name:ident, $this:ident) => {
            $(#[$attribute])*
            impl Counter for $name {
                /// Count.
                #[contract(post = |n| *n > $this.1)]
                async fn count(&$this, text: &str) -> Result<u8>;

                /// Count.
                async fn forward(&mut $this, (a, b): (u8, u8), mut text: String, _: bool) -> Result<u8> {
                    text.push('!');
                    $this.1 = ask!().await?;
                    Ok($this.1 + a + b)
                }
            }
        };
    }
    on_the_block!(
        #[contract(model = self.0, post = |n| *n > self.1)]
        #[async_trait]
        Outside,
        self
    );
    on_the_block!(
        #[async_trait]
        #[contract(model = self.0, post = |n| *n > self.1)]
        Inside,
        self
    );

    let script = Script::new(["1", "2", "1", "3"].repeat(3));
    let model = || Model::from(script.clone());
    let counters: [Box<dyn Counter>; 3] = [
        Box::new(OnMethods(model(), 1)),
        Box::new(Outside(model(), 1)),
        Box::new(Inside(model(), 1)),
    ];
    for (n, mut counter) in counters.into_iter().enumerate() {
        let task = tokio::spawn(async move {
            Result::<_>::Ok((
                counter.count("a").await?,
                counter.forward((1, 2), "b".into(), true).await?,
            ))
        });
        assert_eq!(task.await.unwrap().unwrap(), (2, 6));
        let input = said(&script, 4 * n + 2);
        assert!(input.contains("<a>") && input.contains("b!") && !input.contains("true"));
    }
}

#[tokio::test]
async fn other_attributes_apply_on_either_side() {
    #[async_trait(?Send)]
    trait Local {
        async fn count(&self, text: std::rc::Rc<str>) -> Result<u8>;
    }

    #[async_trait(?Send)]
    impl Local for () {
        /// Count.
        #[contract]
        async fn count(&self, text: std::rc::Rc<str>) -> Result<u8>;
    }

    #[tracing::instrument(err)]
    /// Count.
    #[contract(post = |n| usize::from(*n) == text.len())]
    async fn outside(text: &str) -> Result<u8> {
        ask!().await
    }

    #[contract]
    #[tracing::instrument(ret)]
    /// Count.
    async fn inside(text: &str) -> Result<u8>;

    let script = Script::new(["1", "2", "3"]);
    assert_eq!(().count("a".into()).using(&script).await.unwrap(), 1);
    assert_eq!(outside("ab").using(&script).await.unwrap(), 2);
    assert_eq!(inside("abc").using(&script).await.unwrap(), 3);
}

#[tokio::test(start_paused = true)]
async fn async_checks_that_borrow_can_be_spawned() {
    async fn is_in(text: &str, person: &Person) -> bool {
        tokio::task::yield_now().await;
        text.contains(&person.name)
    }
    async fn is_adult(person: &Person) -> Result<(), &'static str> {
        if person.age >= 18 { Ok(()) } else { Err("must be an adult") }
    }

    /// Extract.
    #[contract(pre = async |text| is_in(text, &ada()).await, post = [async |p| is_in(text, p).await, is_adult])]
    async fn extract(text: &str) -> Result<Person>;

    let task = tokio::spawn(async {
        let text = String::from("Ada");
        extract(&text).using(Script::new([crate::EVE, crate::ADA])).await
    });
    assert_eq!(task.await.unwrap().unwrap(), ada());
}

#[tokio::test]
async fn arguments_drop_as_in_a_plain_function() {
    struct Noisy<'a>(&'static str, &'a Trace);
    impl Drop for Noisy<'_> {
        fn drop(&mut self) {
            self.1.note(self.0);
        }
    }

    macro_rules! define {
        ($(#[$attribute:meta])* $name:ident, $answer:expr) => {
            impl Noisy<'_> {
                $(#[$attribute])*
                async fn $name(self, a: Noisy<'_>, _: Noisy<'_>, (_c, _): (Noisy<'_>, Noisy<'_>), _e: Noisy<'_>) -> Result<u8> {
                    let _local = Noisy("local", self.1);
                    if a.0.is_empty() {
                        drop(a);
                    }
                    $answer
                }
            }
        };
    }
    define!(plain, Ok(1));
    define!(
        #[contract]
        annotated,
        ask!("Count.").await
    );

    let trace = Trace::default();
    let noisy = |name| Noisy(name, &trace);
    noisy("self")
        .plain(noisy("a"), noisy("b"), (noisy("c"), noisy("d")), noisy("e"))
        .await
        .unwrap();
    let expected = trace.take();
    let call =
        noisy("self").annotated(noisy("a"), noisy("b"), (noisy("c"), noisy("d")), noisy("e"));
    call.using(Script::new(["1"])).await.unwrap();

    assert_eq!(trace.take(), expected);
}

#[tokio::test]
async fn a_declarative_macro_may_write_any_part() {
    macro_rules! counter {
        ($name:ident($argument:ident: $type:ty) -> $output:ty, $doc:literal, $tries:expr, $check:expr, $body:block) => {
            struct $name(u8);

            #[contract(tries = $tries * 0, post = $check)]
            impl $name {
                fn pre(&self, $argument: $type) -> bool {
                    self.0 > 0 && !$argument.is_empty()
                }

                #[doc = $doc]
                async fn forward(&self, $argument: $type) -> $output $body

                #[doc = $doc]
                #[contract(post = |n| *n == self.0)]
                async fn doubled(&self, extra: u8) -> $output {
                    Ok($tries * ask!().await? + extra)
                }
            }
        };
    }
    counter!(Words(text: &str) -> Result<u8>, "Count.", 1 + 1, |n| usize::from(*n) == text.len(), {
        ask!("{text}").await
    });

    let script = Script::new(["2", "7", "9"]);
    assert_eq!(Words(7).forward("ab").using(&script).await.unwrap(), 2);
    assert_eq!(Words(7).doubled(1).using(&script).await.unwrap(), 15);
    assert!(Words(7).forward("ab").using(&script).await.is_err());
    assert_eq!(script.requests().len(), 3);
}

#[tokio::test]
async fn cfg_applies_to_parameters_generics_and_hooks() {
    struct Counter;

    #[contract(skip(gone), examples = [("a", 1)])]
    impl Counter {
        #[cfg(any())]
        fn pre(&self) -> Missing {}

        #[cfg(test)]
        fn post(&self, n: &u8, #[cfg(any())] other: &T, text: &str) -> bool {
            usize::from(*n) == text.len()
        }

        /// Count.
        async fn forward<#[cfg(any())] T>(
            &self,
            #[cfg(any())] gone: T,
            #[cfg(any())] other: T,
            #[cfg(test)] text: &str,
        ) -> Result<u8>;
    }

    let script = Script::new(["1", "2"]);
    assert_eq!(Counter.forward("ab").using(&script).await.unwrap(), 2);
    assert!(said(&script, 0).contains("<text>"));
}
