//! Carries out the dialogue's decisions: sleeps, sends, runs tools, and writes it all down.

use std::borrow::Cow;
use std::sync::Arc;

use futures_util::future::{Either, FutureExt, TryFutureExt};
use tokio::time::{Instant, sleep, timeout_at};
use tracing::{Instrument, Span};

use super::dialogue::{Dialogue, Next, Step};
use super::models::Models;
use super::round::{Round, doubt};
use super::{Site, opening, verbose};
use crate::model::{Deltas, Model, Reply, SendOptions};
use crate::options::{Input, Limits, Options};
use crate::prompt::ToolCall;
use crate::reader::Reader;
use crate::recording::{Asked, Thread};
use crate::report::{Attempt, Failure, Phase};
use crate::scope::{Follower, RetryReason};
use crate::tools::Toolbox;
use crate::{ErrorKind, Repair, Shape, Violations, trace};

pub(super) struct Driver<'a> {
    site: Site<'a>,
    /// Which `ask!` this is, or `None` for the repair of an input.
    number: Option<usize>,
    dialogue: Dialogue,
    example_turns: usize,
    models: Models,
    tools: Toolbox<'a>,
    deadline: Option<Instant>,
    follower: Option<Arc<Follower>>,
    thread: Option<Thread>,
    verbose: bool,
    latest: Latest,
}

/// The attempt in hand.
struct Latest {
    /// Its place in the report.
    index: usize,
    span: Span,
    reply: Option<Arc<Reply>>,
    patched: Option<Arc<str>>,
    accepted: bool,
}

impl<'a> Driver<'a> {
    pub(super) fn new(
        site: Site<'a>,
        number: Option<usize>,
        limits: Limits,
        options: Options<'a>,
        shape: Option<&Shape>,
        input: Input,
    ) -> Result<Self, String> {
        let (request, example_turns) = opening::request(&options, shape, input)?;
        let dialogue = Dialogue::new(request, limits, options.accumulate_errors);
        let reader = dialogue.reader().clone();
        let follower = site.scope.feed.as_ref().zip(number);
        Ok(Self {
            site,
            number,
            dialogue,
            example_turns,
            models: Models::choose(site.scope, &options)?,
            tools: options.tools,
            deadline: limits.timeout.map(|timeout| Instant::now() + timeout),
            follower: follower.map(|(feed, ask)| Follower::new(feed.clone(), ask, reader)),
            thread: site.scope.recording.clone().map(Thread::new),
            verbose: options.verbose,
            latest: Latest {
                index: usize::MAX,
                span: Span::none(),
                reply: None,
                patched: None,
                accepted: false,
            },
        })
    }

    pub(super) fn reader(&self) -> &Reader {
        self.dialogue.reader()
    }

    pub(super) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub(super) fn timed_out(&self) -> Failure {
        let timeout = self.dialogue.limits().timeout.unwrap_or_default();
        let doubt = self.site.log.call_in_doubt().map(|call| format!(", and {}", doubt(&call)));
        let reason = format!("no answer passed within `timeout` ({timeout:?})");
        self.dialogue.failure(ErrorKind::Timeout, reason + &doubt.unwrap_or_default())
    }

    /// Talks to the model until there is an [`answer`](Self::answer) to read.
    pub(super) async fn converse(&mut self) -> Result<(), Failure> {
        loop {
            let reply = self.exchange().await?;
            let decided = match self.dialogue.on_reply(&reply) {
                Ok(Step::Read) => break,
                Ok(Step::ReadPatched(answer)) => {
                    self.latest.patched = Some(answer.value.into());
                    self.note(|attempt| attempt.patched.clone_from(&self.latest.patched));
                    self.note_repairs(answer.repairs);
                    break;
                }
                // Boxed, so that a contract without tools does not carry their state.
                Ok(Step::Call(calls)) => Box::pin(self.call_tools(&reply, calls)).await,
                Ok(Step::CutOff { default_limit }) => {
                    let decided = self.dialogue.on_cut_off(&reply, default_limit);
                    decided.map(|()| self.discard(RetryReason::CutOff))
                }
                Ok(Step::Unusable(faults)) => {
                    self.rejected(faults, |dialogue, faults| dialogue.on_unusable(&faults))
                }
                Err(failure) => Err(failure),
            };
            decided.or_else(|failure| self.give_up(failure))?;
        }
        if let Some(follower) = &self.follower {
            follower.show_whole(&self.answer(), self.latest.patched.is_some());
        }
        Ok(())
    }

