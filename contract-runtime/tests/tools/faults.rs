//! A fault at every step of a run, alone and in seeded company, with the job run again after each.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use contract_runtime::model::{ModelError, Reply, Request, Stop};
use contract_runtime::{CallExt, Contract, ErrorKind, Model, Recording, tools};
use contract_tests::fixtures::{ADA, Person, TOO_OLD, ada, last_turn};
use tokio::sync::Notify;

use crate::{Email, results, send, together};

const RECIPIENTS: [&str; 3] = ["bo", "cy", "di"];

#[derive(Clone, Copy, Debug)]
enum Fault {
    /// The process dies here.
    Kill,
    Hang,
    Reset,
    NoQuota,
    CutOff,
    Garbage,
}

const FAULTS: [Fault; 6] =
    [Fault::Kill, Fault::Hang, Fault::Reset, Fault::NoQuota, Fault::CutOff, Fault::Garbage];

#[derive(Default)]
struct World {
    faults: HashMap<usize, Fault>,
    steps: Mutex<usize>,
    sent: Mutex<Vec<String>>,
    killed: Notify,
}

impl World {
    /// Passes one step: a request, or a tool before or after its effect.
    async fn step(&self) -> Option<Fault> {
        let fault = {
            let mut steps = self.steps.lock().unwrap();
            *steps += 1;
            self.faults.get(&(*steps - 1)).copied()
        };
        match fault {
            Some(Fault::Kill) => self.killed.notify_one(),
            Some(Fault::Hang) => {}
            other => return other,
        }
        std::future::pending().await
    }

    /// A model that writes to whomever it has no result for, and does so again after any complaint.
    async fn reply(&self, request: Request) -> Result<Reply, ModelError> {
        let was_sent_to = results(&request).len();
        let complaint = last_turn(&request);
        let reply = match (was_sent_to, request.forbid_calls) {
            (0, _) if !request.forbid_calls => together([send("bo"), send("cy")]),
            (2, false) => send("di"),
            (_, false) if request.turns.len() == 5 => TOO_OLD.into(),
            _ if complaint.contains("/age") && !complaint.contains("no tool") => {
                together(RECIPIENTS.map(send))
            }
            _ => ADA.into(),
        };
        match self.step().await {
            Some(Fault::Reset) => Err(ModelError::new(ErrorKind::Transport, "reset")),
            Some(Fault::NoQuota) => Err(ModelError::new(ErrorKind::Quota, "no credit")),
            Some(Fault::CutOff) => Ok(reply.with_stop(Stop::CutOff { default_limit: Some(9) })),
            Some(_) => Ok("{\"name\": ".into()),
            None => Ok(reply),
        }
    }

    async fn send(&self, to: String) -> Result<(), &'static str> {
        self.step().await.map_or(Ok(()), |_| Err("could not connect"))?;
        self.sent.lock().unwrap().push(to);
        self.step().await.map_or(Ok(()), |_| Err("no receipt"))
    }

    fn model(self: &Arc<Self>) -> Model {
        let world = self.clone();
        Model::from_fn(move |request| {
            let world = world.clone();
            async move { world.reply(request).await }
        })
    }

    /// Runs the job until it is done or can never be, and gives the number of steps.
    async fn run(faults: HashMap<usize, Fault>) -> usize {
        let world = Arc::new(World { faults, ..World::default() });
        let folder = tempfile::tempdir().unwrap();
        let mut finished = false;
        for _ in 0..=world.faults.len() {
            let recording = Recording::resume(folder.path().join("job.json")).unwrap();
            let contract = Contract::<Person>::new("Write to everyone.")
                .tools(tools::from_fn("send", "Send.", |email: Email| world.send(email.to)))
                .timeout(Duration::from_secs(3600))
                .model(world.model().or(world.model()));
            let outcome = tokio::select! {
                outcome = contract.ask().recorded(&recording) => outcome,
                () = world.killed.notified() => continue,
            };
            finished =
                outcome.map_or_else(|e| e.kind() == ErrorKind::UnknownOutcome, |p| p == ada());
            if finished {
                break;
            }
        }
        let sent = world.sent.lock().unwrap();
        for recipient in RECIPIENTS {
            let times = sent.iter().filter(|to| *to == recipient).count();
            assert!(times <= 1, "{sent:?} after {:?}", world.faults);
        }
        assert!(finished, "unfinished after {:?}", world.faults);
        *world.steps.lock().unwrap()
    }
}

#[tokio::test(start_paused = true)]
async fn no_fault_at_any_step_makes_a_call_run_twice() {
    let steps = World::run(HashMap::new()).await;
    assert_eq!(steps, 5 + 2 * 3, "five requests, two of them remedies, and three calls");
    for step in 0..steps {
        for fault in FAULTS {
            World::run([(step, fault)].into()).await;
        }
    }
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..300 {
        let faults =
            (0..4).map(|_| (random.usize(..steps + 4), FAULTS[random.usize(..FAULTS.len())]));
        World::run(faults.collect()).await;
    }
}
