//! Carries out the dialogue's decisions: sleeps, sends, runs tools, and writes it all down.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::Either;
use tokio::time::sleep;
use tracing::{Instrument, Span};

use super::dialogue::{Action, Dialogue, NextRequest};
use super::meter::Meter;
use super::models::Models;
use super::opening::Opening;
use super::round::Round;
use super::{Site, verbose};
use crate::call::Scoped;
use crate::model::{Model, Reply, SendOptions, Usage};
use crate::options::{Options, Settings, UserInput};
use crate::prompt::ToolCall;
use crate::reader::Reader;
use crate::recording::{Lookup, Transcript};
use crate::report::{Attempt, Failure, History, Phase};
use crate::scope::{Deadline, PartialSink, RetryReason, Scope};
use crate::tools::Toolbox;
use crate::{Budget, ErrorKind, Repair, Shape, Violations, trace};

pub(super) struct Driver<'a> {
    site: Site<'a>,
    /// Which `ask!` this is, or `None` for the repair of an input.
    number: Option<usize>,
    dialogue: Dialogue,
    models: Models,
    tools: Toolbox<'a>,
    deadline: Option<Deadline>,
    sink: Option<Arc<PartialSink>>,
    transcript: Option<Transcript>,
    /// What is left of the `token_budget`, while the contracts in tools or checks may spend it.
    lent: Option<Budget>,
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
        settings: &Settings,
        options: Options<'a>,
        shape: Option<Shape>,
        input: UserInput,
    ) -> Result<Self, String> {
        let opening = Opening::new(&options, settings, shape, input)?;
        let dialogue = Dialogue::new(opening, settings.limits, options.accumulate_errors);
        // The repair of an input is no part of the answer, so it is not streamed.
        let sink = match (&site.scope.feed, number) {
            (Some(feed), Some(ask)) => {
                Some(PartialSink::new(feed.clone(), ask, dialogue.reader().clone()))
            }
            _ => None,
        };
        Ok(Self {
            site,
            number,
            dialogue,
            models: Models::choose(site.scope, &options)?,
            tools: options.tools,
            deadline: Deadline::earlier(
                site.deadline,
                settings.limits.timeout.map(Deadline::after),
            ),
            sink,
            transcript: site.scope.recording.clone().map(Transcript::new),
            lent: None,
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

    /// The reader for the [`answer`](Self::answer). A patched one has been read once already.
    pub(super) fn reader(&self) -> Cow<'_, Reader> {
        let reader = self.dialogue.reader();
        if self.latest.patched.is_some() {
            Cow::Owned(reader.clone().strict())
        } else {
            Cow::Borrowed(reader)
        }
    }

    pub(super) fn deadline(&self) -> Option<Deadline> {
        self.deadline
    }

    pub(super) fn timed_out(&self, deadline: Deadline) -> Failure {
        self.dialogue.failure(ErrorKind::Timeout, self.site.late(deadline))
    }

    /// Talks to the model until there is an [`answer`](Self::answer) to read.
    pub(super) async fn converse(&mut self) -> Result<(), Failure> {
        loop {
            let reply = self.exchange().await?;
            let decided = match self.dialogue.on_reply(&reply) {
                Ok(Action::Read) => break,
                Ok(Action::ReadPatched(answer)) => {
                    self.latest.patched = Some(answer.answer.into());
                    self.note(|attempt| attempt.patched.clone_from(&self.latest.patched));
                    self.note_repairs(answer.repairs);
                    break;
                }
                // Boxed, so that a contract without tools does not carry their state.
                Ok(Action::Call(calls)) => Box::pin(self.call_tools(&reply, calls)).await,
                Ok(Action::CutOff { default_limit }) => {
                    let decided = self.dialogue.on_cut_off(&reply, default_limit);
                    decided.map(|()| self.discard(RetryReason::CutOff))
                }
                Ok(Action::Unusable(faults)) => {
                    self.rejected(faults, |dialogue, faults| dialogue.on_unusable(&faults))
                }
                Ok(Action::BadCall(faults)) => self.rejected(faults, Dialogue::on_bad_call),
                Err(failure) => Err(failure),
            };
            decided.or_else(|failure| self.give_up(failure))?;
        }
        if let Some(sink) = &self.sink {
            sink.show_whole(&self.answer(), self.latest.patched.is_some());
        }
        Ok(())
    }

    /// The text to read: the latest reply, or the result of its patch.
    pub(super) fn answer(&self) -> Cow<'_, str> {
        match (&self.latest.patched, &self.latest.reply) {
            (Some(patched), _) => Cow::Borrowed(patched),
            (None, Some(reply)) => reply.text(),
            (None, None) => Cow::Borrowed(""),
        }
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
        if let Some(transcript) = &mut self.transcript {
            transcript.accept();
        }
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
        let Some(transcript) = &mut self.transcript else { return Err(failure) };
        if !failure.is_no_valid_answer() {
            return Err(failure);
        }
        if transcript.may_start_over() {
            self.dialogue.start_over();
            if transcript.can_answer(&lookup(transcript, &self.models, self.dialogue.next())) {
                self.discard(RetryReason::Rejected);
                return Ok(());
            }
        }
        transcript.give_up();
        Err(failure)
    }

    /// Pauses, and gets the reply to the next request.
    async fn exchange(&mut self) -> Result<Arc<Reply>, Failure> {
        self.dialogue.check_budget()?;
        self.latest.span = Span::none();
        let mut next = self.dialogue.next().clone();
        if self.transcript.as_ref().is_some_and(Transcript::is_replayed) {
            next.pause = Duration::ZERO;
        }
        if !next.pause.is_zero() {
            self.show(|| format!("pause of {:?}", next.pause));
            sleep(next.pause).await;
        }
        if let Some(deadline) = self.deadline.filter(Deadline::has_passed) {
            return Err(self.timed_out(deadline));
        }
        self.begin(&next);

        let reply = if let Some(reply) = self.replay(&next)? {
            reply
        } else {
            let reply = self.send(self.models.get(next.is_remedy())?, &next).await?;
            if let Some(transcript) = &mut self.transcript {
                transcript.record(
                    lookup(transcript, &self.models, &next),
                    &next.request,
                    &reply,
                )?;
            }
            reply
        };
        self.show(|| verbose::reply(&reply));
        self.latest.reply = Some(reply.clone());
        Ok(reply)
    }

    /// The recorded reply, or `None` if the request is to go live.
    fn replay(&mut self, next: &NextRequest) -> Result<Option<Arc<Reply>>, Failure> {
        let Some(transcript) = &mut self.transcript else { return Ok(None) };
        let lookup = lookup(transcript, &self.models, next);
        let Some(recorded) = transcript.replay(&lookup)? else { return Ok(None) };
        let (model, reply) = (recorded.model.clone(), recorded.reply.clone());
        self.note(|attempt| {
            attempt.model = Some(model);
            attempt.reply = Some(reply.clone());
            attempt.replayed = true;
        });
        Ok(Some(reply))
    }

    /// Enters the attempt in the report before it is sent, in case no reply comes.
    fn begin(&mut self, next: &NextRequest) {
        let attempt = Attempt::new(self.number, next.purpose, next.pause, next.request.clone());
        self.latest.index = self.site.log.write(|report| {
            report.attempts.push(attempt);
            report.attempts.len() - 1
        });
        self.latest.patched = None;
        self.latest.span = trace::attempt(self.latest.index, next.purpose);
        self.show(|| verbose::request(next, self.latest.reply.is_some(), self.dialogue.base()));
        if let Some(sink) = &self.sink
            && next.is_for_patch()
        {
            sink.mute();
        }
    }

    async fn send(&self, model: &Model, next: &NextRequest) -> Result<Arc<Reply>, Failure> {
        let span = trace::request(&self.latest.span, model, &next.request);
        let mut options = SendOptions::default();
        options.deltas = self.sink.clone().map(|sink| trace::deltas(&span, sink));
        options.deadline = self.deadline.map(|deadline| deadline.at);
        options.budgets.clone_from(&self.site.scope.budgets);
        // Without one of these, nobody is left to read what a dropped request spent.
        let is_metered = self.site.scope.is_observed() || self.deadline.is_some();
        let meter = is_metered.then(|| Meter::new(self.site.log, self.latest.index, model));
        options.budgets.extend(meter.iter().map(|meter| meter.budget.clone()));
        let timer = self.site.log.time(Phase::Model);
        let delivery = model.send(&next.request, options).instrument(span.clone()).await;
        trace::delivered(&span, &delivery);
        trace::details(&span, model, &next.request, &delivery);
        let reply = delivery.reply.map(Arc::new);
        // An estimate is good enough for a budget, but not to pass for the provider's count.
        let is_uncounted = reply.as_ref().is_ok_and(|reply| reply.usage.total() == 0);
        self.note(|attempt| {
            attempt.usage = if is_uncounted { Usage::default() } else { delivery.usage };
            attempt.cost = delivery.cost;
            attempt.model = Some(delivery.model);
            attempt.reply = reply.as_ref().ok().cloned();
            attempt.resends = delivery.resends;
            attempt.elapsed = timer.elapsed();
        });
        Ok(reply?)
    }

    async fn call_tools(&mut self, reply: &Reply, calls: Vec<ToolCall>) -> Result<(), Failure> {
        self.discard(RetryReason::ToolCalls);
        self.lend_tokens();
        let (site, transcript) = (self.site, self.transcript.as_ref());
        let round = Round {
            site,
            tools: &self.tools,
            limits: self.dialogue.limits(),
            request: &self.dialogue.next().request,
            transcript,
        };
        let round = self.tokens_inside(round.run(calls));
        let results = round.instrument(self.latest.span.clone()).await?;
        self.count_inner_tokens();
        self.show(|| verbose::results(&results));
        self.dialogue.on_results(reply, results);
        Ok(())
    }

    /// Sets what is left of the `token_budget` aside for the contracts in tools or checks.
    pub(super) fn lend_tokens(&mut self) {
        self.lent = self.dialogue.tokens_left().map(|tokens| Budget::new().tokens(tokens));
    }

    /// Charges the contracts in `work` to what was lent.
    pub(super) fn tokens_inside<F: Future>(&self, work: F) -> Either<Scoped<F>, F> {
        match &self.lent {
            Some(budget) => Either::Left(Scoped::adding(work, Scope::within(budget.clone()))),
            None => Either::Right(work),
        }
    }

    pub(super) fn count_inner_tokens(&mut self) {
        if let Some(budget) = self.lent.take() {
            self.dialogue.spend(budget.spent().usage.total());
        }
    }

    fn discard(&self, reason: RetryReason) {
        if let Some(sink) = &self.sink {
            sink.discard(reason);
        }
    }

    fn note(&self, change: impl FnOnce(&mut Attempt)) {
        self.site.log.write(|report| report.attempts.get_mut(self.latest.index).map(change));
    }

    fn show(&self, text: impl FnOnce() -> String) {
        if self.verbose {
            let name = self.site.log.write(|report| report.name.clone());
            verbose::show(&name, self.latest.index, &text());
        }
    }

    /// Leaves the conversation in the report.
    pub(super) fn note_history(&self) {
        if self.number.is_some() {
            let accepted = self.latest.accepted.then_some(self.latest.index);
            let history = History { turns: self.dialogue.history(), accepted };
            self.site.log.write(|report| report.history = history);
        }
    }
}

/// `next`, as a recording knows it.
fn lookup(transcript: &Transcript, models: &Models, next: &NextRequest) -> Lookup {
    let model = models.get(next.is_remedy()).map(Model::name).unwrap_or_default();
    transcript.lookup(&next.request, model)
}
