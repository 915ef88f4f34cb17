//! Safetensors files, whole or in shards.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::Read;
use std::path::Path;

use candle_core::safetensors::{Load, SliceSafetensors};
use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use serde::Deserialize;
use serde_json::Value;

use super::{WEIGHTS, WEIGHTS_INDEX, is_plain_name, read_json};
use crate::error::{AtPath, BoxError, LoadError};

#[derive(Deserialize)]
struct Index {
    weight_map: HashMap<String, String>,
}

/// The names of the files that hold the weights.
pub(crate) fn shards(folder: &Path) -> Result<BTreeSet<String>, LoadError> {
    let path = folder.join(WEIGHTS_INDEX);
    if !path.exists() {
        return Ok([WEIGHTS.to_owned()].into());
    }
    let names: BTreeSet<_> = read_json::<Index>(&path)?.weight_map.into_values().collect();
    match names.iter().find(|name| !is_plain_name(name) || !name.ends_with(".safetensors")) {
        Some(name) => Err(format!("{name:?} is not a safetensors file beside it")).at(&path),
        None => Ok(names),
    }
}

/// Every tensor, as `f32`, which is what candle multiplies fastest on a CPU.
pub(crate) fn load(folder: &Path) -> Result<VarBuilder<'static>, LoadError> {
    let mut tensors = HashMap::new();
    for shard in shards(folder)? {
        let path = folder.join(shard);
        let bytes = std::fs::read(&path).at(&path)?;
        for (name, view) in SliceSafetensors::new(&bytes).at(&path)?.tensors() {
            let tensor = view.load(&Device::Cpu).and_then(|tensor| tensor.to_dtype(DType::F32));
            tensors.insert(name, tensor.at(&path)?);
        }
    }
    Ok(VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu))
}

/// Checks that a file is as long as its header says, without reading the tensors.
pub(crate) fn check_whole(path: &Path) -> Result<(), BoxError> {
    /// The format's own limit on a header.
    const MAX_HEADER: u64 = 100_000_000;

    let mut file = File::open(path)?;
    let length = file.metadata()?.len();
    let mut prefix = [0; 8];
    file.read_exact(&mut prefix)?;
    let header_length = u64::from_le_bytes(prefix).min(MAX_HEADER);
    let mut header = Vec::new();
    file.take(header_length).read_to_end(&mut header)?;
    let header: HashMap<String, Value> = serde_json::from_slice(&header)?;
    let data_length = header.values().filter_map(|tensor| tensor["data_offsets"][1].as_u64()).max();
    let expected = data_length.unwrap_or(0).saturating_add(header_length + 8);
    if length == expected {
        Ok(())
    } else {
        Err(format!("it has {length} bytes, and its header says {expected}").into())
    }
}
