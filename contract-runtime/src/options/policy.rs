//! The loop's numbers, as they are given.

use serde::Deserialize;

/// The loop's numbers, for [`with_policy`](crate::CallExt::with_policy). What it does not set stays
/// as the contract has it. It deserializes, so it can come from a configuration file.
///
/// ```
/// # use contract_runtime::Policy;
/// let interactive = Policy::new().tries(1).timeout(5);
/// let from_file: Policy = serde_json::from_str(r#"{"tries": 1, "timeout": 5}"#)?;
/// assert_eq!(interactive, from_file);
/// # Ok::<(), serde_json::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub(crate) tries: Option<i64>,
    pub(crate) delay: Option<f64>,
    pub(crate) backoff: Option<f64>,
    #[serde(deserialize_with = "one_or_two")]
    pub(crate) jitter: Option<(f64, f64)>,
    pub(crate) max_delay: Option<f64>,
    pub(crate) timeout: Option<f64>,
    pub(crate) token_budget: Option<i64>,
    pub(crate) tool_rounds: Option<i64>,
    pub(crate) tool_timeout: Option<f64>,
    pub(crate) tool_result_limit: Option<i64>,
}

/// The setters of a [`Policy`], for every type that has a `policy_mut`.
macro_rules! policy_setters {
    () => {
        $crate::options::policy_setters! {
            /// Remedies after the first answer. The default is 8.
            tries: Count::count,
            /// The pause before the first remedy. The default is 0.015 s.
            delay: Seconds::seconds,
            /// What each pause is multiplied by to give the next. The default is 1.25.
            backoff: Number::number,
            /// A time added to each pause, or a `(low, high)` range to draw it from.
            jitter: Jitter::range,
            /// The longest pause. The default is 0.25 s, or as much more as `delay` is above its own.
            max_delay: Seconds::seconds,
            /// How long the whole `ask!` may take, with its tools and checks.
            timeout: Seconds::seconds,
            /// No request is sent, and no tool is run, once the `ask!` has used this many tokens.
            token_budget: Count::count,
            /// How many replies may call tools. The default is 16.
            tool_rounds: Count::count,
            /// How long one tool call may take. The default is 60 s.
            tool_timeout: Seconds::seconds,
            /// How many bytes of a tool's result the model sees. The default is 65,536.
            tool_result_limit: Count::count,
        }
    };
    ($($(#[$doc:meta])* $name:ident: $kind:ident::$convert:ident,)+) => {$(
        $(#[$doc])*
        #[must_use = "this gives a changed copy"]
        pub fn $name(mut self, $name: impl $crate::options::$kind) -> Self {
            let policy = self.policy_mut();
            policy.$name = $crate::options::$kind::$convert($name).or(policy.$name);
            self
        }
    )+};
}
pub(crate) use policy_setters;

impl Policy {
    /// A policy that changes nothing.
    pub fn new() -> Self {
        Self::default()
    }

    policy_setters!();

    fn policy_mut(&mut self) -> &mut Self {
        self
    }

    /// These numbers, and those of `other` where there are none.
    pub(crate) fn or(&self, other: &Self) -> Self {
        // A lower cap from the call site shortens the contract's delay, and is no conflict with it.
        let capped = |delay: f64| self.max_delay.filter(|cap| *cap < delay).unwrap_or(delay);
        Self {
            tries: self.tries.or(other.tries),
            delay: self.delay.or(other.delay.map(capped)),
            backoff: self.backoff.or(other.backoff),
            jitter: self.jitter.or(other.jitter),
            max_delay: self.max_delay.or(other.max_delay),
            timeout: self.timeout.or(other.timeout),
            token_budget: self.token_budget.or(other.token_budget),
            tool_rounds: self.tool_rounds.or(other.tool_rounds),
            tool_timeout: self.tool_timeout.or(other.tool_timeout),
            tool_result_limit: self.tool_result_limit.or(other.tool_result_limit),
        }
    }
}

fn one_or_two<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Option<(f64, f64)>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a number of seconds, or a [low, high] pair")]
    enum Times {
        One(f64),
        Two(f64, f64),
    }
    Ok(Option::deserialize(input)?.map(|times| match times {
        Times::One(time) => (time, time),
        Times::Two(low, high) => (low, high),
    }))
}
