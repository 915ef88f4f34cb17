//! Anthropic's Messages.

mod reply;
mod request;

use super::{Assembly, Call, Format, json};
use crate::model::{ModelError, Reply};

/// The API requires a limit. This one leaves room for thinking, and twice it is still within what
/// every model from Claude 4 on can give.
const DEFAULT_LIMIT: u32 = 16_000;

pub(in crate::model) struct Anthropic;

impl Format for Anthropic {
    fn write(&self, call: &Call<'_>) -> Result<Vec<u8>, ModelError> {
        json::write(call, &request::Body::of(call))
    }

    fn read(&self, call: &Call<'_>, body: &[u8]) -> Result<Reply, ModelError> {
        reply::read(call, body)
    }

    fn assemble(&self) -> Box<dyn Assembly> {
        Box::<reply::Draft>::default()
    }
}
