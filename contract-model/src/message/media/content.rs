//! What a file's bytes show it to be.

use std::borrow::Cow;

/// The type of the format whose signature the bytes have.
pub(super) fn signature(bytes: &[u8]) -> Option<&'static str> {
    // A PDF may be text throughout.
    if bytes.trim_ascii_start().starts_with(b"%PDF-") {
        return Some("application/pdf");
    }
    // Some signatures are letters, so a table that starts with `BMI,` would pass for a bitmap.
    // Each of those formats has a zero byte, which text in no 8-bit encoding has.
    let starts_with_ascii = bytes.first().is_some_and(u8::is_ascii);
    if (starts_with_ascii && !bytes.contains(&0)) || text(bytes).is_some() {
        return None;
    }
    // Providers know these by other names than `infer` does.
    Some(match infer::get(bytes)?.mime_type() {
        "audio/m4a" => "audio/mp4",
        "audio/opus" => "audio/ogg",
        "audio/x-aiff" => "audio/aiff",
        "audio/x-flac" => "audio/flac",
        "audio/x-wav" => "audio/wav",
        "image/heif" => "image/heic",
        media_type => media_type,
    })
}

/// The text without its byte order mark, if the bytes are UTF-8, or UTF-16 with such a mark.
pub(super) fn text(bytes: &[u8]) -> Option<Cow<'_, str>> {
    let text: Cow<'_, str> = match bytes {
        [0xFF, 0xFE, rest @ ..] => utf16(rest, u16::from_le_bytes)?.into(),
        [0xFE, 0xFF, rest @ ..] => utf16(rest, u16::from_be_bytes)?.into(),
        [0xEF, 0xBB, 0xBF, rest @ ..] | rest => str::from_utf8(rest).ok()?.into(),
    };
    if text.contains('\0') { None } else { Some(text) }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Option<String> {
    let (pairs, []) = bytes.as_chunks() else { return None };
    char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<_, _>>().ok()
}
