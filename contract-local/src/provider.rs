//! The engine as a [`Provider`]: one request at a time, on a blocking thread.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use contract_runtime::BoxFuture;
use contract_runtime::model::{Deltas, ModelError, Provider, Reply, Request};
use tokio::sync::{Mutex, mpsc};
use tokio::task::spawn_blocking;

use crate::engine::Engine;
use crate::error::{AtPath, LoadError};
use crate::hub::Hub;

/// A language model in this process. Give it to [`Model::new`](contract_runtime::Model::new).
///
/// Clones share the weights, and requests take turns.
#[derive(Clone)]
pub struct LocalModel {
    name: Arc<str>,
    engine: Arc<Mutex<Engine>>,
}

impl LocalModel {
    /// Loads the Hugging Face repository `owner/name` or `owner/name@revision`, which is downloaded
    /// into the user's cache the first time. See [`Hub::from_env`] for the variables that apply.
    pub async fn from_hub(repository: &str) -> Result<Self, LoadError> {
        let folder = Hub::from_env()?.download(repository).await?;
        Self::load(repository, folder).await
    }

    /// Loads a folder with `config.json`, `tokenizer.json`, `tokenizer_config.json` and weights in
    /// safetensors, as the `transformers` library saves them.
    pub async fn from_folder(folder: impl Into<PathBuf>) -> Result<Self, LoadError> {
        let folder = folder.into();
        Self::load(&folder.display().to_string(), folder).await
    }

    async fn load(name: &str, folder: PathBuf) -> Result<Self, LoadError> {
        let path = folder.clone();
        let engine = spawn_blocking(move || Engine::load(&path)).await.at(&folder)??;
        Ok(Self { name: format!("local/{name}").into(), engine: Arc::new(Mutex::new(engine)) })
    }
}

impl Provider for LocalModel {
    fn name(&self) -> &str {
        &self.name
    }

    fn concurrency(&self) -> Option<usize> {
        Some(1)
    }

    fn complete<'a>(
        &'a self,
        request: &'a Request,
        deltas: Option<&'a Deltas>,
    ) -> BoxFuture<'a, Result<Reply, ModelError>> {
        Box::pin(async move {
            let mut engine = Arc::clone(&self.engine).lock_owned().await;
            let request = request.clone();
            // Dropping this future closes the channel, which stops the engine at its next step.
            let (sender, mut pieces) = mpsc::channel(1);
            let reply = spawn_blocking(move || engine.reply(&request, &sender));
            while let Some(piece) = pieces.recv().await {
                if let Some(deltas) = deltas {
                    deltas.send(&piece).await;
                }
            }
            reply.await?
        })
    }
}

impl fmt::Debug for LocalModel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("LocalModel").field(&self.name).finish()
    }
}
