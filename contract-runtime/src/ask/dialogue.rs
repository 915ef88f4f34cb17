//! Every decision of the loop. It does no I/O and reads no clock.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde::de::IgnoredAny;

use super::opening::Opening;
use super::text_call;
use crate::model::{Reply, Request, Stop};
use crate::options::Limits;
use crate::prompt::{Part, Role, ToolCall, ToolResult, Turn};
use crate::reader::Reader;
use crate::remedy::{Merged, Patched, Remedies, Remedy, listing, user};
use crate::report::{Failure, Purpose};
use crate::{ErrorKind, Violation, Violations, excerpt};

const BE_BRIEF: &str = "Your reply was cut off by the token limit. Reply again with all that was \
                        asked for, but with no explanation and no extra whitespace.";

/// More calls than this in one reply are a model that has run away, and none of them is run.
const MAX_CALLS: usize = 128;

/// The request to send next.
#[derive(Clone)]
pub(super) struct NextRequest {
    pub(super) request: Arc<Request>,
    pub(super) purpose: Purpose,
    pub(super) pause: Duration,
    /// The purpose, or that of the request whose reply was cut off.
    goal: Purpose,
}

/// What a reply calls for.
pub(super) enum Action {
    /// Read its text as the answer.
    Read,
    /// Read this, the last answer with the reply merged in.
    ReadPatched(Patched),
    /// Run these, and hand in their results.
    Call(Vec<ToolCall>),
    /// It was cut off.
    CutOff { default_limit: Option<u32> },
    /// It is no answer and no patch.
    Unusable(Violations),
    /// It tried to call a tool, and nothing could be run.
    BadCall(Violations),
}

pub(super) struct Dialogue {
    /// The first request, and the tool turns since. Every later request starts with its turns.
    base: Arc<Request>,
    /// How many of its first turns are examples.
    example_turns: usize,
    /// The places, among its turns, of what the loop itself said ahead of a round of tool calls.
    own_turns: Vec<usize>,
    reader: Reader,
    next: NextRequest,
    limits: Limits,
    remedies: Remedies,
    /// What was wrong with the latest rejected answer.
    violations: Violations,
    /// Requests after the first answer, counted against `tries`.
    tries: usize,
    /// The same, never reset, so that no seed comes twice.
    follow_ups: u64,
    was_cut_off: bool,
    tool_rounds: usize,
    tokens: u64,
}

impl Dialogue {
    pub(super) fn new(opening: Opening, limits: Limits, accumulate_errors: bool) -> Self {
        let base = Arc::new(opening.request);
        let reader = base.shape.clone().map_or_else(Reader::plain_text, Reader::new);
        Self {
            reader: reader.with_input(base.clone()),
            next: NextRequest::answer(base.clone()),
            remedies: Remedies::new(base.shape.clone(), accumulate_errors),
            base,
            example_turns: opening.example_turns,
            own_turns: Vec::new(),
            limits,
            violations: Violations::new(),
            tries: 0,
            follow_ups: 0,
            was_cut_off: false,
            tool_rounds: 0,
            tokens: 0,
        }
    }

    pub(super) fn base(&self) -> &Request {
        &self.base
    }

    /// The input's turns and the tool turns, without examples or what the loop itself said.
    pub(super) fn history(&self) -> Vec<Turn> {
        let turns = self.base.turns.iter().enumerate().skip(self.example_turns);
        let theirs = turns.filter(|(place, _)| !self.own_turns.contains(place));
        theirs.map(|(_, turn)| turn.clone()).collect()
    }

    pub(super) fn reader(&self) -> &Reader {
        &self.reader
    }

    pub(super) fn limits(&self) -> &Limits {
        &self.limits
    }

    pub(super) fn next(&self) -> &NextRequest {
        &self.next
    }

    /// A failure that says what was last wrong.
    pub(super) fn failure(&self, kind: ErrorKind, reason: String) -> Failure {
        Failure::new(kind, reason).with(self.violations.clone())
    }

    pub(super) fn tokens_left(&self) -> Option<u64> {
        Some(self.limits.token_budget?.saturating_sub(self.tokens))
    }

    pub(super) fn spend(&mut self, tokens: u64) {
        self.tokens = self.tokens.saturating_add(tokens);
    }

    pub(super) fn check_budget(&self) -> Result<(), Failure> {
        match self.limits.token_budget {
            Some(budget) if self.tokens >= budget => Err(self.failure(
                ErrorKind::Budget,
                format!("{} tokens are used, and `token_budget` is {budget}", self.tokens),
            )),
            _ => Ok(()),
        }
    }

