//! Carries streamed text from a delivery's task to its caller.
//!
//! The provider never waits for the consumer, and the consumer still gets every piece, one at a
//! time and on its own task. What lies between them is at most the text of the replies.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender, WeakUnboundedSender};

use crate::{Deltas, Listener};

enum Piece {
    Text(String),
    Restart,
}

/// The task's end. Dropping it ends the relay, even if a provider has kept a clone of `deltas`.
pub(super) struct Relay {
    pub(super) deltas: Deltas,
    inlet: Arc<Inlet>,
    _open: UnboundedSender<Piece>,
}

struct Inlet {
    pieces: WeakUnboundedSender<Piece>,
    /// The length of the text since the last restart.
    bytes: AtomicU64,
}

/// The caller's end.
pub(super) struct Outlet {
    pieces: UnboundedReceiver<Piece>,
    consumer: Deltas,
}

impl Relay {
    pub(super) fn to(consumer: Deltas) -> (Self, Outlet) {
        let (sender, pieces) = mpsc::unbounded_channel();
        let inlet = Arc::new(Inlet { pieces: sender.downgrade(), bytes: AtomicU64::new(0) });
        let relay = Self { deltas: Deltas::new(inlet.clone()), inlet, _open: sender };
        (relay, Outlet { pieces, consumer })
    }

    /// How much of the current reply has come, roughly.
    pub(super) fn estimated_tokens(&self) -> u64 {
        self.inlet.bytes.load(Relaxed).div_ceil(4)
    }
}

impl Inlet {
    fn send(&self, piece: Piece) {
        if let Some(pieces) = self.pieces.upgrade() {
            // If the caller has gone, this task is about to be stopped.
            _ = pieces.send(piece);
        }
    }
}

impl Listener for Inlet {
    fn text(&self, text: &str) -> bool {
        self.bytes.fetch_add(text.len() as u64, Relaxed);
        self.send(Piece::Text(text.to_owned()));
        false
    }

    fn restart(&self) {
        if self.bytes.swap(0, Relaxed) > 0 {
            self.send(Piece::Restart);
        }
    }
}

impl Outlet {
    /// Hands each piece to the consumer, until the delivery ends.
    pub(super) async fn drain(mut self) {
        while let Some(piece) = self.pieces.recv().await {
            match piece {
                Piece::Text(text) => self.consumer.send(&text).await,
                Piece::Restart => self.consumer.restart(),
            }
        }
    }
}
