//! Who may go, and what each response teaches.

use std::time::Duration;

use tokio::time::Instant;

use super::Limits;
use super::breaker::Breaker;
use super::health::Health;
use super::history::{Fate, History};
use super::meters::{Charges, Meters};
use super::queue::{Place, Queue};
use super::throttle::{Refusal, Throttle};
use crate::forecast::Estimate;
use crate::transport::attempts::Attempts;
use crate::{ErrorKind, ModelError, Reply};

/// After so long without a call, what errors have taught is out of date.
const IDLE: Duration = Duration::from_secs(60);
/// How much longer 429s are waited out while requests are in flight, whose replies may be slow.
const SLOW_REPLY: Duration = Duration::from_secs(600);
/// What is added to a call's own waits for the time that its attempts would have taken.
const ATTEMPT_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct State {
    pub(super) queue: Queue,
    pub(super) limits: Limits,
    pub(super) meters: Meters,
    pub(super) health: Health,
    pub(super) last_used: Option<Instant>,
    throttle: Throttle,
    breaker: Breaker,
    history: History,
    in_flight: usize,
}

/// A request that has its permit.
pub(super) struct InFlight {
    /// Requests are numbered in the order that they are sent.
    pub(super) number: u64,
    pub(super) sent: Instant,
    pub(super) estimate: Estimate,
    /// What it was charged against the user's limit, and against the provider's.
    limit_tokens: u64,
    pub(super) charges: Charges,
}

/// When a waiting call may go.
pub(super) enum Turn {
    Now(InFlight),
    At(Instant),
    /// It will be woken.
    Later,
}

impl State {
    /// Admits a call that need not queue.
    pub(super) fn arrive(
        &mut self,
        now: Instant,
        call: &Attempts<'_>,
        estimate: Estimate,
    ) -> Option<InFlight> {
        let is_idle = self.in_flight == 0 && self.queue.is_empty();
        if is_idle && self.last_used.is_some_and(|last| now - last > IDLE) {
            self.breaker.reset();
            self.throttle.forget(now);
        }
        let may_go = self.queue.first(now).is_none()
            && self.has_room()
            && self.opens_at(now, call, estimate).max(call.not_before) <= Some(now);
        may_go.then(|| self.admit(now, call, estimate))
    }

    pub(super) fn turn(
        &mut self,
        now: Instant,
        place: Place,
        call: &Attempts<'_>,
        estimate: Estimate,
    ) -> Result<Turn, ModelError> {
        if call.terms.has_fallback && self.health.is_down() && !place.was_down {
            return Err(ModelError::transport("it went down while this call waited"));
        }
        self.check_patience(place, call)?;
        check_wait(now, self.throttle.asked_until(), call)?;
        let turn = self.turn_in_queue(now, place, call, estimate)?;
        let Some(leaves_at) = call.leaves_at() else { return Ok(turn) };
        // A model that is working on all that it may be sent is only busy, and worth the wait.
        let is_busy = self.in_flight >= self.limits.concurrency();
        match turn {
            Turn::Now(_) => Ok(turn),
            Turn::At(time) if now < leaves_at => Ok(Turn::At(time.min(leaves_at))),
            Turn::Later if now < leaves_at => Ok(Turn::At(leaves_at)),
            _ if is_busy => Ok(turn),
            _ => {
                Err(ModelError::new(ErrorKind::RateLimited, "it had no room for the call in time"))
            }
        }
    }

    fn turn_in_queue(
        &mut self,
        now: Instant,
        place: Place,
        call: &Attempts<'_>,
        estimate: Estimate,
    ) -> Result<Turn, ModelError> {
        if now < place.due {
            return Ok(Turn::At(place.due));
        }
        if self.queue.first(now) != Some(place.ticket) || !self.has_room() {
            return Ok(Turn::Later);
        }
        // A request in flight may yet bring word of more room.
        if self.in_flight == 0 {
            check_wait(now, self.meters.room_at(now, estimate), call)?;
        }
        Ok(match self.opens_at(now, call, estimate) {
            Some(time) if time > now => Turn::At(time),
            _ => Turn::Now(self.admit(now, call, estimate)),
        })
    }

    fn has_room(&self) -> bool {
        self.in_flight < self.limits.concurrency().min(self.throttle.concurrency())
    }

    fn opens_at(
        &mut self,
        now: Instant,
        call: &Attempts<'_>,
        estimate: Estimate,
    ) -> Option<Instant> {
        let meters = self.meters.opens_at(now, estimate, self.in_flight);
        let known = meters.max(self.limits.opens_at()).max(self.throttle.asked_until());
        let mut guessed = self.throttle.opens_at().max(self.breaker.opens_at());
        if self.keeps_own_schedule(now, call) {
            guessed = guessed.min(Some(call.began + call.retry.total_wait()));
        }
        known.max(guessed)
    }

    /// Whether the user's own `Retry` bounds the waits that we only guess at. It does while the
    /// provider answers nobody, unless a whole queue is waiting for a rate limit to make room.
    fn keeps_own_schedule(&self, now: Instant, call: &Attempts<'_>) -> bool {
        if !call.retry.is_custom() || self.breaker.streak().is_none() {
            return false;
        }
        let is_alone = self.in_flight == 0
            && self.queue.len() <= 1
            && !self.breaker.has_answered_since(call.began);
        is_alone || self.breaker.is_open() || self.patience_ends(call).is_some_and(|end| now >= end)
    }