    /// The stop reason comes first: nothing in a cut-off or refused reply is read or run.
    pub(super) fn on_reply(&mut self, reply: &Reply) -> Result<Action, Failure> {
        if self.limits.token_budget.is_some() {
            self.spend(tokens(&self.next.request, reply));
        }
        match &reply.stop {
            Stop::Done => self.on_finished(reply),
            Stop::CutOff { default_limit } => Ok(Action::CutOff { default_limit: *default_limit }),
            Stop::BadToolCall(complaint) => {
                let fault = Violation::new("a tool call must be well formed, and fit its tool");
                Ok(self.bad_call(fault.with_found(complaint)))
            }
            Stop::Refused(words) => {
                let reason =
                    "the model or a content filter declined; `Error::detail` has its words";
                Err(Failure::new(ErrorKind::Refused, reason).with_detail(words))
            }
            other => {
                let stop = excerpt(&format!("{other:?}"), 80);
                let reason =
                    format!("the provider did not say that the reply was finished: {stop}");
                Err(Failure::new(ErrorKind::Truncated, reason))
            }
        }
    }

    fn on_finished(&mut self, reply: &Reply) -> Result<Action, Failure> {
        let text = reply.text();
        let calls = reply.tool_calls().count();
        if calls > MAX_CALLS {
            return Ok(self.bad_call(format!("a reply may call at most {MAX_CALLS} tools").into()));
        }
        if calls > 0 {
            if self.may_call() {
                return self.start_round(reply).map(Action::Call);
            }
            // Anything but bare JSON beside a call is a preamble, which could pass for an answer.
            if self.base.shape.is_none() || serde_json::from_str::<IgnoredAny>(&text).is_err() {
                return Ok(no_calls_now());
            }
        }
        if self.writes_a_call(&text) {
            let rule =
                "a tool must be called through tool calling, not by writing the call as text";
            return Ok(self.bad_call(rule.into()));
        }
        Ok(match self.remedies.merge(&self.reader, &text) {
            Merged::Whole => Action::Read,
            Merged::Patched(answer) => Action::ReadPatched(answer),
            Merged::Broken(faults) => Action::Unusable(faults),
        })
    }

    /// Reasoning may muse on a call. But where there is no answer beside it, it may be the call.
    fn writes_a_call(&self, reply: &str) -> bool {
        if self.base.tools.is_empty() {
            return false;
        }
        match self.reader.read_text(reply) {
            Ok(answer) => text_call::holds_call(&self.base, &answer.value),
            Err(_) => text_call::holds_call(&self.base, reply),
        }
    }

    fn may_call(&self) -> bool {
        !self.next.request.forbid_calls && !self.next.request.tools.is_empty()
    }

    fn bad_call(&self, fault: Violation) -> Action {
        if self.may_call() { Action::BadCall(fault.into()) } else { no_calls_now() }
    }

    fn start_round(&mut self, reply: &Reply) -> Result<Vec<ToolCall>, Failure> {
        self.check_budget()?;
        if self.tool_rounds >= self.limits.tool_rounds {
            let reason =
                format!("the model still calls tools after `tool_rounds` ({})", self.tool_rounds);
            return Err(Failure::new(ErrorKind::Budget, reason));
        }
        self.tool_rounds += 1;
        let mut ids = HashSet::new();
        let calls = reply.tool_calls().cloned().enumerate().map(|(index, mut call)| {
            if call.id.is_empty() || !ids.insert(call.id.clone()) {
                call.id = format!("call_{}_{index}", self.tool_rounds);
            }
            call
        });
        Ok(calls.collect())
    }

