//! Reads a streamed response, and passes the answer's text on as it comes.

use std::time::Duration;

use reqwest::Response;
use tokio::time::{Instant, timeout};

use super::response::{Incoming, check_size, network};
use super::sse::Events;
use crate::wire::{Outgoing, Progress};
use crate::{Deltas, ErrorKind, ModelError, Reply, Stop};

/// So much whitespace in a row, under a schema, is a model that will write nothing else.
const ENDLESS_WHITESPACE: usize = 2048;

/// Reads to the stream's terminal marker.
pub(super) async fn read(
    response: &mut Response,
    incoming: &mut Incoming,
    outgoing: &Outgoing<'_>,
    deltas: Option<&Deltas>,
    idle_timeout: Duration,
) -> Result<(), ModelError> {
    let quiet = || quiet(idle_timeout);
    let is_constrained = outgoing.schema().is_some();
    let (mut events, mut text, mut whitespace) = (Events::default(), String::new(), String::new());
    let mut grew_at = Instant::now();
    loop {
        let patience = idle_timeout.checked_sub(grew_at.elapsed()).ok_or_else(quiet)?;
        let chunk = timeout(patience, response.chunk()).await.map_err(|_| quiet())?;
        let chunk = chunk.map_err(network)?;
        // Some servers leave out the blank line after their last event.
        let mut input = chunk.as_deref().unwrap_or(b"\n\n");
        let mut has_grown = false;
        while let Some(data) = events.next(&mut input) {
            let Progress::Grew(bytes) = incoming.add_event(data, &mut text)? else { return Ok(()) };
            has_grown |= bytes > 0;
            if text.is_empty() {
                continue;
            }
            if let Some(deltas) = deltas {
                deltas.send(&text).await;
            }
            if is_constrained && track_whitespace(&mut whitespace, &text) > ENDLESS_WHITESPACE {
                incoming.settle(
                    Reply::from(whitespace).with_stop(Stop::CutOff { default_limit: None }),
                );
                return Ok(());
            }
            text.clear();
        }
        check_size(events.pending())?;
        match chunk {
            None if incoming.may_end() => return Ok(()),
            None => return Err(ModelError::transport("the stream ended before the reply did")),
            // Read now, so that the time that a slow consumer took is not held against the server.
            Some(_) if has_grown => grew_at = Instant::now(),
            Some(_) => {}
        }
    }
}

/// Keeps in `run` the whitespace that the text so far ends in, and gives its length.
fn track_whitespace(run: &mut String, more: &str) -> usize {
    let (words, blank) = more.split_at(more.trim_end().len());
    if !words.is_empty() {
        run.clear();
    }
    run.push_str(blank);
    run.len()
}

pub(super) fn quiet(time: Duration) -> ModelError {
    ModelError::new(ErrorKind::Timeout, format!("the stream was quiet for {time:?}"))
}
