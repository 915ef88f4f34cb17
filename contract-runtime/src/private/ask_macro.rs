//! The `ask!` that rustdoc shows. Inside a contract, the attribute expands each `ask!` itself.

/// Asks the model, in the body of a [`#[contract]`](crate::contract). It needs no import there.
///
/// It is a future of [`Result<T>`](crate::Result), for the `T` that the function declares. The
/// whole loop of answers, checks and remedies runs inside it, so the body itself runs once.
///
/// | Form | The user turn |
/// |---|---|
/// | `ask!()` | The arguments, each in a delimiter that its text cannot close, or what `act` gave |
/// | `ask!("…", args)` | That text, as [`format!`] makes it |
/// | `ask!(prompt)` | A [`Prompt`](crate::Prompt), with earlier turns and media, or a string |
///
/// The instruction is sent with all three, and only `ask!()` requires one.
///
/// Options after a `;` see the body's variables. They override the attribute's, except that `post`
/// adds to it. Each `ask!` has its own `tries`, `timeout` and `token_budget`.
///
/// ```
/// use contract_runtime::{CallExt, contract, testing::Script};
///
/// /// Give the total of the invoice, in cents.
/// #[contract(post = |cents| *cents > 0)]
/// async fn total(id: u64) -> anyhow::Result<u64> {
///     let page = fetch(id).await?;
///     Ok(ask!("{page}"; tries = 2, post = |cents| page.contains(&cents.to_string())).await?)
/// }
/// # async fn fetch(id: u64) -> std::io::Result<String> { Ok(format!("Invoice {id}: 1250 cents")) }
///
/// # #[tokio::main(flavor = "current_thread")] async fn main() -> anyhow::Result<()> {
/// assert_eq!(total(7).using(Script::new(["1520", "1250"])).await?, 1250);
/// # Ok(()) }
/// ```
#[macro_export]
macro_rules! ask {
    ($($input:tt)*) => {
        ::core::compile_error!(
            "`ask!` works only in the body of a contract: put `#[contract]` on this function"
        )
    };
}