    /// Hands in one result for each call of `reply`, in order.
    pub(super) fn on_results(&mut self, reply: &Reply, results: Vec<ToolResult>) {
        let mut parts = reply.parts.clone();
        let calls = parts.iter_mut().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        });
        for (call, result) in calls.zip(&results) {
            call.id.clone_from(&result.id);
        }
        // Not `base`: signed reasoning holds only after the very turns that led to it.
        let mut request = Request::clone(&self.next.request);
        self.own_turns.extend(self.base.turns.len()..request.turns.len());
        request.turns.push(Turn::new(Role::Assistant, parts));
        request
            .turns
            .push(Turn::new(Role::User, results.into_iter().map(Part::ToolResult).collect()));
        self.base = Arc::new(request);
        self.reader = self.reader.clone().with_input(self.base.clone());
        self.next = NextRequest::answer(self.base.clone());
        self.was_cut_off = false;
    }

    pub(super) fn on_cut_off(
        &mut self,
        reply: &Reply,
        default_limit: Option<u32>,
    ) -> Result<(), Failure> {
        let mut request = Request::clone(&self.next.request);
        if self.was_cut_off || self.tries >= self.limits.tries {
            let limit = request.max_tokens.or(default_limit);
            let limit = limit.map_or("the model's token limit".into(), |n| format!("{n} tokens"));
            let reason = format!("the reply reached {limit}: raise `max_tokens`, or ask for less");
            return Err(Failure::new(ErrorKind::Truncated, reason));
        }
        self.was_cut_off = true;
        let text = reply.text();
        match default_limit {
            Some(limit) if !runs_on(&text) => {
                request.max_tokens = Some(limit.saturating_mul(4));
                Arc::make_mut(&mut self.base).max_tokens = request.max_tokens;
            }
            _ => request.turns.push(user(BE_BRIEF)),
        }
        let began_answer = self.reader.read_text(&text).is_ok();
        request.forbid_calls |= began_answer && reply.tool_calls().next().is_none();
        self.follow_up(request, Purpose::CutOff);
        Ok(())
    }

    /// `reply` did not pass. `draft` is its one whole answer, if it had one.
    pub(super) fn on_rejection(
        &mut self,
        reply: &str,
        draft: Option<&str>,
        violations: Violations,
    ) -> Result<(), Failure> {
        self.violations = violations;
        self.check_tries()?;
        let remedy = self.remedies.for_answer(&self.reader, reply, draft, &self.violations);
        self.send_remedy(remedy);
        Ok(())
    }

    pub(super) fn on_unusable(&mut self, faults: &Violations) -> Result<(), Failure> {
        self.violations = self.remedies.outstanding().chain(faults).cloned().collect();
        self.check_tries()?;
        let remedy = self.remedies.for_unusable(faults);
        self.send_remedy(remedy);
        Ok(())
    }

    /// Unlike a remedy, this leaves the tools open, since the model has yet to get what it wanted.
    pub(super) fn on_bad_call(&mut self, faults: Violations) -> Result<(), Failure> {
        self.violations = faults;
        self.check_tries()?;
        let mut request = Request::clone(&self.base);
        request.turns.push(user(format!(
            "Attempt {} ran no tool:{}\nMake the call properly, or give your answer.",
            self.tries + 1,
            listing::list(&self.violations, listing::found),
        )));
        self.follow_up(request, Purpose::ToolCall);
        Ok(())
    }

    /// Asks for the answer once more, with every budget new. Tools that ran do not run again.
    pub(super) fn start_over(&mut self) {
        let mut request = Request::clone(&self.base);
        request.forbid_calls = self.tool_rounds > 0;
        self.follow_up(request, Purpose::Answer);
        self.remedies.clear();
        self.tries = 0;
        self.tokens = 0;
        self.was_cut_off = false;
        self.next.pause = Duration::ZERO;
    }

    fn check_tries(&self) -> Result<(), Failure> {
        let reason = match self.tries {
            used if used < self.limits.tries => return Ok(()),
            0 => "the answer was rejected, and no remedy is allowed".to_owned(),
            used => format!("all {} answers were rejected", used + 1),
        };
        Err(self.failure(ErrorKind::Exhausted, reason))
    }

    fn send_remedy(&mut self, Remedy { turns, shape, purpose }: Remedy) {
        let mut request = Request::clone(&self.base);
        request.shape = shape;
        request.forbid_calls = true;
        request.turns.extend(turns);
        self.follow_up(request, purpose);
    }

    fn follow_up(&mut self, mut request: Request, purpose: Purpose) {
        self.follow_ups += 1;
        request.forbid_calls &= !request.tools.is_empty();
        request.seed = self.base.seed.map(|seed| derive_seed(seed, self.follow_ups));
        let pause = self.limits.pauses.before(self.tries, fastrand::f64());
        self.tries += 1;
        // After a cut or a bad call, the same thing is still wanted, and from the same model.
        let goal = match purpose {
            Purpose::CutOff | Purpose::ToolCall => self.next.goal,
            _ => purpose,
        };
        self.next = NextRequest { request: Arc::new(request), purpose, goal, pause };
    }
}

impl NextRequest {
    fn answer(request: Arc<Request>) -> Self {
        Self { request, purpose: Purpose::Answer, goal: Purpose::Answer, pause: Duration::ZERO }
    }

    pub(super) fn is_remedy(&self) -> bool {
        self.goal != Purpose::Answer
    }

    pub(super) fn is_for_patch(&self) -> bool {
        self.goal == Purpose::Patch
    }
}

fn no_calls_now() -> Action {
    Action::Unusable("no tool can be called now: give the answer".into())
}

/// Differs for each `n`, and fits the 31 bits that every provider takes.
fn derive_seed(seed: u64, n: u64) -> u64 {
    seed.wrapping_add(n.wrapping_mul(0x9E37_79B9)) & 0x7FFF_FFFF
}

/// Whether the reply ends in one short piece, over and over, so that more room would only cost more:
/// `[1, 1, 1, 1, …`, or a brace and then nothing but line breaks.
fn runs_on(reply: &str) -> bool {
    const TAIL: usize = 128;
    let Some(tail) = reply.as_bytes().last_chunk::<TAIL>() else {
        return !reply.is_empty() && reply.trim_end().len() < reply.len() / 2;
    };
    tail.iter().all(u8::is_ascii_whitespace) || (1..=8).any(|n| tail[n..] == tail[..TAIL - n])
}

/// What the provider counted. If it counted nothing, an estimate, so that a budget still binds.
fn tokens(request: &Request, reply: &Reply) -> u64 {
    if reply.usage.total() > 0 {
        return reply.usage.total();
    }
    request.estimated_tokens() + reply.estimated_tokens()
}
