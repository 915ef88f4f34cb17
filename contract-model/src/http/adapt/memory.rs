//! What one server has refused lately.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Map, Value};
use tokio::time::Instant;

use crate::message::{Part, Turn};
use crate::wire::Outgoing;
use crate::{Adaptation, Request, lock};

/// How long a refusal is remembered. After that the server is asked again, in case it has changed.
const LIFETIME: Duration = Duration::from_secs(600);
/// The most entries. Past that, all are forgotten, which costs only a few refusals.
const CAPACITY: usize = 4096;

#[derive(Default)]
pub(in crate::http) struct Memory {
    /// By [`Aspect::key`].
    needs: Mutex<ExpiringMap<Need>>,
    /// How often each body has drawn a 500, by its hash.
    failures: Mutex<ExpiringMap<u32>>,
}

/// What is known of the requests that are alike in one [`Aspect`].
struct Need {
    /// What the last of them needed before it got through.
    adaptations: Vec<Adaptation>,
    /// Whether the one before it needed that too.
    is_confirmed: bool,
}

/// What an adaptation depends on, and so which other requests it holds for.
#[derive(Clone, Copy, PartialEq)]
enum Aspect {
    Schema,
    Options,
}

const ASPECTS: [Aspect; 2] = [Aspect::Schema, Aspect::Options];

impl Memory {
    pub(in crate::http) fn is_empty(&self) -> bool {
        lock(&self.needs).is_empty()
    }

    /// The adaptations that requests like this one are known to need.
    pub(super) fn recall(
        &self,
        unadapted: &Outgoing<'_>,
        extra: &Map<String, Value>,
    ) -> Vec<Adaptation> {
        let needs = lock(&self.needs);
        if needs.is_empty() {
            return Vec::new();
        }
        let known = ASPECTS.iter().filter_map(|aspect| needs.get(aspect.key(unadapted, extra)));
        let known = known.filter(|need| need.is_confirmed);
        known.flat_map(|need| need.adaptations.iter().cloned()).collect()
    }

    /// Notes that a request got through with the adaptations `used`, having started with `recalled`.
    pub(super) fn succeeded(
        &self,
        unadapted: &Outgoing<'_>,
        extra: &Map<String, Value>,
        recalled: &[Adaptation],
        used: &[Adaptation],
    ) {
        let mut needs = lock(&self.needs);
        if needs.is_empty() && used.is_empty() {
            return;
        }
        for aspect in ASPECTS {
            let key = aspect.key(unadapted, extra);
            let needed = aspect.among(used);
            if needed.is_empty() {
                needs.remove(key);
            } else if needed != aspect.among(recalled) {
                let is_confirmed = needs.get(key).is_some_and(|last| last.adaptations == needed);
                needs.insert(key, Need { adaptations: needed, is_confirmed });
            }
        }
    }

    /// Notes that `body` drew a 500, and says whether to take that for a refusal. It is taken for one
    /// the second time. Only every eighth time after that is, so an outage draws few extra requests.
    pub(super) fn is_lasting_failure(&self, body: &[u8]) -> bool {
        let (mut failures, key) = (lock(&self.failures), hash(body));
        let count = failures.get(key).map_or(1, |count| count.wrapping_add(1));
        failures.insert(key, count);
        count % 8 == 2
    }

    /// Notes that `body` got through, as it was or adapted, so that its count starts again.
    pub(super) fn forget_failures(&self, body: &[u8]) {
        if lock(&self.failures).is_empty() {
            return;
        }
        let key = hash(body);
        lock(&self.failures).remove(key);
    }
}

impl Aspect {
    /// Those of `adaptations` that depend on this.
    fn among(self, adaptations: &[Adaptation]) -> Vec<Adaptation> {
        let depends = |adaptation: &&Adaptation| match adaptation {
            Adaptation::NoSchema => self == Self::Schema,
            // That is about one conversation, and says nothing of the next.
            Adaptation::NoEarlierReasoning => false,
            _ => self == Self::Options,
        };
        adaptations.iter().filter(depends).cloned().collect()
    }

    /// Equal for requests that are alike in this. Tools and the user's own fields bear on everything.
    fn key(self, unadapted: &Outgoing<'_>, extra: &Map<String, Value>) -> u64 {
        let request = unadapted.request;
        let context = (extra, request.tools.is_empty());
        match self {
            Self::Schema => hash((context, unadapted.schema().map(RawValue::get))),
            Self::Options => {
                // One seed is as good as another, but a temperature may be out of range.
                let plain: Vec<_> = unadapted
                    .plain_options()
                    .map(|(name, value)| {
                        (name, if name.ends_with("seed") { Value::Null } else { value })
                    })
                    .collect();
                let others = (request.effort, request.max_tokens);
                hash((context, unadapted.streams(), plain, others, has_audio(request)))
            }
        }
    }
}

/// Only one of `OpenAI`'s two APIs takes it.
fn has_audio(request: &Request) -> bool {
    let mut parts = request.turns.iter().flat_map(Turn::parts);
    parts.any(|part| matches!(part, Part::Media(media) if media.media_type().starts_with("audio/")))
}

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(value)
}

/// Values that each last for [`LIFETIME`].
struct ExpiringMap<V>(HashMap<u64, (V, Instant)>);

impl<V> Default for ExpiringMap<V> {
    fn default() -> Self {
        Self(HashMap::new())
    }
}

impl<V> ExpiringMap<V> {
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn get(&self, key: u64) -> Option<&V> {
        let (value, since) = self.0.get(&key)?;
        (since.elapsed() < LIFETIME).then_some(value)
    }

    fn insert(&mut self, key: u64, value: V) {
        if self.0.len() >= CAPACITY {
            self.0.clear();
        }
        self.0.insert(key, (value, Instant::now()));
    }

    fn remove(&mut self, key: u64) {
        self.0.remove(&key);
    }
}
