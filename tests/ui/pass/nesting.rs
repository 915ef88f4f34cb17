//! A contract leaves most of the compiler's recursion limit to the code around it.

use contract_runtime::{BoxFuture, Result, contract};

/// Count.
#[contract(post = |n| *n > 0)]
async fn count(text: &str) -> Result<u8>;

/// Defines functions of which each calls the one before it.
macro_rules! nest {
    ($through:ident: $last:ident) => {};
    ($through:ident: $inner:ident $outer:ident $($rest:ident)*) => {
        nest!(@$through $inner $outer);
        nest!($through: $outer $($rest)*);
    };
    (@functions $inner:ident $outer:ident) => {
        async fn $outer(text: &str) -> Result<u8> {
            $inner(text).await
        }
    };
    (@bodies $inner:ident $outer:ident) => {
        /// Count.
        #[contract]
        async fn $outer(text: &str) -> Result<u8> {
            Ok($inner(text).await? + ask!().await?)
        }
    };
    (@checks $inner:ident $outer:ident) => {
        /// Count.
        #[contract(post = async |_| $inner(text).await.is_ok())]
        async fn $outer(text: &str) -> Result<u8>;
    };
}

nest!(functions: count f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 f13 f14 f15);
nest!(functions: f15 f16 f17 f18 f19 f20 f21 f22 f23 f24 f25);
nest!(bodies: count b1 b2 b3 b4 b5 b6 b7 b8 b9 b10 b11 b12 b13 b14 b15);
nest!(checks: count c1 c2 c3 c4 c5 c6 c7);

/// Each is proved `Send`, and laid out.
pub fn deepest(text: &str) -> [BoxFuture<'_, Result<u8>>; 3] {
    [Box::pin(f25(text)), Box::pin(b15(text)), Box::pin(c7(text))]
}
