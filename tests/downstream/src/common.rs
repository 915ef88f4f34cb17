//! The usual kinds of contract.

use std::sync::Mutex;

use llm::{contract, tool, Result};

/// Count the letters of a word.
#[tool(idempotent, crate = llm)]
pub async fn letters(word: &str, at_most: Option<usize>) -> Result<usize> {
    Ok(std::future::ready(word.len().min(at_most.unwrap_or(usize::MAX))).await)
}

/// Count the letters.
#[contract(crate = ::llm, tools = [letters], examples = [("a", 1)], post = |n| *n <= text.len())]
pub async fn count(text: &str) -> Result<usize>;

/// Count the letters, and add those so far.
///
/// # Panics
///
/// If the lock is poisoned.
#[contract(crate = llm, skip(so_far))]
pub async fn total(text: String, so_far: Mutex<usize>) -> Result<usize> {
    let count = ask!().await?;
    // On edition 2021, the guard outlives the body's variables, but not the arguments.
    Ok(count + *so_far.lock().unwrap())
}

/// Answers questions.
pub struct Qa(pub usize);

#[contract(crate = llm, pre_remedy, graceful)]
impl Qa {
    fn pre(&self, question: &str) -> bool {
        question.len() <= self.0
    }

    /// Answer the question.
    pub async fn forward(&self, question: String) -> Result<Option<bool>>;

    /// Rate the answer.
    #[contract(graceful = false)]
    pub async fn rate(&self, answer: bool, _id: u8) -> Result<u8>;
}

/// Has each hook in its usual form, though none needs `self`, `async` or an error.
pub struct Usual;

#[contract(crate = llm)]
impl Usual {
    fn prompt(&self) -> String {
        "Count.".into()
    }

    async fn act(&self, text: &str) -> Result<usize> {
        Ok(text.len())
    }

    fn post(&self, count: &usize, sent: &usize) -> Result<(), String> {
        debug_assert!(count <= sent);
        Ok(())
    }

    /// Counts the letters.
    pub async fn forward(&self, text: &str) -> Result<usize>;
}
