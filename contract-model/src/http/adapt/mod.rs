//! When a server refuses a part of a request that can be done without, sends it again without.
//!
//! `refusal` finds the part that an error blames, `spoiled` finds a reply that the schema has
//! ruined, and `memory` spares later requests a refusal that keeps coming.

mod memory;
mod refusal;
mod spoiled;
#[cfg(all(test, feature = "openai"))]
mod tests;

use std::mem::discriminant;

use bytes::Bytes;
pub(super) use memory::Memory;

use super::endpoint::Endpoint;
use super::redact;
use crate::wire::Outgoing;
use crate::{Adaptation, Deltas, ErrorKind, ModelError, Provider, Reply, Request, TARGET, Usage};

/// The most adaptations that are tried for one request.
const MAX_ADAPTATIONS: usize = 10;

pub(super) async fn complete(
    endpoint: &Endpoint,
    request: &Request,
    deltas: Option<&Deltas>,
) -> Result<Reply, ModelError> {
    let (memory, extra) = (&endpoint.memory, &endpoint.options.extra_body);
    let unadapted = endpoint.outgoing(request, &[], deltas.is_some())?;
    let mut adaptations = memory.recall(&unadapted, extra);
    let recalled = adaptations.clone();
    let mut wasted = Usage::default();
    // The body whose 500 was found to last.
    let mut failing_body: Option<Bytes> = None;
    // Why the request moved to the other API, which a failure there would hide.
    let mut reason_to_move: Option<ModelError> = None;
    let safe = |error| redact::show_what_is_safe(error, request, extra);
    let mut tries = 0;
    let error = loop {
        let outgoing = endpoint.outgoing(request, &adaptations, deltas.is_some())?;
        let next = match endpoint.exchange(&outgoing, deltas).await {
            Ok(answer) if spoiled::by_schema(&answer, &outgoing) => {
                wasted += answer.reply.usage;
                Adaptation::NoSchema
            }
            Ok(answer) => {
                memory.succeeded(&unadapted, extra, &recalled, &adaptations);
                memory.forget_failures(failing_body.as_ref().unwrap_or(&answer.sent));
                let usage = answer.reply.usage + wasted;
                return Ok(Reply { usage, adaptations, ..answer.reply });
            }
            Err(error) if tries >= MAX_ADAPTATIONS => break error,
            Err(error) => {
                let Some(cure) = cure(endpoint, &outgoing, &error) else { break error };
                // Some servers answer 500 when a schema or a chat template fails, but most 500s pass.
                if error.kind() == ErrorKind::Transport && failing_body.is_none() {
                    let body = endpoint.body(&outgoing)?;
                    if !memory.is_lasting_failure(&body) {
                        break error;
                    }
                    failing_body = Some(body);
                }
                if matches!(cure, Adaptation::ResponsesApi | Adaptation::ChatCompletionsApi) {
                    reason_to_move = Some(error);
                }
                cure
            }
        };
        let model = endpoint.name();
        tracing::warn!(target: TARGET, model, adaptation = %next, "adapting the request");
        if let Some(deltas) = deltas {
            deltas.restart();
        }
        adaptations = with(&adaptations, next);
        tries += 1;
    };
    Err(match reason_to_move {
        Some(reason) => {
            safe(error).noting(format!("before that, in the other API: {}", safe(reason)))
        }
        None => safe(error),
    })
}

/// The first adaptation that `error` calls for, and that makes a difference to what is sent.
fn cure(endpoint: &Endpoint, outgoing: &Outgoing<'_>, error: &ModelError) -> Option<Adaptation> {
    let candidates = refusal::candidates(error, outgoing, &endpoint.options.extra_body);
    if candidates.is_empty() {
        return None;
    }
    let sent = |it: &Outgoing<'_>| Some((it.streams(), endpoint.body(it).ok()?));
    let before = sent(outgoing);
    candidates.into_iter().find(|candidate| {
        let adaptations = with(outgoing.adaptations, candidate.clone());
        let adapted = endpoint.outgoing(outgoing.request, &adaptations, outgoing.is_listened_to);
        let after = adapted.ok().and_then(|adapted| sent(&adapted));
        after.is_some() && after != before
    })
}

/// `adaptations` and `next`, without those that it replaces.
fn with(adaptations: &[Adaptation], next: Adaptation) -> Vec<Adaptation> {
    use Adaptation::{NearestEffort, NoEffort, ThinkingBudget, Without};
    let is_replaced = |earlier: &Adaptation| match (earlier, &next) {
        (Without(earlier), Without(next)) => earlier == next,
        // A budget can express every effort, so it starts again from the one that was asked for.
        (NearestEffort(_), ThinkingBudget | NoEffort) | (ThinkingBudget, NoEffort) => true,
        _ => discriminant(earlier) == discriminant(&next),
    };
    let mut all: Vec<_> = adaptations.iter().filter(|it| !is_replaced(it)).cloned().collect();
    all.push(next);
    all
}
