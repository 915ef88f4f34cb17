mod content;

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

/// An image, a PDF or another file. As a contract's argument, or anywhere inside one, it is sent
/// as media, and a file of text is sent as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename = "contract::Media")]
#[doc(alias = "attachment", alias = "document", alias = "file", alias = "image")]
pub struct Media {
    media_type: String,
    source: MediaSource,
}

/// Where the content of a [`Media`] is.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MediaSource {
    /// Here, in base64.
    Base64(Arc<str>),
    /// At a URL, which the provider fetches.
    Url(String),
}

/// What a [`Media`] is, which decides where a request has a place for it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MediaKind {
    /// A picture made of pixels. An SVG is text.
    Image,
    /// A PDF.
    Pdf,
    /// A sound.
    Audio,
    /// A film.
    Video,
    /// Text, such as CSV, Markdown, JSON or source code, with its content.
    Text(String),
    /// Anything else, such as an archive, text in an unknown encoding, or text at a URL.
    Other,
}

impl Media {
    /// The name of the struct that it serializes as, by which a serializer can know one.
    pub const SERDE_NAME: &str = "contract::Media";

    /// Reads a file. Its bytes give its type, whatever its name is.
    ///
    /// Text must be in UTF-8, or in UTF-16 with a byte order mark. A file that is empty, or is
    /// neither text nor of a known format, is an [`InvalidInput`](io::ErrorKind::InvalidInput) error.
    pub fn from_path(path: impl AsRef<Path>) -> io::Result<Self> {
        let path = path.as_ref();
        let bytes = std::fs::read(path)?;
        let refuse = |problem: &str| {
            io::Error::new(io::ErrorKind::InvalidInput, format!("{} {problem}", path.display()))
        };
        if bytes.is_empty() {
            return Err(refuse("is empty"));
        }
        match content::signature(&bytes) {
            Some(media_type) => Ok(Self::encode(media_type.into(), &bytes)),
            None if content::text(&bytes).is_some() => {
                Ok(Self::encode("text/plain".into(), &bytes))
            }
            None => Err(refuse(
                "is neither UTF-8 text nor of a known format: convert it, or give its type to \
                 `Media::bytes`",
            )),
        }
    }

    /// Content of a type such as `image/png` or `text/csv`.
    ///
    /// If the bytes have the signature of another format, they decide: a JPEG that is called
    /// `image/png` or `application/octet-stream` becomes `image/jpeg`.
    pub fn bytes(media_type: impl Into<String>, bytes: impl AsRef<[u8]>) -> Self {
        let (given, bytes) = (media_type.into(), bytes.as_ref());
        match content::signature(bytes) {
            Some(found) if overrules(found, &given) => Self::encode(found.into(), bytes),
            _ => Self::encode(given, bytes),
        }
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

    /// What it is. Text is decoded anew each time.
    ///
    /// ```
    /// use contract_model::message::{Media, MediaKind};
    ///
    /// let table = Media::bytes("text/csv", "city,people\nOslo,717710");
    /// assert_eq!(table.kind(), MediaKind::Text("city,people\nOslo,717710".into()));
    /// assert_eq!(Media::url("image/png", "https://example.com/a.png").kind(), MediaKind::Image);
    /// ```
    pub fn kind(&self) -> MediaKind {
        // Text has too many types to list, and wrong ones too: Windows calls a CSV file
        // `application/vnd.ms-excel`. So the content is asked.
        match MediaKind::of_type(&self.media_type) {
            MediaKind::Other => self.text().map_or(MediaKind::Other, MediaKind::Text),
            kind => kind,
        }
    }

    fn text(&self) -> Option<String> {
        let MediaSource::Base64(data) = &self.source else { return None };
        let bytes = BASE64_STANDARD.decode(&**data).ok()?;
        Some(content::text(&bytes)?.into_owned())
    }

    fn encode(media_type: String, bytes: &[u8]) -> Self {
        Self { media_type, source: MediaSource::Base64(BASE64_STANDARD.encode(bytes).into()) }
    }
}

impl MediaKind {
    /// What a type says without the content, which is never `Text`.
    fn of_type(media_type: &str) -> Self {
        let essence = media_type.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
        match essence.split_once('/') {
            Some(("image", subtype)) if subtype != "svg+xml" => Self::Image,
            Some(("application", "pdf")) => Self::Pdf,
            Some(("audio", _)) => Self::Audio,
            Some(("video", _)) => Self::Video,
            _ => Self::Other,
        }
    }
}

/// Whether the type that a signature shows should replace the one that was given.
fn overrules(found: &str, given: &str) -> bool {
    let found = MediaKind::of_type(found);
    match MediaKind::of_type(given) {
        // `audio/mp4` has the signature of `video/mp4`, and raw samples may start like anything.
        MediaKind::Audio | MediaKind::Video => found == MediaKind::Audio,
        // Many formats are a ZIP file inside, so the given type may well say more.
        MediaKind::Other => found != MediaKind::Other,
        _ => true,
    }
}

impl fmt::Debug for MediaSource {
    // The content may be megabytes, and a signed URL's query is a key.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Base64(data) => {
                write!(f, "Base64({} bytes)", data.trim_end_matches('=').len() * 3 / 4)
            }
            Self::Url(url) => {
                let address = url.split('?').next().unwrap_or_default();
                let shown: String = address.chars().take(200).collect();
                let cut = if shown.len() < url.len() { "…" } else { "" };
                write!(f, "Url({shown:?}{cut})")
            }
        }
    }
}
