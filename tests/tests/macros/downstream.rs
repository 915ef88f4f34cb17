//! Contracts from a crate on edition 2021 that has renamed the runtime.

use contract_downstream::common::{Qa, count, total};
use contract_runtime::CallExt;
use contract_runtime::testing::{Script, tool_call};

#[tokio::test]
async fn they_run_as_any_other() {
    let script = Script::new([tool_call("letters", r#"{"word":"ab"}"#)]).then("2").then("2");
    assert_eq!(count("ab").using(&script).await.unwrap(), 2);
    assert_eq!(total("ab".into(), 3.into()).using(&script).await.unwrap(), 5);

    let script = Script::new([r#"{"question":"Is it?"}"#, "true"]);
    assert_eq!(Qa(6).forward("Is it so?".into()).using(script).await.unwrap(), Some(true));
}
