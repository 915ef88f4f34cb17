//! What a provider's 429s say of its limit, where no header does.
//!
//! | What is seen | What it means | What is done |
//! |---|---|---|
//! | Two 429s in a row | A limit | Every call pauses, and then a new [`Round`] starts |
//! | Two pauses with as many in flight | A limit on concurrency | No more than that are sent at once |
//! | A 429, and straight after it a like request is answered | Load is shed at random | Each 429 delays only its own call |

use std::time::Duration;

use tokio::time::Instant;

use super::history::{Fate, History};
use super::round::{Opening, Round};
use super::state::InFlight;
use crate::transport::backoff::with_jitter;

/// So many 429s among so many requests are no chance, even if a third are shed at random.
const OVERLOAD: (usize, usize) = (20, 24);
/// Nor are so many for one call: it is probably too large for the room that others leave it.
const STARVED: u32 = 10;
/// Once a real limit has been met, one sign of shedding may only be room that had just come free.
const SIGNS_AFTER_OVERLOAD: u32 = 4;
/// The most time between probes of a limit whose end we do not know.
const PROBE_GAP: Duration = Duration::from_secs(6);
/// A provider that is slow to refuse must not make a slow start's unit longer than this.
const SLOW_REFUSAL: Duration = Duration::from_millis(300);
/// The longest window that is guessed at.
const WINDOW: Duration = Duration::from_secs(60);
/// A limit on concurrency is tested again after each place has had so many replies.
const REPLIES_TO_GROW: usize = 6;

#[derive(Default)]
pub(super) struct Throttle {
    round: Round,
    /// The last round in which any request got through, and how its pause went.
    last: Option<(Round, Pause)>,
    /// What the pause before that one suggested for the next.
    earlier_guess: Option<Duration>,
    pause: Option<Pause>,
    /// The end of the longest wait that the provider has asked of every call.
    held_until: Option<Instant>,
    cap: Option<Cap>,
    is_shedding: bool,
    /// The signs of shedding since the last pause.
    signs: u32,
    /// The requests before this one were caught in an overload, and are no sign of shedding.
    overload_end: u64,
}

/// A 429, and what was going on when it came.
pub(super) struct Refusal<'a> {
    pub(super) request: &'a InFlight,
    /// The end of the call's own wait, which is at least what the provider asked for.
    pub(super) until: Instant,
    pub(super) longest_wait: Duration,
    pub(super) earlier_refusals: u32,
    pub(super) in_flight: usize,
    pub(super) others_wait: bool,
}

#[derive(Clone, Copy)]
struct Pause {
    /// When requests stopped getting through. Probes that are refused do not move it.
    since: Instant,
    asked_until: Instant,
    /// When we think that there will be room, if the provider names no time, or too short a one.
    guess: Instant,
    probes: u32,
    /// How many requests were in flight, apart from those that were refused.
    in_flight: usize,
    /// How long the first 429 took to come, and the slowest.
    round_trip: Duration,
    slowest_trip: Duration,
    /// More than one 429 showed it.
    is_confirmed: bool,
}

/// A limit on concurrency.
struct Cap {
    size: usize,
    replies: usize,
}

impl Throttle {
    pub(super) fn is_paused(&self) -> bool {
        self.pause.is_some() || self.held_until.is_some()
    }

    #[cfg(feature = "http")]
    pub(super) fn has_learnt(&self) -> bool {
        self.is_paused() || self.last.is_some()
    }

    pub(super) fn asked_until(&self) -> Option<Instant> {
        self.held_until.max(self.pause.map(|pause| pause.asked_until))
    }

    /// When we think that there will be room, whatever the provider has asked.
    pub(super) fn opens_at(&self) -> Option<Instant> {
        match &self.pause {
            // The next reply will make room, so there is nothing to guess.
            Some(pause) if self.shows_cap(pause) => None,
            Some(pause) => Some(pause.guess),
            None => self.round.opens_at(),
        }
    }

    pub(super) fn concurrency(&self) -> usize {
        match (&self.pause, &self.cap) {
            (Some(pause), _) if self.shows_cap(pause) => pause.in_flight,
            (None, Some(cap)) => cap.current(),
            _ => usize::MAX,
        }
    }

    fn shows_cap(&self, pause: &Pause) -> bool {
        let Some((_, last)) = &self.last else { return false };
        pause.in_flight > 0
            && pause.is_confirmed
            && self.round.has_admitted()
            && pause.in_flight.abs_diff(last.in_flight) <= pause.in_flight / 10
    }

    pub(super) fn sent(&mut self, now: Instant, number: u64, tokens: u64) {
        self.held_until = None;
        if let Some(pause) = self.pause.take() {
            self.resume(now, number, pause);
        }
        self.round.sent(now, tokens);
    }

