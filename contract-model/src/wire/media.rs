//! Media as the formats take it.

use serde::{Serialize, Serializer};

use super::Outgoing;
use crate::InvalidRequest;
use crate::message::{Media, MediaKind, MediaSource};

/// The images that every provider with vision takes.
const COMMON_IMAGES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

/// Media that is not text.
#[derive(Clone, Copy)]
pub(super) struct Attachment<'a> {
    pub(super) media: &'a Media,
    pub(super) kind: AttachmentKind,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum AttachmentKind {
    CommonImage,
    OtherImage,
    Pdf,
    Audio,
    Video,
    Other,
}

/// What a [`Media`] is sent as.
pub(super) enum Sent<'a> {
    Text(String),
    Attachment(Attachment<'a>),
}

impl<'a> Sent<'a> {
    pub(super) fn of(media: &'a Media) -> Self {
        let kind = match media.kind() {
            MediaKind::Text(text) => return Self::Text(text),
            MediaKind::Image if COMMON_IMAGES.contains(&media.media_type()) => {
                AttachmentKind::CommonImage
            }
            MediaKind::Image => AttachmentKind::OtherImage,
            MediaKind::Pdf => AttachmentKind::Pdf,
            MediaKind::Audio => AttachmentKind::Audio,
            MediaKind::Video => AttachmentKind::Video,
            MediaKind::Other => AttachmentKind::Other,
        };
        Self::Attachment(Attachment { media, kind })
    }
}

impl Attachment<'_> {
    pub(super) fn is_url(self) -> bool {
        matches!(self.media.source(), MediaSource::Url(_))
    }

    /// The error for a provider that cannot take it.
    pub(super) fn unsupported(self, outgoing: &Outgoing<'_>) -> InvalidRequest {
        let (provider, media_type) = (outgoing.provider, self.media.media_type());
        let how = if self.is_url() { " by its URL: try `Media::bytes`" } else { "" };
        InvalidRequest(format!("{provider} cannot take media of the type {media_type:?}{how}"))
    }
}

/// Its URL, or a data URL that is written straight into the body.
impl Serialize for Attachment<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.media.source() {
            MediaSource::Url(url) => serializer.serialize_str(url),
            MediaSource::Base64(data) => {
                let media_type = self.media.media_type();
                serializer.collect_str(&format_args!("data:{media_type};base64,{data}"))
            }
        }
    }
}
