use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};

/// An image or a PDF. As a contract's argument, or anywhere inside one, it is sent as media.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "contract::Media")]
pub struct Media {
    media_type: String,
    source: MediaSource,
}

/// Where the content of a [`Media`] is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MediaSource {
    /// Here, in base64.
    Base64(std::sync::Arc<str>),
    /// At a URL, which the provider fetches.
    Url(String),
}

impl Media {
    /// The name of the struct that it serializes as, by which a serializer can know one.
    pub const SERDE_NAME: &str = "contract::Media";

    /// Reads a file, whose extension gives its type: `png`, `jpg`, `jpeg`, `gif`, `webp` or `pdf`.
    pub fn from_path(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let media_type = match extension.to_str() {
            Some("png") => "image/png",
            Some("jpg" | "jpeg") => "image/jpeg",
            Some("gif") => "image/gif",
            Some("webp") => "image/webp",
            Some("pdf") => "application/pdf",
            _ => {
                let path = path.display();
                let why = format!("the name of {path} gives no media type: use `Media::bytes`");
                return Err(io::Error::new(io::ErrorKind::InvalidInput, why));
            }
        };
        Ok(Self::bytes(media_type, std::fs::read(path)?))
    }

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
