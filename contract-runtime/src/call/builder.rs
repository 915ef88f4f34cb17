//! A contract without the attribute.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::check::{Outcome, Verdict};
use crate::options::{Example, Input, Options, option_setters};
use crate::prompt::Arguments;
use crate::tools::IntoTools;
use crate::{BoxFuture, Prompt, Result, Violations};

/// A contract built at run time. It runs the same loop as `#[contract]`, and has the same options.
///
/// ```
/// # use contract_runtime::{Contract, testing::Script};
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> contract_runtime::Result<()> {
/// # let model = Script::new([r#"["oak", "fern"]"#, r#"["oak"]"#]);
/// let text = "An oak stood among the heather.";
/// let plants = Contract::<Vec<String>>::new("List the trees in the text.")
///     .input("text", text)
///     .post("each tree is in the text", |trees| trees.iter().all(|tree| text.contains(tree)))
///     .tries(2)
///     .model(model)
///     .ask()
///     .await?;
/// assert_eq!(plants, ["oak"]);
/// # Ok(()) }
/// ```
#[must_use = "a contract does nothing until `ask` is awaited"]
pub struct Contract<'a, T> {
    name: &'static str,
    options: Options<'a>,
    earlier: Prompt,
    arguments: Arguments,
    checks: Vec<(&'static str, Check<'a, T>)>,
}

type Check<'a, T> = Arc<dyn for<'v> Fn(&'v T) -> Checked<'v> + Send + Sync + 'a>;

enum Checked<'v> {
    Now(Violations),
    Later(BoxFuture<'v, Violations>),
}

impl<'a, T> Contract<'a, T> {
    /// A contract with this instruction, which goes in the system turn.
    pub fn new(instruction: impl Into<String>) -> Self {
        Self {
            name: "contract",
            options: Options::default().prompt(instruction),
            earlier: Prompt::new(),
            arguments: Arguments::new(),
            checks: Vec::new(),
        }
    }

    /// Its name in errors, reports, spans and statistics.
    pub fn name(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Adds a named input, sent as a function's argument is.
    pub fn input<V: Serialize + ?Sized>(self, name: &str, value: &V) -> Self {
        Self { arguments: self.arguments.with(name, value), ..self }
    }

    /// Sends this text or conversation, ahead of any named inputs.
    pub fn conversation(self, prompt: impl Into<Prompt>) -> Self {
        Self { earlier: prompt.into(), ..self }
    }

    /// Adds a worked example, whose input is [`Arguments`], text or a [`Prompt`].
    pub fn example(mut self, input: impl Into<Input>, answer: &T) -> Self
    where
        T: Serialize,
    {
        self.options.examples.push(Example::new(input, answer));
        self
    }

    /// Offers a tool, or a list of them.
    pub fn tools(mut self, tools: impl IntoTools<'a>) -> Self {
        self.options.tools = self.options.tools.with(tools);
        self
    }

    /// Adds a check on the answer. `rule` names it, and is what the model reads if it gives `false`.
    pub fn post<O: Outcome>(
        mut self,
        rule: &'static str,
        check: impl Fn(&T) -> O + Send + Sync + 'a,
    ) -> Self {
        self.checks
            .push((rule, Arc::new(move |answer| Checked::Now(check(answer).violations(rule)))));
        self
    }

    /// Adds an async check, written as `|answer| Box::pin(async move { … })`.
    pub fn post_async<O: Outcome + 'static>(
        mut self,
        rule: &'static str,
        check: impl for<'v> Fn(&'v T) -> BoxFuture<'v, O> + Send + Sync + 'a,
    ) -> Self {
        let check: Check<'a, T> = Arc::new(move |answer| {
            let outcome = check(answer);
            Checked::Later(Box::pin(async move { outcome.await.violations(rule) }))
        });
        self.checks.push((rule, check));
        self
    }

    option_setters!();

    fn options_mut(&mut self) -> &mut Options<'a> {
        &mut self.options
    }
}

impl<T: DeserializeOwned + JsonSchema> Contract<'_, T> {
    /// Runs the loop.
    pub async fn ask(self) -> Result<T> {
        let Self { name, options, earlier, arguments, checks } = self;
        let Input(arguments) = arguments.into();
        let input = Input(arguments.map(|arguments| earlier.followed_by(arguments)));
        let call = Call::enter(name);
        call.within(async {
            let mut ask = call.ask::<T>(options, input)?;
            loop {
                let answer = ask.next().await?;
                let mut verdict = Verdict::new();
                for (rule, check) in &checks {
                    let violations = match check(&answer) {
                        Checked::Now(violations) => violations,
                        Checked::Later(violations) => ask.in_time(violations).await?,
                    };
                    verdict.extend(rule, violations);
                }
                if ask.accepts(verdict)? {
                    return Ok(answer);
                }
            }
        })
        .await
    }

    /// Runs the loop as `graceful = true` does: no valid answer is `Ok(None)`.
    pub async fn ask_gracefully(self) -> Result<Option<T>> {
        crate::ask::graceful(self.ask().await)
    }
}

impl<T> Clone for Contract<'_, T> {
    fn clone(&self) -> Self {
        Self {
            name: self.name,
            options: self.options.clone(),
            earlier: self.earlier.clone(),
            arguments: self.arguments.clone(),
            checks: self.checks.clone(),
        }
    }
}
