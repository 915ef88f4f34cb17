//! Fetches a model's files, the small ones first, so that an unusable model costs little.

use std::path::Path;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use reqwest::{Client, Response, StatusCode};
use serde::de::IgnoredAny;
use tokio::io::{AsyncWriteExt, BufWriter};

use super::{Hub, Repository};
use crate::error::{BoxError, LoadError};
use crate::files::{self, ChatTemplate, Config, is_plain_name, weights};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// Generous, because a mirror may fetch a whole file before it sends the first byte.
const READ_TIMEOUT: Duration = Duration::from_mins(5);
const PROGRESS: &str = "{msg} {wide_bar} {bytes}/{total_bytes}, {eta} left";

pub(super) struct Download<'a> {
    hub: &'a Hub,
    client: Client,
    repository: Repository,
    folder: &'a Path,
}

impl<'a> Download<'a> {
    pub(super) fn new(
        hub: &'a Hub,
        repository: Repository,
        folder: &'a Path,
    ) -> Result<Self, LoadError> {
        let client = Client::builder()
            .user_agent(concat!(env!("CARGO_PKG_NAME"), "/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(READ_TIMEOUT)
            .build()
            .map_err(|error| LoadError::Config(format!("cannot set up HTTP: {error}")))?;
        Ok(Self { hub, client, repository, folder })
    }

    pub(super) async fn run(mut self) -> Result<(), LoadError> {
        self.require(files::CONFIG).await?;
        Config::read(self.folder)?;

        self.require(files::TOKENIZER_CONFIG).await?;
        self.fetch(files::CHAT_TEMPLATE).await?;
        ChatTemplate::read(self.folder)?;

        self.require(files::TOKENIZER).await?;
        self.fetch(files::GENERATION_CONFIG).await?;
        self.fetch(files::WEIGHTS_INDEX).await?;
        for shard in weights::shards(self.folder)? {
            self.require(&shard).await?;
        }
        Ok(())
    }

    async fn require(&mut self, file: &str) -> Result<(), LoadError> {
        if self.fetch(file).await? {
            Ok(())
        } else {
            Err(self.failed(file, "there is no such repository, revision or file".into()))
        }
    }

    /// Whether the repository has this file.
    async fn fetch(&mut self, file: &str) -> Result<bool, LoadError> {
        let saved = match self.request(file).await {
            Ok(None) => return Ok(false),
            Ok(Some(response)) => self.save(file, response).await,
            Err(error) => Err(error),
        };
        saved.map(|()| true).map_err(|error| self.failed(file, error))
    }

    async fn request(&mut self, file: &str) -> Result<Option<Response>, BoxError> {
        let Self { hub, repository, .. } = self;
        let endpoint = hub.endpoint.trim().trim_end_matches('/');
        let url = format!("{endpoint}/{repository}/resolve/{}/{file}", repository.revision);
        let mut request = self.client.get(url);
        if let Some(token) = &hub.token {
            // reqwest leaves this header out when a redirect leads to another host.
            request = request.bearer_auth(token.trim());
        }
        // The URL of a redirect is signed, which makes it a secret.
        let response = request.send().await.map_err(reqwest::Error::without_url)?;

        // Staying on one commit keeps a push in mid-download from mixing two versions.
        let commit = response.headers().get("x-repo-commit").and_then(|value| value.to_str().ok());
        if let Some(commit) = commit.filter(|commit| is_plain_name(commit)) {
            commit.clone_into(&mut repository.revision);
        }
        match response.status() {
            StatusCode::OK => Ok(Some(response)),
            StatusCode::NOT_FOUND => Ok(None),
            status @ (StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) => Err(format!(
                "the hub answered {status}: check the name, and set `HF_TOKEN` if the repository \
                 is private or gated"
            )
            .into()),
            status => Err(format!("the hub answered {status}").into()),
        }
    }

    async fn save(&self, file: &str, mut response: Response) -> Result<(), BoxError> {
        // The bar is drawn on stderr, and only if that is a terminal.
        let progress = response
            .content_length()
            .map_or_else(ProgressBar::no_length, ProgressBar::new)
            .with_style(ProgressStyle::with_template(PROGRESS)?)
            .with_message(format!("{}/{file}", self.repository))
            .with_finish(ProgressFinish::AndClear);
        let path = self.folder.join(file);
        let mut writer = BufWriter::with_capacity(1 << 20, tokio::fs::File::create(&path).await?);
        while let Some(chunk) = response.chunk().await.map_err(reqwest::Error::without_url)? {
            writer.write_all(&chunk).await?;
            progress.inc(chunk.len() as u64);
        }
        writer.flush().await?;
        writer.get_ref().sync_all().await?;
        tokio::task::spawn_blocking(move || check_whole(&path)).await?
    }

    fn failed(&self, file: &str, source: BoxError) -> LoadError {
        let repository = self.repository.to_string();
        LoadError::Download { repository, file: file.to_owned(), source }
    }
}

/// HTTP cannot tell a cut-off body of unstated length, or a proxy's page, from the file itself.
fn check_whole(path: &Path) -> Result<(), BoxError> {
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("safetensors") => weights::check_whole(path)?,
        Some("json") => _ = serde_json::from_slice::<IgnoredAny>(&std::fs::read(path)?)?,
        _ => {}
    }
    Ok(())
}
