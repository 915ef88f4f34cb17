use serde::{Deserialize, Serialize};

/// An image or a PDF.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Media {
    media_type: String,
    source: MediaSource,
}

/// Where the content of a [`Media`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MediaSource {
    /// Here, in base64.
    Base64(std::sync::Arc<str>),
    /// At a URL, which the provider fetches.
    Url(String),
}

impl Media {
    /// Content of a type such as `image/png` or `application/pdf`.
    pub fn bytes(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        use base64::prelude::{BASE64_STANDARD, Engine};
        let source = MediaSource::Base64(BASE64_STANDARD.encode(bytes).into());
        Self { media_type: media_type.into(), source }
    }

    /// Content that the provider fetches. This library never does.
    pub fn url(media_type: impl Into<String>, url: impl Into<String>) -> Self {
        Self { media_type: media_type.into(), source: MediaSource::Url(url.into()) }
    }

    /// The type, such as `image/png`.
    pub fn media_type(&self) -> &str {
        &self.media_type
    }

    /// The content, or its address.
    pub fn source(&self) -> &MediaSource {
        &self.source
    }
}
