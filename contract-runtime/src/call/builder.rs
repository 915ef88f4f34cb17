//! A contract without the attribute.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Call;
use crate::check::{Outcome, Verdict};
use crate::options::{Example, IntoModel, Options, UserInput};
use crate::prompt::Arguments;
use crate::report::Phase;
use crate::tools::IntoTools;
use crate::{BoxFuture, Prompt, Result, Seal, Violations};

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
    name: Cow<'static, str>,
    options: Options<'a>,
    earlier: Prompt,
    arguments: Arguments,
    pre: Vec<(Cow<'static, str>, Arc<dyn Precondition + 'a>)>,
    post: Vec<(Cow<'static, str>, Check<'a, T>)>,
}

type Check<'a, T> = Arc<dyn for<'v> Fn(&'v T, &'v str) -> CheckRun<'v> + Send + Sync + 'a>;

enum CheckRun<'v> {
    Now(Violations),
    Later(BoxFuture<'v, Violations>),
}

/// A trait, since a closure type that gave a future of `'a` would make a `Contract` invariant in it.
trait Precondition: Send + Sync {
    fn check<'s>(&'s self, rule: &'s str) -> BoxFuture<'s, Violations>;
}

/// A closure that gives an `F`.
struct AsyncCheck<C, F>(C, PhantomData<fn() -> F>);

impl<C: Fn() -> F + Send + Sync, F: Future<Output: Outcome> + Send> Precondition
    for AsyncCheck<C, F>
{
    fn check<'s>(&'s self, rule: &'s str) -> BoxFuture<'s, Violations> {
        Box::pin(async move { self.0().await.violations(rule, Seal) })
    }
}

impl<'a, T> Contract<'a, T> {
    /// A contract with this instruction, which goes in the system turn.
    pub fn new(instruction: impl Into<String>) -> Self {
        Self {
            name: "contract".into(),
            options: Options::new(instruction.into().into()),
            earlier: Prompt::new(),
            arguments: Arguments::new(),
            pre: Vec::new(),
            post: Vec::new(),
        }
    }

    /// Its name in errors, reports, spans and statistics.
    pub fn name(self, name: impl Into<Cow<'static, str>>) -> Self {
        Self { name: name.into(), ..self }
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
    pub fn example(mut self, input: impl Into<UserInput>, answer: &T) -> Self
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

    /// Adds a check that runs before any request, and looks at what it borrows. If it fails, the
    /// call ends as [`Precondition`](crate::ErrorKind::Precondition). `rule` names it.
    pub fn pre<O: Outcome + Send + 'a>(
        self,
        rule: impl Into<Cow<'static, str>>,
        check: impl Fn() -> O + Send + Sync + 'a,
    ) -> Self {
        self.pre_async(rule, move || std::future::ready(check()))
    }

    /// Adds such a check that is async, written as `|| async { … }`.
    pub fn pre_async<F: Future<Output: Outcome> + Send + 'a>(
        mut self,
        rule: impl Into<Cow<'static, str>>,
        check: impl Fn() -> F + Send + Sync + 'a,
    ) -> Self {
        self.pre.push((rule.into(), Arc::new(AsyncCheck(check, PhantomData))));
        self
    }

    /// Adds a check on the answer. `rule` names it, and is what the model reads if it gives `false`.
    #[doc(alias = "validate", alias = "validator")]
    pub fn post<O: Outcome>(
        mut self,
        rule: impl Into<Cow<'static, str>>,
        check: impl Fn(&T) -> O + Send + Sync + 'a,
    ) -> Self {
        let check: Check<'a, T> =
            Arc::new(move |answer, rule| CheckRun::Now(check(answer).violations(rule, Seal)));
        self.post.push((rule.into(), check));
        self
    }

    /// Adds an async check, written as `|answer| Box::pin(async move { … })`.
    pub fn post_async<O: Outcome + 'static>(
        mut self,
        rule: impl Into<Cow<'static, str>>,
        check: impl for<'v> Fn(&'v T) -> BoxFuture<'v, O> + Send + Sync + 'a,
    ) -> Self {
        let check: Check<'a, T> = Arc::new(move |answer, rule| {
            let outcome = check(answer);
            CheckRun::Later(Box::pin(async move { outcome.await.violations(rule, Seal) }))
        });
        self.post.push((rule.into(), check));
        self
    }

    /// The model, unless the call site gives another.
    pub fn model(self, model: impl IntoModel) -> Self {
        self.with_options(|options| options.model(model))
    }

    /// The model that takes over the remedies.
    pub fn remedy_model(self, model: impl IntoModel) -> Self {
        self.with_options(|options| options.remedy_model(model))
    }

    /// A schema, known only at run time, which is merged with that of the answer's type.
    pub fn schema(self, schema: impl Borrow<Schema>) -> Self {
        self.with_options(|options| options.schema(schema))
    }

    /// Whether a failed `post` gets a remedy. By default it does.
    pub fn post_remedy(self, is_on: bool) -> Self {
        self.with_options(|options| options.post_remedy(is_on))
    }

    /// Whether remedies list earlier attempts' violations too.
    pub fn accumulate_errors(self, is_on: bool) -> Self {
        self.with_options(|options| options.accumulate_errors(is_on))
    }

    /// Whether prompts, replies and violations are shown on stderr.
    pub fn verbose(self, is_on: bool) -> Self {
        self.with_options(|options| options.verbose(is_on))
    }

    pub(crate) fn with_options(self, change: impl FnOnce(Options<'a>) -> Options<'a>) -> Self {
        Self { options: change(self.options), ..self }
    }
}

impl<T: DeserializeOwned + JsonSchema> Contract<'_, T> {
    /// Runs the loop.
    pub async fn ask(self) -> Result<T> {
        let Self { name, options, earlier, arguments, pre, post } = self;
        let UserInput(arguments) = arguments.into();
        let input = UserInput(arguments.map(|arguments| earlier.followed_by(arguments)));
        let call = Call::enter("", name);
        let code = async {
            if !pre.is_empty() {
                let _timer = call.time(Phase::Pre);
                let mut verdict = Verdict::new();
                for (rule, check) in &pre {
                    verdict.extend(rule, check.check(rule).await);
                }
                call.precondition(verdict)?;
            }
            let mut ask = call.ask::<T>(options, input)?;
            loop {
                let answer = ask.next().await?;
                let mut verdict = Verdict::new();
                for (rule, check) in &post {
                    let violations = match check(&answer, rule) {
                        CheckRun::Now(violations) => violations,
                        CheckRun::Later(violations) => ask.in_time(violations).await?,
                    };
                    verdict.extend(rule, violations);
                }
                if ask.accepts(verdict)? {
                    return Ok(answer);
                }
            }
        };
        call.run(code, Err).await
    }

    /// Runs the loop as `graceful = true` does: no valid answer is `Ok(None)`.
    pub async fn ask_gracefully(self) -> Result<Option<T>> {
        crate::ask::graceful(self.ask().await)
    }
}

impl<T> Clone for Contract<'_, T> {
    fn clone(&self) -> Self {
        Self {
            name: self.name.clone(),
            options: self.options.clone(),
            earlier: self.earlier.clone(),
            arguments: self.arguments.clone(),
            pre: self.pre.clone(),
            post: self.post.clone(),
        }
    }
}

/// Without the instruction or the inputs, which are the user's text.
impl<T> fmt::Debug for Contract<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Contract").field("name", &self.name).finish_non_exhaustive()
    }
}
