//! The kinds of value that options take, so that `2`, `2.0` and a `usize` all work.
//!
//! Each may come in an `Option`, where `None` leaves the option as it was.

use std::sync::Arc;
use std::time::Duration;

use serde::de::value::{Error as DeError, StrDeserializer};
use serde::{Deserialize, Deserializer};

use crate::Seal;
use crate::model::Effort;

/// A whole number of any integer type, or an `Option` of one. A negative one is a `Config` error.
#[diagnostic::on_unimplemented(message = "this option takes a whole number, not `{Self}`")]
pub trait Count {
    #[doc(hidden)]
    fn count(self, _: Seal) -> Option<i64>;
}

/// A number of any type, or an `Option` of one.
#[diagnostic::on_unimplemented(message = "this option takes a number, not `{Self}`")]
pub trait Number {
    #[doc(hidden)]
    fn number(self, _: Seal) -> Option<f64>;
}

/// A time: a number of seconds, a [`Duration`], or an `Option` of either.
#[diagnostic::on_unimplemented(
    message = "this option takes a number of seconds or a `Duration`, not `{Self}`"
)]
pub trait Seconds {
    #[doc(hidden)]
    fn seconds(self, _: Seal) -> Option<f64>;
}

/// A time, a `(low, high)` pair of times to draw from, or an `Option` of either.
#[diagnostic::on_unimplemented(
    message = "`jitter` takes a number of seconds or a `(low, high)` pair, not `{Self}`"
)]
pub trait Jitter {
    #[doc(hidden)]
    fn range(self, _: Seal) -> Option<JitterRange>;
}

/// An [`Effort`], its name, such as `"low"`, or an `Option` of either. An unknown name is a `Config`
/// error.
#[diagnostic::on_unimplemented(
    message = "`effort` takes an `Effort` or its name, such as \"low\", not `{Self}`"
)]
pub trait IntoEffort {
    #[doc(hidden)]
    fn effort(&self, _: Seal) -> Option<EffortName>;
}

// Generated code reads each value through one of these. A wrong type is then blamed on a plain
// function, and not on the macro that writes the setters.

/// A whole number.
pub fn count(count: impl Count) -> Option<i64> {
    count.count(Seal)
}

/// Any number.
pub fn number(number: impl Number) -> Option<f64> {
    number.number(Seal)
}

/// A time.
pub fn seconds(time: impl Seconds) -> Option<f64> {
    time.seconds(Seal)
}

/// The `jitter` option.
pub fn jitter(jitter: impl Jitter) -> Option<JitterRange> {
    jitter.range(Seal)
}

/// The `effort` option.
pub fn effort(effort: impl IntoEffort) -> Option<EffortName> {
    effort.effort(Seal)
}

#[expect(
    clippy::unnecessary_wraps,
    reason = "every row of the policy's table reads to an `Option`"
)]
pub(super) fn prompt(text: impl Into<String>) -> Option<Arc<str>> {
    Some(text.into().into())
}

/// The seconds that are added to a pause: a draw between these two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct JitterRange {
    pub(super) low: f64,
    pub(super) high: f64,
}

impl<'de> Deserialize<'de> for JitterRange {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "a number of seconds, or a [low, high] pair")]
        enum Times {
            One(f64),
            Two(f64, f64),
        }
        Ok(match Times::deserialize(input)? {
            Times::One(time) => Self { low: time, high: time },
            Times::Two(low, high) => Self { low, high },
        })
    }
}

/// An effort as it was given: a level, or why its name is none.
#[derive(Clone, Debug, PartialEq)]
pub struct EffortName(Result<Effort, String>);

impl EffortName {
    pub(super) fn check(self) -> Result<Effort, String> {
        self.0
    }
}

impl<'de> Deserialize<'de> for EffortName {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Effort::deserialize(input).map(|effort| Self(Ok(effort)))
    }
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Count for $integer {
            fn count(self, _: Seal) -> Option<i64> {
                Some(self.try_into().unwrap_or(i64::MAX))
            }
        }

        #[diagnostic::do_not_recommend]
        impl Number for $integer {
            #[expect(clippy::cast_precision_loss, reason = "no option needs more than 52 bits")]
            fn number(self, _: Seal) -> Option<f64> {
                Some(self.count(Seal)? as f64)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[diagnostic::do_not_recommend]
impl Number for f64 {
    fn number(self, _: Seal) -> Option<f64> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl Number for f32 {
    fn number(self, _: Seal) -> Option<f64> {
        Some(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<N: Number> Seconds for N {
    fn seconds(self, _: Seal) -> Option<f64> {
        self.number(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl Seconds for Duration {
    fn seconds(self, _: Seal) -> Option<f64> {
        Some(self.as_secs_f64())
    }
}

#[diagnostic::do_not_recommend]
impl<S: Seconds> Jitter for S {
    fn range(self, _: Seal) -> Option<JitterRange> {
        let seconds = self.seconds(Seal)?;
        Some(JitterRange { low: seconds, high: seconds })
    }
}

#[diagnostic::do_not_recommend]
impl<L: Seconds, H: Seconds> Jitter for (L, H) {
    fn range(self, _: Seal) -> Option<JitterRange> {
        Some(JitterRange { low: self.0.seconds(Seal)?, high: self.1.seconds(Seal)? })
    }
}

#[diagnostic::do_not_recommend]
impl<C: Count> Count for Option<C> {
    fn count(self, _: Seal) -> Option<i64> {
        self?.count(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl<N: Number> Number for Option<N> {
    fn number(self, _: Seal) -> Option<f64> {
        self?.number(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl Seconds for Option<Duration> {
    fn seconds(self, _: Seal) -> Option<f64> {
        self?.seconds(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl<L: Seconds, H: Seconds> Jitter for Option<(L, H)> {
    fn range(self, _: Seal) -> Option<JitterRange> {
        self?.range(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl Jitter for Option<JitterRange> {
    fn range(self, _: Seal) -> Option<JitterRange> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl IntoEffort for Effort {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        Some(EffortName(Ok(*self)))
    }
}

#[diagnostic::do_not_recommend]
impl IntoEffort for str {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        let level = Effort::deserialize(StrDeserializer::<DeError>::new(self));
        Some(EffortName(level.map_err(|error| format!("`effort`: {error}"))))
    }
}

#[diagnostic::do_not_recommend]
impl IntoEffort for String {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        self.as_str().effort(Seal)
    }
}

#[diagnostic::do_not_recommend]
impl IntoEffort for EffortName {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        Some(self.clone())
    }
}

#[diagnostic::do_not_recommend]
impl<E: IntoEffort + ?Sized> IntoEffort for &E {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        E::effort(self, Seal)
    }
}

#[diagnostic::do_not_recommend]
impl<E: IntoEffort> IntoEffort for Option<E> {
    fn effort(&self, _: Seal) -> Option<EffortName> {
        self.as_ref()?.effort(Seal)
    }
}
