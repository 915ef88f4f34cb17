//! What the examples share.

use contract_local::LocalModel;
use contract_runtime::Model;

/// The model that `CONTRACT_MODEL` names, else a tiny one that runs in this process, with no key.
pub async fn model() -> anyhow::Result<Model> {
    Ok(match std::env::var("CONTRACT_MODEL") {
        Ok(name) if !name.trim().is_empty() => name.parse()?,
        _ => Model::new(LocalModel::from_hub("HuggingFaceTB/SmolLM2-135M-Instruct").await?),
    })
}

#[cfg(doctest)]
#[doc = include_str!("../../docs/local-model.md")]
mod manual {}
