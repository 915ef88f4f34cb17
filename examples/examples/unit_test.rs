//! Unit tests of a contract, with scripted replies in place of a model.
//!
//! `cargo test --example unit_test`

use contract_runtime::{CallExt, Result, contract};

/// Give the year in which the event in the text took place.
#[contract(post = |year| text.contains(&year.to_string()), tries = 1)]
async fn year(text: &str) -> Result<u16>;

const TEXT: &str = "The bridge was opened in 1894.";

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    println!("{}", year(TEXT).using(contract_examples::model().await?).await?);
    Ok(())
}

#[cfg(test)]
mod tests {
    use contract_runtime::ErrorKind;
    use contract_runtime::testing::Script;

    use super::*;

    #[tokio::test]
    async fn an_invented_year_gets_a_remedy() {
        let script = Script::new(["1900", "1894"]);
        assert_eq!(year(TEXT).using(&script).await.unwrap(), 1894);

        let requests = script.requests();
        assert!(requests[0].turns[0].text().contains(TEXT));
        assert!(requests[1].turns[2].text().contains("text.contains"));
    }

    #[tokio::test]
    async fn an_invented_year_is_never_returned() {
        let error = year(TEXT).using(Script::new(["1900", "1901"])).await.unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Exhausted);
    }
}
