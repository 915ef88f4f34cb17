//! What `verbose` shows on stderr.

use std::fmt::Write;

use super::dialogue::NextRequest;
use crate::model::{Reply, Request, Stop};
use crate::prompt::{Part, Role, ToolResult};
use crate::remedy::listing;
use crate::{Repair, Violations};

/// One write, so that concurrent calls do not mix their lines.
pub(super) fn show(contract: &str, attempt: usize, text: &str) {
    let mut block = format!("[{contract} #{}] ", attempt.wrapping_add(1));
    for c in text.chars() {
        match c {
            // Indented and escaped, a reply can neither pose as one of these lines nor drive a terminal.
            '\n' => block.push_str("\n  "),
            c if c.is_control() && c != '\t' => block.extend(c.escape_default()),
            c => block.push(c),
        }
    }
    eprintln!("{block}");
}

/// A follow-up shows only what it adds to `base`.
pub(super) fn request(next: &NextRequest, is_follow_up: bool, base: &Request) -> String {
    let mut text = format!("request ({:?})", next.purpose);
    let known = if is_follow_up { base.turns.len() } else { 0 };
    if is_follow_up {
        text.push_str("\n(the turns so far)");
    } else if !next.request.system.is_empty() {
        quote(&mut text, "system", &next.request.system);
    }
    for turn in next.request.turns.iter().skip(known) {
        let speaker = if turn.role() == Role::User { "user" } else { "assistant" };
        parts(&mut text, speaker, turn.parts());
    }
    text
}

pub(super) fn reply(reply: &Reply) -> String {
    let stop = match reply.stop {
        Stop::Done => "",
        Stop::CutOff { .. } => ", cut off",
        Stop::Refused(_) => ", refused",
        _ => ", unusable",
    };
    let mut text =
        format!("reply ({} tokens in, {} out{stop})", reply.usage.input, reply.usage.output);
    for adaptation in &reply.adaptations {
        let _ = write!(text, "\nadapted: {adaptation}");
    }
    parts(&mut text, "assistant", &reply.parts);
    text
}

pub(super) fn results(results: &[ToolResult]) -> String {
    let mut text = String::from("tool results");
    for result in results {
        quote(&mut text, &result.name, &result.content);
    }
    text
}

pub(super) fn repairs(repairs: &[Repair]) -> String {
    repairs.iter().fold("repaired".into(), |text, repair| text + &format!("\n- {repair}"))
}

pub(super) fn violations(violations: &Violations) -> String {
    format!("rejected{}", listing::list(violations, listing::found))
}

fn parts(text: &mut String, speaker: &str, parts: &[Part]) {
    for part in parts {
        match part {
            Part::Text(said) => quote(text, speaker, said),
            Part::Media(media) => quote(text, speaker, &format!("({})", media.media_type())),
            Part::ToolCall(call) => quote(text, &format!("call of {}", call.name), &call.arguments),
            Part::ToolResult(result) => quote(text, &result.name, &result.content),
            _ => {}
        }
    }
}

fn quote(text: &mut String, speaker: &str, said: &str) {
    let _ = write!(text, "\n{speaker}:\n  {}", said.replace('\n', "\n  "));
}