    /// Learns when the pause ends, since by then every refusal is in.
    fn resume(&mut self, now: Instant, number: u64, pause: Pause) {
        self.cap = self.shows_cap(&pause).then_some(Cap { size: pause.in_flight, replies: 0 });
        self.signs = 0;
        let ended = std::mem::take(&mut self.round);
        let (round, pause) = match self.last.take() {
            // Only a probe went, so the pause before it has gone on.
            Some((round, first)) if !ended.has_admitted() => {
                let slowest_trip = first.slowest_trip.max(pause.slowest_trip);
                (round, Pause { in_flight: first.in_flight, slowest_trip, ..pause })
            }
            last => {
                self.earlier_guess = last.map(|(_, pause)| pause.next_guess());
                (ended, pause)
            }
        };
        let may_pace = pause.is_confirmed && self.cap.is_none() && round.has_admitted();
        let mut unit = (pause.round_trip * 3).min(SLOW_REFUSAL);
        let is_blind = pause.guess > pause.asked_until && self.cap.is_none();
        if is_blind {
            // Any request may be the one too many, so word of it must come before many more go.
            unit = (pause.slowest_trip * 3).min(SLOW_REFUSAL);
            // Other processes may be probing too, and must find room before we have taken it all.
            unit = unit.max((now - pause.since).min(WINDOW) / 60);
        }
        self.round = round.next(now, number, unit, Opening { may_pace, may_burst: !is_blind });
        self.last = Some((round, pause));
    }

    pub(super) fn answered(&mut self, request: &InFlight, history: &History) {
        if let Some(cap) = &mut self.cap {
            cap.replies = cap.replies.saturating_add(1);
        }
        // A smaller request may have fitted where the refused one did not.
        if let Some(Fate::Refused { tokens, until }) = history.before(request.number)
            && request.sent < until
            && request.estimate.input >= tokens - tokens / 10
            && request.number >= self.overload_end
            && !self.is_shedding
        {
            self.signs += 1;
            if self.overload_end == 0 || self.signs >= SIGNS_AFTER_OVERLOAD {
                *self = Self { is_shedding: true, held_until: self.held_until, ..Self::default() };
            }
        }
    }

    /// Keeps every call waiting, after a 429 from which there is nothing to learn.
    pub(super) fn hold(&mut self, until: Instant) {
        self.held_until = self.held_until.max(Some(until));
    }

    pub(super) fn refused(&mut self, now: Instant, refusal: &Refusal<'_>, history: &History) {
        let InFlight { number, sent, estimate, .. } = *refusal.request;
        // If it was sent before the last pause, that has dealt with it.
        if !self.round.includes(number) {
            return;
        }
        self.round.refused(estimate.input);
        if history.most_among(OVERLOAD.1, number, Fate::is_refused) >= OVERLOAD.0 {
            (self.is_shedding, self.overload_end) = (false, history.next_number());
        }
        let is_confirmed = history.most_among(2, number, Fate::is_refused) == 2;
        let pauses = if self.is_shedding {
            refusal.earlier_refusals >= STARVED
        } else {
            // The next in the queue can confirm it. If there is none, we take the provider's word.
            let can_confirm = refusal.others_wait && self.round.has_admitted();
            is_confirmed || refusal.earlier_refusals > 0 || !can_confirm
        };
        if !pauses && self.pause.is_none() {
            return;
        }
        let mut pause = self.pause.unwrap_or_else(|| self.new_pause(now, now - sent, refusal));
        pause.asked_until = pause.asked_until.max(refusal.until);
        pause.in_flight = pause.in_flight.min(refusal.in_flight);
        pause.slowest_trip = pause.slowest_trip.max(now - sent);
        pause.is_confirmed |= is_confirmed && refusal.others_wait;
        self.pause = Some(pause);
    }

    fn new_pause(&self, now: Instant, round_trip: Duration, refusal: &Refusal<'_>) -> Pause {
        let (since, probes, wait) = match &self.last {
            // Probes are a fifth of the pause apart, so finding its end adds a fifth at most.
            Some((_, last)) if !self.round.has_admitted() => {
                let gap = ((now - last.since) / 5).min(PROBE_GAP);
                (last.since, last.probes + 1, with_jitter(gap))
            }
            // One long pause may only mean that other processes were first to the room each time.
            Some((_, last)) => {
                (now, 0, last.next_guess().min(self.earlier_guess.unwrap_or(WINDOW)))
            }
            None => (now, 0, Duration::ZERO),
        };
        Pause {
            since,
            asked_until: refusal.until,
            guess: now + wait.min(refusal.longest_wait),
            probes,
            in_flight: refusal.in_flight,
            round_trip,
            slowest_trip: round_trip,
            is_confirmed: false,
        }
    }

    /// Forgets all but a wait that is not yet over.
    pub(super) fn forget(&mut self, now: Instant) {
        *self = Self { held_until: self.asked_until().filter(|end| *end > now), ..Self::default() };
    }
}

impl Pause {
    /// How long to wait in the next pause before the first probe.
    fn next_guess(&self) -> Duration {
        let length = (self.guess.max(self.asked_until) - self.since).min(WINDOW);
        if self.probes > 0 {
            length.mul_f64(0.85)
        } else if self.guess > self.asked_until {
            // Our guess was enough, so it may have been far too long.
            length / 2
        } else {
            // The provider's word was enough.
            Duration::ZERO
        }
    }
}

impl Cap {
    /// It grows by a tenth, then by three, seven and so on, until a 429 sets it again.
    fn current(&self) -> usize {
        let steps = (self.replies / (self.size * REPLIES_TO_GROW)).min(16);
        self.size + self.size.div_ceil(10) * ((1 << steps) - 1)
    }
}
