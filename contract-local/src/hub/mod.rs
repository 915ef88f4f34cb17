//! From a Hugging Face repository to a folder in the user's cache.

mod download;
mod repository;

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::fs;

use crate::error::{AtPath, LoadError};
use download::Download;
use repository::Repository;

/// Where models are downloaded from, and where they are kept.
///
/// [`LocalModel::from_hub`](crate::LocalModel::from_hub) uses [`Hub::from_env`]. For other settings,
/// give the result of [`download`](Self::download) to
/// [`LocalModel::from_folder`](crate::LocalModel::from_folder).
#[derive(Clone)]
pub struct Hub {
    endpoint: String,
    token: Option<String>,
    cache: PathBuf,
}

impl Hub {
    /// A hub at this base URL, with no token, whose models are kept in the folder `cache`.
    pub fn new(endpoint: impl Into<String>, cache: impl Into<PathBuf>) -> Self {
        Self { endpoint: endpoint.into(), token: None, cache: cache.into() }
    }

    /// The settings that Hugging Face's own tools would use.
    ///
    /// The endpoint is `HF_ENDPOINT`, else `https://huggingface.co`, and the token is `HF_TOKEN`.
    /// Models go in a folder `contract` inside the first of `HF_HUB_CACHE`, `HF_HOME`,
    /// `$XDG_CACHE_HOME/huggingface` and `~/.cache/huggingface`.
    pub fn from_env() -> Result<Self, LoadError> {
        let path = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let text = |name| std::env::var(name).ok().filter(|text| !text.trim().is_empty());
        let caches = path("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let cache = path("HF_HUB_CACHE")
            .or_else(|| path("HF_HOME"))
            .or_else(|| Some(caches?.join("huggingface")))
            .ok_or_else(|| LoadError::Config("there is no home folder: set `HF_HOME`".into()))?;
        Ok(Self {
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            token: text("HF_TOKEN"),
            cache: cache.join("contract"),
        })
    }

    /// Sets the access token, for private and gated repositories.
    #[must_use]
    pub fn with_token(self, token: impl Into<String>) -> Self {
        Self { token: Some(token.into()), ..self }
    }

    /// The folder that holds `owner/name` or `owner/name@revision`, downloaded if need be.
    ///
    /// A model that is in the cache is used as it is, without the network.
    pub async fn download(&self, repository: &str) -> Result<PathBuf, LoadError> {
        let repository: Repository = repository.parse()?;
        let home = self.cache.join(repository.folder());
        // This folder appears by one rename, so if it exists, it is whole.
        let model = home.join("model");
        if fs::try_exists(&model).await.at(&model)? {
            return Ok(model);
        }

        fs::create_dir_all(&home).await.at(&home)?;
        let lock = home.join("lock");
        let _lock = acquire(&lock).await.at(&lock)?;
        if fs::try_exists(&model).await.at(&model)? {
            return Ok(model);
        }

        // Whatever is here was left by a process that was killed.
        let partial = home.join("partial");
        fs::create_dir_all(&partial).await.at(&partial)?;
        fs::remove_dir_all(&partial).await.at(&partial)?;
        fs::create_dir(&partial).await.at(&partial)?;
        let staging = tempfile::tempdir_in(&partial).at(&partial)?;
        Download::new(self, repository, staging.path())?.run().await?;
        fs::rename(staging.path(), &model).await.at(&model)?;
        Ok(model)
    }
}

/// Waits for other downloads of the same model. It polls, so that dropping the future ends the wait.
async fn acquire(path: &Path) -> std::io::Result<std::fs::File> {
    let file = fs::File::create(path).await?.into_std().await;
    while !fs4::fs_std::FileExt::try_lock_exclusive(&file)? {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(file)
}

impl fmt::Debug for Hub {
    // An endpoint may hold a password, so it stays out, like the token.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Hub").field("cache", &self.cache).finish_non_exhaustive()
    }
}
