//! The options that a call site can override: one table of them, and what each comes to.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

use super::Options;
use super::limits::{Limits, Pauses, duration, whole};
use super::value::{self, Count, EffortName, IntoEffort, Jitter, JitterRange, Number, Seconds};
use crate::Contract;
use crate::model::Sampling;

/// Makes each row a field of [`Policy`], and a setter there, on the builder and for the attribute.
///
/// The row `tries(impl Count) -> i64 = value::count` gives the field `tries: Option<i64>` and the
/// setter `fn tries(self, tries: impl Count)`. A value that reads as `None` sets nothing.
macro_rules! policy_options {
    ($($(#[$doc:meta])* $name:ident($given:ty) -> $kept:ty = $read:path;)+) => {
        /// A contract's numbers and instruction, for [`with_policy`](crate::CallExt::with_policy).
        /// What it does not set stays as the contract has it. It deserializes, so it can come from
        /// a configuration file.
        ///
        /// ```
        /// # use contract_runtime::Policy;
        /// let interactive = Policy::new().tries(1).timeout(5).effort("low");
        /// let from_file = r#"{"tries": 1, "timeout": 5, "effort": "low"}"#;
        /// assert_eq!(interactive, serde_json::from_str::<Policy>(from_file)?);
        /// # Ok::<(), serde_json::Error>(())
        /// ```
        #[derive(Clone, Debug, Default, PartialEq, Deserialize)]
        #[serde(default, deny_unknown_fields)]
        #[must_use]
        pub struct Policy {
            $($name: Option<$kept>,)+
        }

        impl Policy {
            $(
                $(#[$doc])*
                pub fn $name(mut self, $name: $given) -> Self {
                    self.$name = $read($name).or(self.$name);
                    self
                }
            )+

            fn fill_from(&mut self, other: &Self) {
                $(if self.$name.is_none() {
                    self.$name.clone_from(&other.$name);
                })+
            }
        }

        impl<T> Contract<'_, T> {
            $(
                $(#[$doc])*
                pub fn $name(self, $name: $given) -> Self {
                    self.with_options(|options| options.$name($name))
                }
            )+
        }

        impl Options<'_> {
            $(
                $(#[$doc])*
                #[must_use]
                pub fn $name(mut self, $name: $given) -> Self {
                    self.policy.$name = $read($name).or(self.policy.$name);
                    self
                }
            )+
        }

        // The attribute has its own table of them, to tell a misspelt option from a real one.
        contract_macros::assert_policy_options!($($name),+);
    };
}

policy_options! {
    /// Remedies after the first answer. The default is 8.
    #[doc(alias = "retry", alias = "max_retries", alias = "re-ask", alias = "reask")]
    tries(impl Count) -> i64 = value::count;
    /// The pause before the first remedy. The default is 0.015 s.
    delay(impl Seconds) -> f64 = value::seconds;
    /// What each pause is multiplied by to give the next. The default is 1.25.
    backoff(impl Number) -> f64 = value::number;
    /// A time added to each pause, or a `(low, high)` range to draw it from.
    jitter(impl Jitter) -> JitterRange = value::jitter;
    /// The longest pause. The default is 0.25 s, or as much more as `delay` is above its own.
    max_delay(impl Seconds) -> f64 = value::seconds;
    /// How long an `ask!` may take, with its tools and checks. From a call site, it is the time for
    /// all of the call's `ask!`s and inner contracts together.
    #[doc(alias = "deadline")]
    timeout(impl Seconds) -> f64 = value::seconds;
    /// No request is sent, and no tool is run, once an `ask!` has used this many tokens, with those
    /// of the contracts in its tools and checks.
    token_budget(impl Count) -> i64 = value::count;
    /// How many replies may call tools. The default is 16.
    tool_rounds(impl Count) -> i64 = value::count;
    /// How long one tool call may take. The default is 60 s.
    tool_timeout(impl Seconds) -> f64 = value::seconds;
    /// How many bytes of a tool's result the model sees. The default is 65,536.
    tool_result_limit(impl Count) -> i64 = value::count;
    /// The instruction, in place of the contract's own. It goes in the system turn, so it must be
    /// text that you trust.
    #[doc(alias = "system prompt")]
    prompt(impl Into<String>) -> Arc<str> = value::prompt;
    /// The sampling temperature. By default none is sent.
    temperature(impl Number) -> f64 = value::number;
    /// The first request's seed. Each remedy gets its own, derived from this one.
    seed(impl Into<Option<u64>>) -> u64 = Into::<Option<u64>>::into;
    /// The most tokens that one reply may take.
    max_tokens(impl Count) -> i64 = value::count;
    /// How hard the model thinks: an [`Effort`](crate::model::Effort), or its name, such as `"low"`.
    /// By default none is sent.
    #[doc(alias = "reasoning_effort", alias = "thinking")]
    effort(impl IntoEffort) -> EffortName = value::effort;
}

/// A [`Policy`] that has been checked, with its defaults filled in.
pub(crate) struct Settings {
    pub(crate) limits: Limits,
    pub(crate) prompt: Option<Arc<str>>,
    pub(crate) sampling: Sampling,
}

impl Policy {
    /// A policy that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    /// These options, and those of `other` where there are none.
    pub(crate) fn or(mut self, other: &Self) -> Self {
        // A lower cap from the call site shortens the contract's delay, and is no conflict with it.
        if let (None, Some(delay), Some(cap)) = (self.delay, other.delay, self.max_delay)
            && cap < delay
        {
            self.delay = Some(cap);
        }
        self.fill_from(other);
        self
    }

    pub(crate) fn without_prompt(self) -> Self {
        Self { prompt: None, ..self }
    }

    /// The `timeout`, if it is valid. [`check`](Self::check) reports one that is not.
    pub(crate) fn time_limit(&self) -> Option<Duration> {
        duration("timeout", self.timeout?).ok()
    }

    /// Every field is named and must be used, so that no row of the table can go without effect.
    #[deny(unused_variables)]
    pub(crate) fn check(self) -> Result<Settings, String> {
        let Self {
            tries,
            delay,
            backoff,
            jitter,
            max_delay,
            timeout,
            token_budget,
            tool_rounds,
            tool_timeout,
            tool_result_limit,
            prompt,
            temperature,
            seed,
            max_tokens,
            effort,
        } = self;
        let limits = Limits {
            tries: whole("tries", tries.unwrap_or(8))?,
            pauses: Pauses::new(delay, backoff, jitter.unwrap_or_default(), max_delay)?,
            timeout: timeout.map(|time| duration("timeout", time)).transpose()?,
            token_budget: token_budget.map(|tokens| whole("token_budget", tokens)).transpose()?,
            tool_rounds: whole("tool_rounds", tool_rounds.unwrap_or(16))?,
            tool_timeout: duration("tool_timeout", tool_timeout.unwrap_or(60.0))?,
            tool_result_limit: whole("tool_result_limit", tool_result_limit.unwrap_or(65_536))?,
        };
        if let Some(temperature) = temperature
            && !(0.0..f64::INFINITY).contains(&temperature)
        {
            return Err(format!("`temperature` must be 0 or more, not {temperature}"));
        }
        if max_tokens == Some(0) {
            return Err("`max_tokens` cannot be 0".into());
        }
        let sampling = Sampling {
            temperature,
            seed,
            max_tokens: max_tokens.map(|tokens| whole("max_tokens", tokens)).transpose()?,
            effort: effort.map(EffortName::check).transpose()?,
        };
        Ok(Settings { limits, prompt, sampling })
    }
}
