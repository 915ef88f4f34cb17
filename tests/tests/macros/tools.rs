//! `#[tool]`, and the `tools` option.

use contract_runtime::prompt::{Part, ToolResult};
use contract_runtime::testing::{Script, tool_call};
use contract_runtime::tools::{Tool, from_fn};
use contract_runtime::{CallExt, Contract, Result, contract, tool};
use serde_json::json;

use crate::{Person, ada};

mod shop {
    use std::net::Ipv4Addr;

    use contract_runtime::tool;

    /// Look up an item.
    ///
    /// # Errors
    ///
    /// For programmers.
    #[tool(idempotent)]
    pub async fn lookup(
        /// The item's code.
        sku: &str,
        r#in: Option<&str>,
        sizes: &[u8],
        tags: &[&str],
        #[cfg(any())] absent: Missing,
    ) -> Result<String, String> {
        if sku.is_empty() {
            Err("no such item".into())
        } else {
            Ok(format!("{sku} {:?} {sizes:?} {tags:?}", r#in.map(str::trim)))
        }
    }

    /// Ping a host.
    #[tool]
    pub async fn ping(host: Ipv4Addr, mut count: u64) -> anyhow::Result<u64> {
        count -= u64::from(host.is_loopback());
        Ok(count)
    }
}

use shop::lookup;

/// Help.
#[contract(tools = [lookup, shop::ping])]
async fn help() -> Result<String>;

/// Runs one call through a contract, and gives what the model is told.
async fn result_of(name: &str, arguments: &str) -> ToolResult {
    let script = Script::new([tool_call(name, arguments)]).then("Done");
    tokio::spawn(help().using(script.clone())).await.unwrap().unwrap();
    match &script.requests()[1].turns.last().unwrap().parts()[0] {
        Part::ToolResult(result) => result.clone(),
        other => panic!("{other:?}"),
    }
}

#[tokio::test]
async fn the_spec_comes_from_the_docs_and_the_arguments() {
    let script = Script::new(["Done"]);
    help().using(&script).await.unwrap();

    let tools = &script.requests()[0].tools;
    assert_eq!((&*tools[0].name, &*tools[0].description), ("lookup", "Look up an item."));
    assert_eq!((tools[0].idempotent, tools[1].idempotent), (true, false));
    let schema = tools[0].parameters.schema();
    assert_eq!(
        schema["properties"]["sku"],
        json!({"type": "string", "description": "The item's code."})
    );
    assert_eq!(schema["required"], json!(["sku", "sizes", "tags"]));
}

#[tokio::test]
async fn borrowed_and_optional_arguments_arrive() {
    let result = result_of("lookup", r#"{"sku":"A","sizes":[1],"tags":["x"]}"#).await;
    assert_eq!((&*result.content, result.is_error), (r#"A None [1] ["x"]"#, false));

    let result = result_of("lookup", r#"{"sku":"A","in":"Oslo","sizes":[],"tags":[]}"#).await;
    assert_eq!(result.content, lookup("A", Some("Oslo"), &[], &[]).await.unwrap());

    let result =
        result_of("ping", &format!(r#"{{"host":"127.0.0.1","count":{}}}"#, u64::MAX)).await;
    assert_eq!(result.content, (u64::MAX - 1).to_string());
}

#[tokio::test]
async fn errors_and_bad_arguments_go_to_the_model() {
    let result = result_of("lookup", r#"{"sku":"","sizes":[],"tags":[]}"#).await;
    assert!(result.is_error && result.content.contains("no such item"));

    let result = result_of("ping", r#"{"host":"home","count":1}"#).await;
    assert!(result.is_error && result.content.contains("/host"), "{result:?}");
}

#[tokio::test]
async fn a_list_mixes_functions_contracts_and_values() {
    /// Find a person.
    #[tool]
    #[contract]
    async fn find(text: &str) -> Result<Person>;

    struct Agent(String);

    impl Agent {
        fn greet(&self) -> impl Tool + '_ {
            from_fn("greet", "Greet.", move |person: Person| async move {
                Ok::<_, String>(format!("{} {}", self.0, person.name))
            })
        }

        /// Help.
        #[contract(skip(more), tools = [find, self.greet(), &more])]
        async fn help(&self, more: &[Box<dyn Tool>]) -> Result<Person>;
    }

    let script =
        Script::new([tool_call("find", r#"{"text":"Ada"}"#)]).then(crate::ADA).then(crate::ADA);
    assert_eq!(Agent("Hello".into()).help(&[]).using(&script).await.unwrap(), ada());
    let names: Vec<_> =
        script.requests()[0].tools.iter().map(|tool| tool.name.to_string()).collect();
    assert_eq!(names, ["find", "greet"]);
}

#[tokio::test]
async fn a_declared_tool_is_a_value_too() {
    /// Help.
    #[contract(skip(may_ping), tools = [may_ping.then(shop::ping::tool)])]
    async fn help(may_ping: bool) -> Result<String>;

    let script = Script::new(["Done"; 3]);
    help(true).using(&script).await.unwrap();
    help(false).using(&script).await.unwrap();
    let built = Contract::<String>::new("Help.").tools(vec![lookup::tool(), shop::ping::tool()]);
    built.ask().using(&script).await.unwrap();

    let offered: Vec<_> = script.requests().iter().map(|request| request.tools.len()).collect();
    assert_eq!(offered, [1, 0, 2]);
}

#[tokio::test]
async fn each_way_of_borrowing_gets_its_value() {
    /// Join words.
    #[tool]
    async fn join(
        a: Option<&[&str]>,
        b: Vec<&str>,
        c: Option<Vec<&str>>,
        d: Option<&[&str]>,
    ) -> Result<String> {
        Ok(format!("{a:?} {b:?} {c:?} {d:?}"))
    }

    let joined = join::tool().call(r#"{"a":["a"],"b":["b"],"c":["c"]}"#).await.unwrap();
    assert_eq!(joined, r#"Some(["a"]) ["b"] Some(["c"]) None"#);
}

#[test]
fn parameters_keep_their_declared_order() {
    let schema = lookup::tool().spec().parameters.schema();
    let names: Vec<_> = schema["properties"].as_object().unwrap().keys().collect();
    assert_eq!(names, ["sku", "in", "sizes", "tags"]);
}
