//! What a file is taken for.

use std::io;

use contract_model::message::{Media, MediaKind};

const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const JPEG: &[u8] = b"\xFF\xD8\xFF\xE0\0\x10JFIF\0";
const WAV: &[u8] = b"RIFF\x24\0\0\0WAVEfmt ";
const MP4: &[u8] = b"\0\0\0\x10ftypisom\0\0\x02\0";
const ZIP: &[u8] = b"PK\x03\x04\x14\0\0\0";

fn read(name: &str, bytes: &[u8]) -> io::Result<Media> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    Media::from_path(path)
}

#[test]
fn the_bytes_of_a_file_give_its_type_whatever_its_name() {
    let files: [(&[u8], _, _); 10] = [
        (PNG, "image/png", MediaKind::Image),
        (JPEG, "image/jpeg", MediaKind::Image),
        (b"GIF89a\x01\0\x01\0", "image/gif", MediaKind::Image),
        (b"RIFF\x24\0\0\0WEBPVP8 ", "image/webp", MediaKind::Image),
        (b"%PDF-1.4\n1 0 obj\n", "application/pdf", MediaKind::Pdf),
        (b"\r\n%PDF-1.7\n%\xE2\xE3\xCF\xD3\n", "application/pdf", MediaKind::Pdf),
        (WAV, "audio/wav", MediaKind::Audio),
        (b"ID3\x04\0\0\0\0\0\0", "audio/mpeg", MediaKind::Audio),
        (MP4, "video/mp4", MediaKind::Video),
        (ZIP, "application/zip", MediaKind::Other),
    ];
    for (bytes, media_type, kind) in files {
        for name in ["scan.png", "scan.PDF", "scan.txt", "scan"] {
            let media = read(name, bytes).unwrap();
            assert_eq!((media.media_type(), &media.kind()), (media_type, &kind));
        }
    }
}

#[test]
fn text_is_text_even_if_it_starts_like_a_signature() {
    let texts = [
        "city,people\nTromsø,78745\n",
        "{\"a\": 1}",
        "#!/bin/sh\necho \x1b[1m",
        "<svg xmlns=\"http://www.w3.org/2000/svg\"/>",
        "BMI,age\n22,40\n",
        "GIF or PNG?",
        "ID3,name\n",
        "# Notes\nA PDF starts with `%PDF-1.7`.",
        "Éa PDF starts with `%PDF-1.7`.",
    ];
    for text in texts {
        assert_eq!(read("a.pdf", text.as_bytes()).unwrap().kind(), MediaKind::Text(text.into()));
    }
}

#[test]
fn a_byte_order_mark_gives_the_encoding_and_is_no_part_of_the_text() {
    let marked = "\u{FEFF}Tromsø 🌧";
    let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [marked.as_bytes(), &little, &big] {
        assert_eq!(read("a.csv", bytes).unwrap().kind(), MediaKind::Text("Tromsø 🌧".into()));
    }
}

#[test]
fn a_file_of_no_known_kind_is_refused_by_name() {
    let files: [(&[u8], _); 4] = [
        (b"", "is empty"),
        (b"\x07\0\x13\x37", "nor of a known format"),
        (b"BMI;Gr\xF6\xDFe\n", "neither UTF-8"),
        (b"\xFF\xFEa\0b", "neither UTF-8"),
    ];
    for (bytes, problem) in files {
        let error = read("scan.png", bytes).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::InvalidInput);
        let message = error.to_string();
        assert!(message.contains("scan.png") && message.contains(problem), "{message}");
    }
}

#[test]
fn a_given_type_yields_only_to_a_signature_that_contradicts_it() {
    let cases: [(_, &[u8], _); 10] = [
        ("image/png", JPEG, "image/jpeg"),
        ("image/jpg", JPEG, "image/jpeg"),
        ("application/pdf", PNG, "image/png"),
        ("application/pdf", ZIP, "application/zip"),
        ("application/octet-stream", b"%PDF-1.4", "application/pdf"),
        ("audio/mpeg", WAV, "audio/wav"),
        ("audio/mp4", MP4, "audio/mp4"),
        ("audio/L16", b"\0\0\x01\0\x02\0", "audio/L16"),
        ("application/vnd.apple.pages", ZIP, "application/vnd.apple.pages"),
        ("image/png", b"no signature", "image/png"),
    ];
    for (given, bytes, expected) in cases {
        assert_eq!(Media::bytes(given, bytes).media_type(), expected, "{given}");
    }
}

#[test]
fn text_is_known_by_its_content_under_any_general_type() {
    for given in ["text/csv; charset=utf-8", "application/vnd.ms-excel", "image/svg+xml", ""] {
        assert_eq!(Media::bytes(given, "a,b").kind(), MediaKind::Text("a,b".into()), "{given}");
    }
    assert_eq!(Media::bytes("text/csv", b"Gr\xF6\xDFe").kind(), MediaKind::Other);
    assert_eq!(Media::url("text/csv", "https://example.com/a").kind(), MediaKind::Other);
    assert_eq!(Media::url("Application/PDF; v=1", "https://example.com/a").kind(), MediaKind::Pdf);
}

#[test]
fn a_damaged_file_keeps_its_bytes() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..5000 {
        let start = random.choice([PNG, WAV, MP4, ZIP, b"\0\0\0\x18ftyp", b"\xFF\xFE"]).unwrap();
        let mut bytes = start[..random.usize(..=start.len())].to_vec();
        bytes.extend(std::iter::repeat_with(|| random.u8(..)).take(bytes.len() * 9));
        let (unknown, sound) = (Media::bytes("", &bytes), Media::bytes("audio/L16", &bytes));
        assert_eq!(unknown.source(), sound.source());
        assert_eq!(sound.kind(), MediaKind::Audio);
    }
}

#[test]
fn debug_shows_neither_the_content_nor_a_query() {
    let shown = |media: Media| format!("{:?}", media.source());
    assert_eq!(shown(Media::bytes("image/png", vec![7; 100_000])), "Base64(100000 bytes)");
    let signed = Media::url("image/png", "https://example.com/a.png?sig=secret");
    assert_eq!(shown(signed), r#"Url("https://example.com/a.png"…)"#);
    let inline = Media::url("image/png", format!("data:image/png;base64,{}", "A".repeat(100_000)));
    assert!(shown(inline).len() < 300);
}

#[test]
fn the_serialized_form_is_the_released_one() {
    let json = r#"{"media_type":"text/csv","source":{"base64":"YSxi"}}"#;
    let media = Media::bytes("text/csv", "a,b");
    assert_eq!(serde_json::to_string(&media).unwrap(), json);
    assert_eq!(serde_json::from_str::<Media>(json).unwrap(), media);
}