    /// The text to read: the latest reply, or the result of its patch.
    pub(super) fn answer(&self) -> Cow<'_, str> {
        let patched = self.latest.patched.as_deref().map(Cow::Borrowed);
        patched.or_else(|| Some(self.latest.reply.as_ref()?.text())).unwrap_or_default()
    }

    pub(super) fn note_repairs(&self, repairs: Vec<Repair>) {
        if !repairs.is_empty() {
            self.show(|| verbose::repairs(&repairs));
            self.note(|attempt| attempt.repairs.extend(repairs));
        }
    }

    pub(super) fn accept(&mut self) {
        self.show(|| "accepted".into());
        self.latest.accepted = true;
        self.thread.iter_mut().for_each(Thread::accept);
    }

    /// Sets up the remedy for the answer, whose one whole reading, if it has one, is `draft`.
    pub(super) fn reject(
        &mut self,
        draft: Option<&str>,
        violations: Violations,
    ) -> Result<(), Failure> {
        let answer = self.answer().into_owned();
        self.rejected(violations, |dialogue, found| dialogue.on_rejection(&answer, draft, found))
            .or_else(|failure| self.give_up(failure))
    }

    /// Rejects the answer with no remedy.
    pub(super) fn reject_finally(&mut self, violations: Violations) -> Result<(), Failure> {
        let failure = Failure::new(ErrorKind::Exhausted, "`post` failed, and `post_remedy` is off");
        self.rejected(violations, |_, violations| Err(failure.with(violations)))
            .or_else(|failure| self.give_up(failure))
    }

    fn rejected(
        &mut self,
        violations: Violations,
        decide: impl FnOnce(&mut Dialogue, Violations) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        self.show(|| verbose::violations(&violations));
        trace::rejected(&self.latest.span, &violations);
        self.note(|attempt| attempt.violations = violations.clone());
        decide(&mut self.dialogue, violations).map(|()| self.discard(RetryReason::Rejected))
    }

    /// Passes the failure on, unless it only repeats that of an earlier, recorded run. That call
    /// gets a new start, so that running a job again can finish it.
    fn give_up(&mut self, failure: Failure) -> Result<(), Failure> {
        let Some(thread) = self.thread.as_ref().filter(|_| failure.is_no_valid_answer()) else {
            return Err(failure);
        };
        if thread.may_start_over() {
            self.dialogue.start_over();
            if thread.can_answer(&self.asked(thread, self.dialogue.next())) {
                self.discard(RetryReason::Rejected);
                return Ok(());
            }
        }
        self.thread.iter_mut().for_each(Thread::give_up);
        Err(failure)
    }

    /// Pauses, and gets the reply to the next request.
    async fn exchange(&mut self) -> Result<Arc<Reply>, Failure> {
        self.dialogue.check_budget()?;
        self.latest.span = Span::none();
        let mut next = self.dialogue.next().clone();
        if self.thread.as_ref().is_some_and(Thread::is_replayed) {
            next.pause = <_>::default();
        }
        if !next.pause.is_zero() {
            self.show(|| format!("pause of {:?}", next.pause));
            sleep(next.pause).await;
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(self.timed_out());
        }
        self.begin(&next);

        let asked = self.thread.as_ref().map(|thread| self.asked(thread, &next));
        let replayed = match self.thread.as_mut().zip(asked.as_ref()) {
            Some((thread, asked)) => thread.replay(asked)?,
            None => None,
        };
        let reply = if let Some(recorded) = replayed {
            let (model, reply) = (recorded.model.clone(), recorded.reply.clone());
            self.note(|attempt| {
                (attempt.model, attempt.reply) = (Some(model), Some(reply.clone()));
                attempt.replayed = true;
            });
            reply
        } else {
            let reply = self.send(self.models.get(next.is_remedy())?, &next).await?;
            if let Some((thread, asked)) = self.thread.as_mut().zip(asked) {
                thread.record(asked, &next.request, &reply)?;
            }
            reply
        };
        self.show(|| verbose::reply(&reply));
        self.latest.reply = Some(reply.clone());
        Ok(reply)
    }

    /// Enters the attempt in the report before it is sent, in case no reply comes.
    fn begin(&mut self, next: &Next) {
        let attempt = Attempt::new(self.number, next.purpose, next.pause, next.request.clone());
        self.latest.index = self.site.log.write(|report| {
            report.attempts.push(attempt);
            report.attempts.len() - 1
        });
        self.latest.patched = None;
        self.latest.span = trace::attempt(self.latest.index, next.purpose);
        self.show(|| verbose::request(next, self.latest.reply.is_some(), self.dialogue.base()));
        if let Some(follower) = self.follower.as_ref().filter(|_| next.is_for_patch()) {
            follower.mute();
        }
    }

    async fn send(&self, model: &Model, next: &Next) -> Result<Arc<Reply>, Failure> {
        let mut options = SendOptions::default();
        options.deltas = self.follower.clone().map(|follower| Deltas::new(follower));
        options.deadline = self.deadline;
        let span = trace::request(&self.latest.span, model, &next.request);
        let timer = self.site.log.time(Phase::Model);
        let delivery = model.send(&next.request, options).instrument(span.clone()).await;
        trace::delivered(&span, &delivery);
        let reply = delivery.reply.map(Arc::new);
        self.note(|attempt| {
            attempt.model = Some(delivery.model);
            attempt.reply = reply.as_ref().ok().cloned();
            (attempt.resends, attempt.elapsed) = (delivery.resends, timer.elapsed());
        });
        Ok(reply?)
    }

    async fn call_tools(&mut self, reply: &Reply, calls: Vec<ToolCall>) -> Result<(), Failure> {
        self.discard(RetryReason::ToolCalls);
        let (site, thread) = (self.site, self.thread.as_ref());
        let round = Round { site, tools: &self.tools, limits: self.dialogue.limits(), thread };
        let results = round.run(calls).instrument(self.latest.span.clone()).await?;
        self.show(|| verbose::results(&results));
        self.dialogue.on_results(reply, results);
        Ok(())
    }

    fn asked(&self, thread: &Thread, next: &Next) -> Asked {
        let model = self.models.get(next.is_remedy()).map(Model::name).unwrap_or_default();
        thread.asked(&next.request, model)
    }

    fn discard(&self, reason: RetryReason) {
        if let Some(follower) = &self.follower {
            follower.discard(reason);
        }
    }

    fn note(&self, change: impl FnOnce(&mut Attempt)) {
        self.site.log.write(|report| report.attempts.get_mut(self.latest.index).map(change));
    }

    fn show(&self, text: impl FnOnce() -> String) {
        if self.verbose {
            let name = self.site.log.write(|report| report.name);
            verbose::show(name, self.latest.index, &text());
        }
    }

    /// Leaves the conversation in the report.
    pub(super) fn note_history(&self) {
        if self.number.is_some() {
            let turns = self.dialogue.history().skip(self.example_turns).cloned().collect();
            let accepted = self.latest.accepted.then_some(self.latest.index);
            self.site.log.write(|report| report.history = (turns, accepted));
        }
    }
}

/// `future`'s output, or `Err` if the deadline comes first.
pub(super) fn until<F: Future>(
    deadline: Option<Instant>,
    future: F,
) -> impl Future<Output = Result<F::Output, ()>> {
    match deadline {
        Some(deadline) => Either::Left(timeout_at(deadline, future).map_err(drop)),
        None => Either::Right(future.map(Ok)),
    }
}