    fn admit(&mut self, now: Instant, call: &Attempts<'_>, estimate: Estimate) -> InFlight {
        let number = self.history.push();
        self.in_flight += 1;
        self.last_used = Some(now);
        self.breaker.sent(now, call.retry);
        self.throttle.sent(now, number, estimate.input);
        let limit_tokens = self.limits.charge(now, estimate);
        let charges = self.meters.charge(now, estimate);
        InFlight { number, sent: now, estimate, limit_tokens, charges }
    }

    pub(super) fn release(&mut self, now: Instant) {
        self.in_flight -= 1;
        self.last_used = Some(now);
        self.queue.wake_first();
    }

    pub(super) fn answered(&mut self, now: Instant, request: &InFlight, reply: &Reply) {
        self.release(now);
        if reply.usage.total() > 0 {
            self.limits.correct(request.limit_tokens, reply.usage.total());
        }
        self.meters.answered(now, request, reply, self.limits.concurrency());
        self.throttle.answered(request, &self.history);
        self.breaker.answered(now, request.number);
        self.health.answered();
    }

    /// Says whether the failure is excused.
    pub(super) fn failed(
        &mut self,
        now: Instant,
        request: &InFlight,
        error: &ModelError,
        wait: Duration,
        call: &Attempts<'_>,
    ) -> bool {
        self.release(now);
        if error.kind() != ErrorKind::Timeout {
            self.limits.correct(request.limit_tokens, 0);
        }
        // If the wait is too long to keep, other calls had better fail as well than hang.
        if !error.0.transient || wait > call.retry.longest_wait() {
            return false;
        }
        let is_refusal = error.kind() == ErrorKind::RateLimited;
        if is_refusal {
            self.refused(now, request, error, wait, call);
        } else {
            self.history.set(request.number, Fate::Failed);
        }
        self.breaker.failed(now, request.number, error, error.retry_after(), &self.history);
        // Once for a batch of failures, and not for each of them.
        if self.is_shut()
            && (self.in_flight == 0 || request.number + 1 == self.history.next_number())
        {
            self.queue.wake_all();
        }

        if self.patience_ends(call).is_none_or(|end| now >= end) {
            false
        } else if is_refusal {
            let admits_others = self.in_flight > 0 || self.breaker.has_answered_since(call.began);
            admits_others || !call.retry.is_custom()
        } else {
            self.breaker.is_open()
        }
    }

    fn refused(
        &mut self,
        now: Instant,
        request: &InFlight,
        error: &ModelError,
        wait: Duration,
        call: &Attempts<'_>,
    ) {
        let until = now + wait;
        self.history.set(request.number, Fate::Refused { tokens: request.estimate.input, until });
        if self.meters.refused(now, request, error) {
            self.throttle.hold(until);
            return;
        }
        let refusal = Refusal {
            request,
            until,
            longest_wait: call.retry.longest_wait(),
            earlier_refusals: call.refusals,
            in_flight: self.in_flight,
            others_wait: self.queue.first(now).is_some(),
        };
        self.throttle.refused(now, &refusal, &self.history);
    }

    fn is_shut(&self) -> bool {
        self.breaker.is_open() || self.throttle.is_paused()
    }

    /// Until when the provider's failures are waited out, whatever the call's attempts.
    fn patience_ends(&self, call: &Attempts<'_>) -> Option<Instant> {
        let end = self.breaker.streak()?.since + self.breaker.patience(call.retry)?;
        let may_be_slow = self.in_flight > 0 && !self.breaker.is_open();
        Some(if may_be_slow { end + SLOW_REPLY } else { end })
    }

    /// Others' probes stand in for a waiting call's own attempts. It fails with one of them, once
    /// its patience is over and its attempts would be too.
    fn check_patience(&self, place: Place, call: &Attempts<'_>) -> Result<(), ModelError> {
        let Some(streak) = self.breaker.streak() else { return Ok(()) };
        let patience_ends = self.patience_ends(call);
        // A call that makes its own attempts, with no patience beyond them, is left to count them.
        let is_prober = streak.latest <= place.joined;
        if !self.is_shut() || is_prober && patience_ends.is_none() {
            return Ok(());
        }
        let attempts_end = call.began.max(streak.since) + call.retry.total_wait() + ATTEMPT_TIME;
        if Some(streak.latest) < patience_ends.max(Some(attempts_end)) {
            return Ok(());
        }
        let time = streak.latest - streak.since;
        Err(streak.error.clone().noting(format!("gave up after {time:.0?} without an answer")))
    }

    #[cfg(feature = "http")]
    pub(super) fn has_learnt(&self) -> bool {
        self.throttle.has_learnt()
            || self.meters.are_low()
            || self.health.is_down()
            || self.limits != Limits::default()
    }
}

/// Fails a call at once if the provider will admit nothing for longer than it can wait.
fn check_wait(now: Instant, until: Option<Instant>, call: &Attempts<'_>) -> Result<(), ModelError> {
    let Some(until) = until.filter(|until| *until > now) else { return Ok(()) };
    let wait = until - now;
    let error = ModelError::new(ErrorKind::RateLimited, "the provider's rate limit is used up")
        .with_retry_after(wait);
    if wait > call.longest_wait() {
        return Err(call.explain(error));
    }
    call.check_deadline(&error, wait)
}
