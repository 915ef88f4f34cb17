//! The rate that a provider admits, learnt from its 429s.
//!
//! A 429 pauses every call. If many came together, the requests that did get through give the rate,
//! and calls are spaced to it when the pause ends. The rate then climbs, slowly at first, until
//! refusals hold it back or it no longer matters. Stray 429s in heavy traffic pause only their own
//! calls, or a provider that sheds one request in fifty would bring a batch to a halt.

use std::collections::VecDeque;
use std::time::Duration;

use tokio::time::Instant;

use super::limits::next_slot;

/// How many requests are remembered.
const HISTORY: usize = 1024;
/// How many requests around a refused one tell a limit from a stray refusal.
const NEIGHBOURS: usize = 16;
/// After so long without a refusal, the next one is news, and pauses everyone.
const CALM: Duration = Duration::from_secs(10);
/// No limit by the minute refuses everything for so long. Calls had better use up their attempts
/// together than take turns at it for hours.
const HOPELESS: Duration = Duration::from_secs(120);
/// Requests a second. A lower limit is met by pausing, at the cost of one refusal a pause.
const SLOWEST: f64 = 1.0;
/// The seconds that the rate takes to double. In twice that time it grows sixteenfold.
const DOUBLING: f64 = 4.0;
/// A stray refusal undoes the climb of so many requests, so the rate settles where one in so many
/// is refused.
const SETBACK: f64 = 24.0;
/// Requests a second beyond which spacing them is pointless.
const UNLIMITED: f64 = 100_000.0;

#[derive(Default)]
pub(super) struct Pace {
    /// The requests since the last pause, oldest first.
    history: VecDeque<Sent>,
    pause: Option<Pause>,
    rate: Option<Rate>,
    next_slot: Option<Instant>,
    last_refusal: Option<Instant>,
    /// Since when every request has been refused.
    shut_since: Option<Instant>,
}

struct Sent {
    ticket: u64,
    at: Instant,
    refused: bool,
}

struct Pause {
    until: Instant,
    /// When the request that caused it was sent, and the wait that it was given.
    cause: (Instant, Duration),
    /// Enough requests were refused together to show a limit.
    shows_limit: bool,
}

#[derive(Clone, Copy)]
struct Rate {
    per_second: f64,
    climbing_since: Instant,
}

impl Rate {
    fn at(self, now: Instant) -> f64 {
        let doublings = ((now - self.climbing_since).as_secs_f64() / DOUBLING).powi(2);
        (self.per_second * doublings.exp2()).min(UNLIMITED)
    }
}

impl Pace {
    pub(super) fn paused_until(&self) -> Option<Instant> {
        self.pause.as_ref().map(|pause| pause.until)
    }

    /// The earliest time for the next request.
    pub(super) fn opens_at(&self) -> Option<Instant> {
        self.paused_until().max(self.next_slot)
    }

    #[cfg(feature = "http")]
    pub(super) fn has_been_refused(&self) -> bool {
        self.last_refusal.is_some()
    }

    pub(super) fn admit(&mut self, now: Instant, ticket: u64) {
        if let Some(pause) = self.pause.take() {
            self.resume(now, &pause);
        }
        self.rate = self.rate.filter(|rate| rate.at(now) < UNLIMITED);
        let gap = self.rate.map(|rate| Duration::from_secs_f64(rate.at(now).recip()));
        self.next_slot = gap.map(|gap| next_slot(self.next_slot, now, gap));
        if self.history.len() == HISTORY {
            self.history.pop_front();
        }
        self.history.push_back(Sent { ticket, at: now, refused: false });
    }

    pub(super) fn refuse(&mut self, now: Instant, ticket: u64, wait: Duration) {
        let is_news = self.last_refusal.replace(now).is_none_or(|last| now - last > CALM);
        let mut history = self.history.iter_mut().enumerate().rev();
        let (sent_at, shows_limit) = match history.find(|(_, sent)| sent.ticket == ticket) {
            Some((place, sent)) => {
                sent.refused = true;
                (sent.at, self.is_crowded_around(place))
            }
            None if is_news => (now, false),
            // It was sent before the last pause, which has answered it.
            None => return,
        };

        if let Some(pause) = &mut self.pause {
            pause.until = pause.until.max(now + wait);
            pause.shows_limit |= shows_limit;
        } else if is_news || shows_limit || self.history.iter().all(|sent| sent.refused) {
            self.pause = Some(Pause { until: now + wait, cause: (sent_at, wait), shows_limit });
        } else if let Some(rate) = &mut self.rate {
            let setback = Duration::from_secs_f64(SETBACK / rate.at(now));
            rate.climbing_since = now.min(rate.climbing_since + setback);
        }
    }

    fn is_crowded_around(&self, place: usize) -> bool {
        let end = self.history.len().min(place + NEIGHBOURS / 2);
        let neighbours = self.history.range(end.saturating_sub(NEIGHBOURS)..end);
        let half = neighbours.len().div_ceil(2);
        neighbours.filter(|sent| sent.refused).count() >= half.max(3)
    }

    /// Learns when the pause ends, since by then every refusal is in.
    fn resume(&mut self, now: Instant, pause: &Pause) {
        let admitted = self.admitted_rate(pause);
        self.shut_since = admitted.is_none().then(|| self.shut_since.unwrap_or(now));
        let is_hopeless = self.shut_since.is_some_and(|since| now - since > HOPELESS);
        let before = self.rate.filter(|_| !is_hopeless).map(|rate| rate.at(pause.cause.0));
        let per_second = admitted.filter(|_| pause.shows_limit).or(before);
        self.rate = per_second.map(|per_second| Rate { per_second, climbing_since: now });
        self.history.clear();
    }

    /// The best rate, over any stretch that ends with the pause, at which requests got through.
    /// We do not know the provider's window, and a quiet spell before a burst must not count.
    fn admitted_rate(&self, pause: &Pause) -> Option<f64> {
        let (refused_at, wait) = pause.cause;
        let admitted = self.history.iter().rev().filter(|sent| !sent.refused);
        let rates = admitted
            .zip(1_u32..)
            .map(|(sent, count)| f64::from(count) / (refused_at - sent.at + wait).as_secs_f64());
        rates.reduce(f64::max).map(|rate| rate.max(SLOWEST))
    }
}
