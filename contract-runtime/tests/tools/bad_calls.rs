//! Replies that try to call a tool, and from which nothing can be run.

use contract_runtime::model::{Reply, Stop};
use contract_runtime::testing::Script;
use contract_runtime::{CallExt, Contract, ErrorKind};
use contract_tests::fixtures::last_turn;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::{Outbox, send, together};

#[derive(Debug, PartialEq, Deserialize, JsonSchema)]
struct Shop {
    name: String,
}

const AS_TEXT: [&str; 27] = [
    r#"{"name": "send", "arguments": {"to": "Ada"}}"#,
    r#"{"arguments": "{\"to\": \"Ada\"}", "id": "1", "name": "send"}"#,
    r#"<|python_tag|>{"type": "function", "name": "send", "parameters": {"to": "Ada"}}"#,
    "{name: 'send', args: {to: 'Ada'},}",
    r#"Ich schreibe ihr. ```json
{"werkzeug": "send", "eingabe": {"to": "Ada"}}
```"#,
    r#"{"tool_calls": [{"function": {"name": "send", "arguments": {"to": "Ada"}}}]}"#,
    r#"<tool_call>{"name": "send", "arguments": {}}</tool_call><tool_call>{"name": "x"}</tool_call>"#,
    r#"<think>Hm.</think>[TOOL_CALLS]send[ARGS]{"to": "Ada"}"#,
    r#"[TOOL_CALLS][{"name": "send", "arguments": {"to": "Ada"}}]"#,
    "<function=send><parameter=to>Ada</parameter></function>",
    r#"<invoke name="send"><parameter name="to">Ada</parameter></invoke>"#,
    r#"<|channel|>commentary to=functions.send <|constrain|>json<|message|>{"to": "Ada"}<|call|>"#,
    r#"[send(to="Ada")]"#,
    r#"send({"to": "Ada"})"#,
    r#"functions.send({"to": "Ada"});"#,
    "```tool_code\nprint(default_api.send(to='Ada'))\n```",
    "I will write to her.\n```tool_code\nsend(to='Ada')\n```",
    r#"<|tool_call_start|>[send(to="Ada")]<|tool_call_end|>"#,
    r#"<|python_start|>[send(to="Ada"), send(to="Eve")]<|python_end|>"#,
    r#"<|python_tag|>send.call(to="Ada")"#,
    r#"{"recipient_name": "functions.send", "parameters": {"to": "Ada"}}"#,
    r#"{"name": "send", "to": "Ada"}"#,
    r#"{"name": "send", "args": "{\"to\": \"Ada\"}"}"#,
    r#"{"action": "send", "action_input": "Ada"}"#,
    r#"<｜DSML｜invoke name="send"><｜DSML｜parameter name="to">Ada</｜DSML｜parameter>"#,
    r#"<function name="send"><param name="to">Ada</param></function>"#,
    "<use_tool><tool_name>send</tool_name><to>Ada</to></use_tool>",
];

#[tokio::test(start_paused = true)]
async fn a_call_written_as_text_is_no_answer_and_the_model_may_then_make_it() {
    for text in AS_TEXT {
        let outbox = Outbox::default();
        let script = Script::new([text]).then(send("Ada")).then(r#"{"name": "Corner"}"#);
        let shop = Contract::<Shop>::new("Do it.").tools(outbox.tool()).ask().using(&script).await;
        assert_eq!(shop.unwrap().name, "Corner", "{text}");
        assert!(!script.requests()[1].forbid_calls, "{text}");

        let script = Script::new([text]).then(send("Eve")).then("Done");
        let said = Contract::<String>::new("Do it.").tools(outbox.tool()).ask().using(script).await;
        assert_eq!(said.unwrap(), "Done", "{text}");
        assert_eq!(outbox.sent(), ["Ada", "Eve"]);
    }
}

#[tokio::test(start_paused = true)]
async fn a_model_that_only_writes_its_calls_runs_out_of_tries() {
    let (outbox, script) = (Outbox::default(), Script::new([AS_TEXT[0]; 3]));
    let contract = Contract::<Value>::new("Do it.").tools(outbox.tool()).tries(2);
    assert_eq!(contract.ask().using(script).await.unwrap_err().kind(), ErrorKind::Exhausted);
    assert!(outbox.sent().is_empty());
}

#[tokio::test]
async fn an_answer_may_name_a_tool() {
    #[derive(Deserialize, JsonSchema)]
    struct Step {
        name: String,
        arguments: Value,
    }

    let outbox = Outbox::default();
    for text in [
        "I used send(to) for that.",
        "send(to) writes a letter (by email)",
        "Use <tool_name>sender</tool_name>, not send.",
        r#"{"verb": "send", "forms": {"past": "sent"}}"#,
        r#"{"name": "send", "to": "Ada", "tense": "past"}"#,
        r#"{"topic": "send", "to": "Ada"}"#,
    ] {
        let contract = Contract::<String>::new("Say.").tools(outbox.tool());
        assert_eq!(contract.ask().using(Script::new([text])).await.unwrap(), text);
    }
    let shop = Contract::<Shop>::new("Name it.").tools(outbox.tool()).ask();
    assert_eq!(shop.using(Script::new([r#"{"name": "send"}"#])).await.unwrap().name, "send");

    let plan = Contract::<Step>::new("Plan.").tools(outbox.tool()).ask();
    let step = plan.using(Script::new([AS_TEXT[0]])).await.unwrap();
    assert_eq!((&*step.name, &step.arguments["to"]), ("send", &Value::from("Ada")));
}

#[tokio::test(start_paused = true)]
async fn the_model_is_told_of_a_bad_call_that_the_server_caught() {
    let outbox = Outbox::default();
    let caught = Reply::default().with_stop(Stop::BadToolCall("missing properties: 'to'".into()));
    let script = Script::new([caught, send("Ada"), "Done".into()]);
    Contract::<String>::new("Do it.").tools(outbox.tool()).ask().using(&script).await.unwrap();
    assert!(last_turn(&script.requests()[1]).contains("missing properties: 'to'"));
    assert_eq!(outbox.sent(), ["Ada"]);
}

#[tokio::test(start_paused = true)]
async fn none_of_a_flood_of_calls_runs() {
    let outbox = Outbox::default();
    let calls = |count: usize| together((0..count).map(|n| send(&n.to_string())));
    let script = Script::new([calls(10_000), calls(128), "Done".into()]);
    Contract::<String>::new("Do it.").tools(outbox.tool()).ask().using(&script).await.unwrap();
    assert!(last_turn(&script.requests()[1]).contains("at most 128"));
    assert_eq!(outbox.sent().len(), 128);
}
