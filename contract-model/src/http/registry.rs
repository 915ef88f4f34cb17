//! What equal models share, kept between one handle and the next.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};
use std::time::Duration;

use tokio::time::Instant;

use super::adapt::Memory;
use super::endpoint::Endpoint;
use super::services::Service;
use super::settings::{ClientOptions, Identity};
use crate::lock;
use crate::transport::{Gate, Route};
use crate::{InvalidModel, Model};

/// How long what was learnt of a model is kept while nobody uses it.
const KEPT_FOR: Duration = Duration::from_secs(600);
/// So many entries are too few to be worth a sweep.
const FEW: usize = 64;

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Registry {
    entries: HashMap<Identity, Entry>,
    /// How many entries the last sweep left.
    kept: usize,
}

struct Entry {
    /// With the default options.
    model: Model,
    gate: Arc<Gate>,
    memory: Arc<Memory>,
    created: Instant,
}

/// The model with this identity, on the gate that it shares with its equals.
pub(super) fn model(
    service: &'static Service,
    identity: &Identity,
    options: Option<ClientOptions>,
) -> Result<Model, InvalidModel> {
    let build = |options, gate: &Arc<Gate>, memory: &Arc<Memory>| {
        let endpoint = Endpoint::new(service, identity, options, memory.clone())?;
        Ok(Model::on(Route::new(Arc::new(endpoint), gate.clone())))
    };
    let share = |entry: &Entry| match options {
        Some(options) => build(options, &entry.gate, &entry.memory),
        None => Ok(entry.model.clone()),
    };
    let mut registry = lock(&REGISTRY);
    if let Some(entry) = registry.entries.get(identity) {
        return share(entry);
    }
    let gate = Arc::new(Gate::default());
    let memory = Arc::new(Memory::default());
    let model = build(ClientOptions::default(), &gate, &memory)?;
    let entry = Entry { model, gate, memory, created: Instant::now() };
    registry.sweep();
    share(registry.entries.entry(identity.clone()).or_insert(entry))
}

impl Registry {
    /// Frees unused entries each time that their number has doubled, so at a constant cost each.
    fn sweep(&mut self) {
        if self.entries.len() >= FEW.max(self.kept * 2) {
            let now = Instant::now();
            self.entries.retain(|_, entry| entry.is_held() || entry.is_worth_keeping(now));
            self.entries.shrink_to(self.entries.len() * 2);
            self.kept = self.entries.len();
        }
    }
}

impl Entry {
    /// The entry itself holds the gate twice: here, and in its model.
    fn is_held(&self) -> bool {
        self.model.is_shared() || Arc::strong_count(&self.gate) > 2
    }

    fn is_worth_keeping(&self, now: Instant) -> bool {
        let last_used = self.gate.last_used().unwrap_or(self.created);
        now - last_used < KEPT_FOR && (self.gate.has_learnt() || !self.memory.is_empty())
    }
}
