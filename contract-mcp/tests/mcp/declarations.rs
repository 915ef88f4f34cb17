//! Names, schemas and results, as a model sees them.

use contract_runtime::Media;
use contract_runtime::tools::Tool;
use serde_json::{Value, json};

use crate::call;
use crate::server::{Fixture, OLD, SETUPS, Transport, tool};

fn last_run(fixture: &Fixture) -> Value {
    serde_json::from_str(fixture.lines("runs").last().unwrap()).unwrap()
}

#[tokio::test]
async fn names_that_providers_reject_are_mapped_without_collisions() {
    let long = "x".repeat(64);
    let names = [
        ("files.read", "files_read_3"),
        ("files/read", "files_read_4"),
        ("files_read", "files_read"),
        ("files_read_2", "files_read_2"),
        ("2fa", "_2fa"),
        ("größe", "gr__e"),
        ("", "_"),
        (&format!("{long}a"), &long),
        (&format!("{long}b"), &format!("{}_2", &long[..62])),
    ];
    let fixture =
        Fixture::with_tools((Transport::Http, OLD), &names.map(|(name, _)| tool(name))).await;
    let tools = fixture.server().connect().await.unwrap();
    for (remote, shown) in names {
        assert_eq!(call(&tools, shown, json!({})).await.unwrap().content, "done", "{shown}");
        assert_eq!(last_run(&fixture)[0], remote);
    }
}

#[tokio::test]
async fn a_prefix_tells_two_servers_apart() {
    let mail = Fixture::new((Transport::Http, OLD)).await;
    let chat = Fixture::new((Transport::Stdio, OLD)).await;
    let mut tools = mail.server().connect().await.unwrap();
    tools.extend(chat.server().prefix("chat_").only(["send"]).connect().await.unwrap());
    call(&tools, "chat_send", json!({})).await.unwrap();
    assert_eq!((mail.runs(), chat.runs()), (0, 1));
}

#[tokio::test]
async fn any_schema_gives_a_usable_tool() {
    let arguments = json!({ "code": "ab1", "count": 2 });
    let count = json!({ "type": "integer" });
    let schemas = [
        json!({}),
        json!({ "properties": { "code": { "pattern": "(?=a)\\w+" }, "count": count } }),
        json!({ "properties": { "code": { "$ref": "other.json" }, "count": count } }),
        json!({ "properties": { "code": { "type": "text" }, "count": count }, "required": [1] }),
        json!({ "properties": { "code": {}, "count": count }, "if": {}, "then": { "not": false } }),
    ];
    for schema in schemas {
        let listed = json!({ "name": "odd", "inputSchema": schema });
        let fixture = Fixture::with_tools((Transport::Http, OLD), &[listed]).await;
        let tools = fixture.server().connect().await.unwrap();
        let result = call(&tools, "odd", arguments.clone()).await.unwrap();
        assert_eq!(result.content, "done", "{schema}");
        assert_eq!(last_run(&fixture)[1], arguments, "{schema}");

        let spec = tools[0].spec();
        let told = format!("{} {}", spec.description, spec.parameters.schema());
        let rule = &schema["properties"]["code"];
        assert!(rule.is_null() || told.contains(&rule.to_string()), "{told}");
    }
}

#[tokio::test]
async fn bad_arguments_never_reach_the_server() {
    let schema = json!({ "properties": { "count": { "type": "integer" } }, "required": ["count"] });
    let listed = json!({ "name": "order", "inputSchema": schema });
    let fixture = Fixture::with_tools((Transport::Http, OLD), &[listed]).await;
    let tools = fixture.server().connect().await.unwrap();
    assert!(call(&tools, "order", json!({ "count": "many" })).await.unwrap().is_error);
    assert_eq!(fixture.runs(), 0);
}

#[tokio::test]
async fn whatever_is_no_image_or_pdf_becomes_text() {
    let text = |text| json!([{ "type": "text", "text": text }]);
    let blocks = json!([
        { "type": "image", "mimeType": "image/tiff", "data": "AAAA" },
        { "type": "resource", "resource": { "uri": "memo:1", "text": "Call back." } },
        { "type": "resource", "resource": { "uri": "memo:2", "blob": "AAAA" } },
        { "type": "resource_link", "uri": "memo:3", "name": "Minutes" },
    ]);
    let results = [
        (json!({ "structuredContent": { "n": 1 } }), r#"{"n":1}"#),
        (json!({ "content": [], "structuredContent": { "n": 1 } }), r#"{"n":1}"#),
        (json!({ "content": text(r#"{"n": 1}"#), "structuredContent": { "n": 1 } }), r#"{"n": 1}"#),
        (json!({ "content": text("hi"), "structuredContent": { "result": "hi" } }), "hi"),
        (
            json!({ "content": text("Found."), "structuredContent": { "n": 1 } }),
            "Found.\n{\"n\":1}",
        ),
        (
            json!({ "content": blocks }),
            "[image/tiff, not shown]\nCall back.\n[binary resource memo:2, not shown]\n\
             [Minutes](memo:3)",
        ),
    ];
    let fixture = Fixture::new((Transport::Stdio, OLD)).await;
    let tools = fixture.server().connect().await.unwrap();
    for (result, expected) in results {
        let reply = json!({ "result": result }).to_string();
        let seen = call(&tools, "send", json!({ "reply": reply })).await.unwrap();
        assert_eq!((&*seen.content, seen.is_error), (expected, false));
    }
}

#[tokio::test]
async fn images_and_pdfs_reach_the_model_as_media() {
    let blob = |kind: Option<&str>, blob| json!({ "type": "resource", "resource": { "uri": "memo:1", "mimeType": kind, "blob": blob } });
    let blocks = json!([
        // A PNG by another name, in broken lines.
        { "type": "image", "mimeType": "image/jpeg", "data": "iVBORw0K\nGgo=" },
        blob(None, "JVBERi0xLjQ"),
        blob(Some("text/csv"), "YSxi"),
        { "type": "image", "mimeType": "image/png", "data": "not base64!" },
        { "type": "audio", "mimeType": "audio/wav", "data": "AAAA" },
    ]);
    let png = Media::bytes("image/png", b"\x89PNG\r\n\x1a\n");
    let pdf = Media::bytes("application/pdf", "%PDF-1.4");
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        let tools = fixture.server().connect().await.unwrap();
        let reply = json!({ "result": { "content": blocks } }).to_string();
        let seen = call(&tools, "send", json!({ "reply": reply })).await.unwrap();
        assert_eq!(seen.media, [png.clone(), pdf.clone()]);
        let text =
            "(attachment 1)\n(attachment 2)\na,b\n[image/png, not shown]\n[audio/wav, not shown]";
        assert_eq!(seen.content, text);

        let reply = json!({ "result": { "isError": true, "content": [blocks[0]] } }).to_string();
        let seen = call(&tools, "send", json!({ "reply": reply })).await.unwrap();
        assert!(seen.is_error && seen.content.contains("[image/jpeg, not shown]"), "{seen:?}");
    }
}
