//! `pre_remedy`: the model repairs arguments that fail `pre`.

use schemars::JsonSchema;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::fields::{Fields, Parameters};
use crate::ask::Ask;
use crate::call::Call;
use crate::check::Verdict;
use crate::options::Options;
use crate::prompt::to_json;
use crate::report::{Phase, Timer};
use crate::{Result, Violations};

#[diagnostic::on_unimplemented(
    message = "`pre_remedy` cannot rebuild an argument of type `{Self}` from a reply",
    label = "must own its data, and implement `Serialize`, `Deserialize` and `JsonSchema`",
    note = "derive them, or leave the argument out with `skip(…)`"
)]
pub trait Rebuildable: Serialize + DeserializeOwned + JsonSchema {}

#[diagnostic::do_not_recommend]
impl<T: Serialize + DeserializeOwned + JsonSchema> Rebuildable for T {}

/// The arguments that failed, and their schema.
#[derive(Default)]
pub struct ArgumentValues {
    parameters: Parameters,
    members: Vec<serde_json::Result<String>>,
}

impl ArgumentValues {
    /// No arguments yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds one. A Rust name needs no escaping.
    #[must_use]
    pub fn with<T: Rebuildable>(mut self, name: &'static str, value: &T) -> Self {
        self.members.push(to_json(value).map(|json| format!("\"{name}\":{json}")));
        Self { parameters: self.parameters.with::<T>(name, ""), ..self }
    }
}

/// Driven as an `Ask` is, but the first candidate is the caller's own input.
pub struct PreRemedy<'a> {
    call: &'a Call,
    options: &'a Options<'a>,
    /// Until the first verdict. From then on, `ask` counts the time.
    timer: Option<Timer<'a>>,
    ask: Option<Ask<'a, serde_json::Value>>,
    candidate: Fields,
    /// Why the candidate did not become arguments, if it did not.
    misfits: Violations,
}

impl<'a> PreRemedy<'a> {
    pub fn new(call: &'a Call, options: &'a Options<'a>) -> Self {
        let timer = Some(call.time(Phase::Pre));
        Self {
            call,
            options,
            timer,
            ask: None,
            candidate: Fields::default(),
            misfits: Violations::new(),
        }
    }

    /// Awaits a check, within the `timeout` once the model has been asked.
    pub async fn in_time<F: Future>(&self, check: F) -> Result<F::Output> {
        match &self.ask {
            Some(ask) => ask.in_time(check).await,
            None => Ok(check.await),
        }
    }

    /// Whether the arguments stand. `record` is called only if the caller's own do not.
    pub fn accepts(
        &mut self,
        verdict: Verdict,
        record: impl FnOnce() -> ArgumentValues,
    ) -> Result<bool> {
        self.timer = None;
        let misfits = std::mem::take(&mut self.misfits);
        if let Some(ask) = &mut self.ask {
            return ask.accepts(if misfits.is_empty() { verdict } else { Verdict(misfits) });
        }
        if !verdict.0.is_empty() {
            let ArgumentValues { parameters, members } = record();
            let members = members.into_iter().collect::<serde_json::Result<Vec<_>>>();
            let object = || members.map(|members| format!("{{{}}}", members.join(",")));
            self.ask = self
                .call
                .repair_input(self.options, verdict, object, || parameters.into_schema())?;
        }
        Ok(self.ask.is_none())
    }

    /// Gets the model's next candidate.
    pub async fn next(&mut self) -> Result<()> {
        if let Some(ask) = &mut self.ask {
            ask.next().await?;
            // From the text, since a `Value` would round a `u128`.
            match Fields::parse(&ask.json().unwrap_or_default()) {
                Ok(candidate) => self.candidate = candidate,
                Err(misfits) => self.misfits = misfits,
            }
        }
        Ok(())
    }

    /// Gives one argument the candidate's value.
    pub fn update<T: Rebuildable>(&mut self, name: &str, argument: &mut T) {
        match self.candidate.take(name) {
            Ok(value) => *argument = value,
            Err(misfits) => self.misfits.extend(misfits),
        }
    }
}
