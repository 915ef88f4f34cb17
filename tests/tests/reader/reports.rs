//! What the loop does with the reader's repairs and violations.

use std::collections::BTreeMap;

use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, RepairKind};

#[tokio::test]
async fn each_repair_is_in_the_report() {
    let call = Contract::<Vec<u8>>::new("Count.").ask().using(Script::new(["Here:\n[1, '2']"]));
    let (result, report) = call.with_report().await;
    assert_eq!(result.unwrap(), [1, 2]);
    let repairs = report.attempts[0].repairs.iter().map(|it| (it.kind(), it.pointer()));
    let expected =
        [(RepairKind::Surroundings, ""), (RepairKind::QuoteStyle, ""), (RepairKind::Number, "/1")];
    assert_eq!(repairs.collect::<Vec<_>>(), expected);
}

#[tokio::test]
async fn the_model_is_told_the_key_that_the_error_masks() {
    let script = Script::new([r#"{"maria@example.com": "x"}"#; 2]);
    let contract = Contract::<BTreeMap<String, u8>>::new("Count.").model(script.clone()).tries(1);
    let error = contract.ask().await.unwrap_err();
    assert!(!format!("{error} {error:?}").contains("maria"), "{error:?}");
    let remedy = format!("{:?}", script.requests()[1].turns);
    assert!(remedy.contains("- /maria@example.com: expected integer"), "{remedy}");
}
