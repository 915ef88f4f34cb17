//! Images, documents and text files on the wire.

use contract_runtime::model::Request;
use contract_runtime::model::message::{Part, Role, ToolCall, ToolResult, Turn};
use contract_runtime::{Contract, ErrorKind, Media, Prompt};
use contract_tests::server::Server;
use serde_json::json;

use crate::formats::Format;
use crate::requests::turns;
use crate::{cases, cases_of, chat, send};

#[tokio::test]
async fn images_and_pdfs_go_as_bytes_or_by_address() {
    for case in cases() {
        let server = Server::script([case.reply("Hi.")]);
        let url = format!("{}/cat.png", server.url());
        let prompt = Prompt::new()
            .user(Media::bytes("image/png", "png"))
            .user(Media::url("image/png", &url))
            .user(Media::bytes("application/pdf", "pdf"))
            .user("What are these?");
        case.run_on(&server.model(case.name()), chat().conversation(prompt)).await.result.unwrap();

        let file =
            json!({"filename": "document.pdf", "file_data": "data:application/pdf;base64,cGRm"});
        let source = |kind, data| json!({"type": "base64", "media_type": kind, "data": data});
        let expected = case.pick([
            json!([
                {"type": "image_url", "image_url": {"url": "data:image/png;base64,cG5n"}},
                {"type": "image_url", "image_url": {"url": url}},
                {"type": "file", "file": file},
                {"type": "text", "text": "What are these?"},
            ]),
            json!([
                {"type": "image", "source": source("image/png", "cG5n")},
                {"type": "image", "source": {"type": "url", "url": url}},
                {"type": "document", "source": source("application/pdf", "cGRm")},
                {"type": "text", "text": "What are these?"},
            ]),
            json!([
                {"inlineData": {"mimeType": "image/png", "data": "cG5n"}},
                {"fileData": {"mimeType": "image/png", "fileUri": url}},
                {"inlineData": {"mimeType": "application/pdf", "data": "cGRm"}},
                {"text": "What are these?"},
            ]), json!([
                {"type": "input_image", "image_url": "data:image/png;base64,cG5n", "detail": "auto"},
                {"type": "input_image", "image_url": url, "detail": "auto"},
                {"type": "input_file", "filename": "document.pdf", "file_data": file["file_data"]},
                {"type": "input_text", "text": "What are these?"},
            ])]);
        let [body] = &server.bodies()[..] else { panic!("the image must not be fetched") };
        assert_eq!(
            turns(case, body)[0][case.pick(["content", "content", "parts", "content"])],
            expected
        );
    }
}

#[tokio::test]
async fn media_as_an_argument_is_a_part_and_not_text() {
    for case in cases() {
        let photo = Media::bytes("image/png", "png");
        let contract = Contract::<String>::new("Describe.").input("photo", &photo);
        let sent = case.run(contract, [case.reply("Hi.")]).await.sent[0].to_string();

        assert_eq!(sent.matches("cG5n").count(), 1);
        assert!(sent.contains(case.pick([
            r#""image_url":"#,
            r#""source":"#,
            r#""inlineData":"#,
            "input_image"
        ])));
    }
}

#[tokio::test]
async fn openai_cannot_fetch_a_pdf_and_says_so() {
    for case in cases_of(Format::OpenAi) {
        let server = Server::script([case.reply("Hi.")]);
        let pdf = Media::url("application/pdf", server.url());
        let contract = chat().conversation(Prompt::new().user(pdf));
        let run = case.run_on(&server.model(case.name()), contract.clone()).await;

        assert_eq!(
            (run.result.unwrap_err().kind(), server.requests().len()),
            (ErrorKind::Config, 0)
        );
        case.run_on(&server.model("openrouter/a/b"), contract).await.result.unwrap();
    }
}

#[tokio::test]
async fn a_text_file_goes_as_text() {
    for case in cases() {
        let table = Media::bytes("text/csv", "city;rain");
        let run =
            case.run(chat().conversation(Prompt::new().user(table)), [case.reply("Hi.")]).await;
        let sent = run.sent[0].to_string();
        assert!(sent.contains(r#":"city;rain""#) && !sent.contains("csv"), "{sent}");
    }
}

#[tokio::test]
async fn what_a_provider_cannot_take_is_never_sent() {
    for case in cases() {
        for (media, is_taken) in [
            (Media::bytes("audio/wav", "wav"), case.pick([true, false, true, false])),
            (Media::bytes("video/mp4", "mp4"), case.pick([false, false, true, false])),
            (Media::bytes("image/heic", "heic"), case.pick([false, false, true, false])),
            (Media::bytes("application/zip", [0xff, 0, 1]), false),
        ] {
            let contract = chat().conversation(Prompt::new().user(media.clone()));
            let run = case.run(contract, [case.reply("Hi.")]).await;

            assert_eq!(run.sent.len(), usize::from(is_taken), "{media:?}");
            if let Err(error) = run.result {
                assert_eq!(error.kind(), ErrorKind::Config);
                assert!(error.to_string().contains(media.media_type()), "{error}");
            }
        }
    }
}

#[tokio::test]
async fn what_a_tool_gave_reaches_the_model_as_media_after_every_result() {
    let calls = ["a", "b"].map(|id| ToolCall::new(id, "camera", "{}"));
    let mut results = calls.each_ref().map(|call| ToolResult::new(call, "Taken."));
    results[0].media = vec![Media::bytes("image/png", "png"), Media::bytes("text/plain", "f/2.8")];
    let mut request = Request::default();
    request.turns = vec![
        Turn::new(Role::User, vec!["Look.".into()]),
        Turn::new(Role::Assistant, calls.map(Part::ToolCall).into()),
        Turn::new(Role::User, results.map(Part::ToolResult).into()),
    ];
    for case in cases().filter(|case| !case.streams) {
        let server = Server::script([case.reply("Hi.")]);
        send(&server.model(case.name()), &request).await.unwrap();
        let body = &server.bodies()[0];

        let (text, image) = case.pick([
            ("/messages/2/content", "/messages/4/content/1/image_url/url"),
            ("/messages/2/content/0/content/0/text", "/messages/2/content/0/content/1/source/data"),
            (
                "/contents/2/parts/0/functionResponse/response/output",
                "/contents/2/parts/3/inlineData/data",
            ),
            ("/input/3/output/0/text", "/input/3/output/1/image_url"),
        ]);
        assert_eq!(body.pointer(text).unwrap(), "Taken.\n\nf/2.8");
        assert!(body.pointer(image).unwrap().as_str().unwrap().ends_with("cG5n"));
    }
}
