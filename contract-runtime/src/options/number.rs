//! The kinds of number that options take, so that `2`, `2.0` and a `usize` all work.
//!
//! Each may come in an `Option`, where `None` leaves the option as it was.

use std::time::Duration;

/// A whole number of any integer type, or an `Option` of one. A negative one is a `Config` error.
#[diagnostic::on_unimplemented(message = "this option takes a whole number, not `{Self}`")]
pub trait Count {
    #[doc(hidden)]
    fn count(self) -> Option<i64>;
}

/// A number of any type, or an `Option` of one.
#[diagnostic::on_unimplemented(message = "this option takes a number, not `{Self}`")]
pub trait Number {
    #[doc(hidden)]
    fn number(self) -> Option<f64>;
}

/// A time: a number of seconds, a [`Duration`], or an `Option` of either.
#[diagnostic::on_unimplemented(
    message = "this option takes a number of seconds or a `Duration`, not `{Self}`"
)]
pub trait Seconds {
    #[doc(hidden)]
    fn seconds(self) -> Option<f64>;
}

/// A time, a `(low, high)` pair of times to draw from, or an `Option` of either.
#[diagnostic::on_unimplemented(
    message = "`jitter` takes a number of seconds or a `(low, high)` pair, not `{Self}`"
)]
pub trait Jitter {
    #[doc(hidden)]
    fn range(self) -> Option<(f64, f64)>;
}

macro_rules! integers {
    ($($integer:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl Count for $integer {
            fn count(self) -> Option<i64> {
                Some(self.try_into().unwrap_or(i64::MAX))
            }
        }

        #[diagnostic::do_not_recommend]
        impl Number for $integer {
            #[expect(clippy::cast_precision_loss, reason = "no option needs more than 52 bits")]
            fn number(self) -> Option<f64> {
                Some(self.count()? as f64)
            }
        }
    )*};
}

integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

#[diagnostic::do_not_recommend]
impl Number for f64 {
    fn number(self) -> Option<f64> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl Number for f32 {
    fn number(self) -> Option<f64> {
        Some(self.into())
    }
}

#[diagnostic::do_not_recommend]
impl<N: Number> Seconds for N {
    fn seconds(self) -> Option<f64> {
        self.number()
    }
}

#[diagnostic::do_not_recommend]
impl Seconds for Duration {
    fn seconds(self) -> Option<f64> {
        Some(self.as_secs_f64())
    }
}

#[diagnostic::do_not_recommend]
impl<S: Seconds> Jitter for S {
    fn range(self) -> Option<(f64, f64)> {
        let seconds = self.seconds()?;
        Some((seconds, seconds))
    }
}

#[diagnostic::do_not_recommend]
impl<L: Seconds, H: Seconds> Jitter for (L, H) {
    fn range(self) -> Option<(f64, f64)> {
        self.0.seconds().zip(self.1.seconds())
    }
}

#[diagnostic::do_not_recommend]
impl<C: Count> Count for Option<C> {
    fn count(self) -> Option<i64> {
        self?.count()
    }
}

#[diagnostic::do_not_recommend]
impl<N: Number> Number for Option<N> {
    fn number(self) -> Option<f64> {
        self?.number()
    }
}

#[diagnostic::do_not_recommend]
impl Seconds for Option<Duration> {
    fn seconds(self) -> Option<f64> {
        self?.seconds()
    }
}

#[diagnostic::do_not_recommend]
impl<L: Seconds, H: Seconds> Jitter for Option<(L, H)> {
    fn range(self) -> Option<(f64, f64)> {
        self?.range()
    }
}
