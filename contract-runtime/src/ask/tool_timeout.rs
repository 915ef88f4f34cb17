//! A timeout for a tool, which does not count the time that the caller took.
//!
//! A tool runs only while its contract is polled. In a buffered stream whose consumer is busy for a
//! minute, a tool of two quick steps waits that minute between them. That is no fault of the tool's,
//! and giving it up would leave its outcome unknown.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

use tokio::time::{Instant, sleep};

use crate::lock;

/// `future`'s output, or `None` once it has taken `limit`. The clock stops from when the future is
/// woken until it is polled.
pub(super) async fn run<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
    let mut future = pin!(future);
    let mut timer = pin!(sleep(limit));
    let relay = Arc::new(Relay::default());
    let waker = Waker::from(relay.clone());
    poll_fn(|context| {
        if let Some(woken_at) = relay.start_poll(context.waker())
            && woken_at <= timer.deadline()
            && let Some(later) = timer.deadline().checked_add(woken_at.elapsed())
        {
            timer.as_mut().reset(later);
        }
        let polled = future.as_mut().poll(&mut Context::from_waker(&waker));
        relay.end_poll();
        if let Poll::Ready(output) = polled {
            return Poll::Ready(Some(output));
        }
        timer.as_mut().poll(context).map(|()| None)
    })
    .await
}

/// Passes a wake-up on to the task, and notes when it came.
#[derive(Default)]
struct Relay(Mutex<Wakeup>);

#[derive(Default)]
struct Wakeup {
    task: Option<Waker>,
    at: Option<Instant>,
}

impl Relay {
    /// When the future was woken, if it was.
    fn start_poll(&self, task: &Waker) -> Option<Instant> {
        let mut wakeup = lock(&self.0);
        wakeup.task = Some(task.clone());
        wakeup.at.take()
    }

    /// A future that woke itself has been working until now, and that time does count.
    fn end_poll(&self) {
        if let Some(at) = &mut lock(&self.0).at {
            *at = Instant::now();
        }
    }
}

impl Wake for Relay {
    fn wake(self: Arc<Self>) {
        let task = {
            let mut wakeup = lock(&self.0);
            wakeup.at.get_or_insert_with(Instant::now);
            wakeup.task.clone()
        };
        if let Some(task) = task {
            task.wake();
        }
    }
}
