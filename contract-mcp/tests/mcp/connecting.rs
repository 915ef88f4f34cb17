//! Choosing tools, secrets, and the life of a child process.

use contract_mcp::{ConnectError, Http, McpTool, Program};
use serde_json::json;

use crate::call;
use crate::server::{Fixture, OLD, SETUPS, Transport, quick, tool};

#[tokio::test]
async fn every_page_of_the_list_is_read_and_tools_can_be_chosen() {
    for setup in SETUPS {
        let listed = ["a", "b", "c", "b", "d", "e"].map(tool);
        let fixture = Fixture::with_tools(setup, &listed).await;
        let all = fixture.server().connect().await.unwrap();
        assert!(all.iter().map(McpTool::remote_name).eq(["a", "b", "c", "d", "e"]));

        let chosen = fixture.server().only(["e", "a"]).connect().await.unwrap();
        assert!(chosen.iter().map(McpTool::remote_name).eq(["a", "e"]));
        assert!(call(&chosen, "b", json!({})).await.unwrap().is_error);
        assert_eq!(fixture.runs(), 0);
    }
}

#[tokio::test]
async fn a_misspelt_name_is_an_error() {
    let fixture = Fixture::new((Transport::Http, OLD)).await;
    for server in [fixture.server().only(["snd"]), fixture.server().idempotent(["snd"])] {
        let error = server.connect().await.unwrap_err();
        assert_eq!(error.to_string(), r#"the MCP server has no tool "snd"; it has ["send"]"#);
    }
}

#[tokio::test]
async fn the_first_connection_is_retried_within_bounds() {
    for setup in SETUPS {
        let fixture = Fixture::new(setup).await;
        fixture.set("startup_faults", &["die"; 5]);
        let error = fixture.server().retries(1).connect().await.unwrap_err();
        assert!(matches!(error, ConnectError::Unavailable { .. }), "{error}");
        assert_eq!(fixture.lines("startup_faults").len(), 3);
        assert_eq!(fixture.server().connect().await.unwrap().len(), 1);
    }
}

#[tokio::test]
async fn secrets_are_sent_and_never_shown() {
    let mut fixture = Fixture::new((Transport::Http, OLD)).await;
    let url = format!("{}?key=hush", fixture.listener.as_ref().unwrap().url());
    let server = quick(Http::new(url).bearer("hush\n").header("X-Tenant", "hush")).retries(0);
    let tools = server.clone().connect().await.unwrap();
    let heads = fixture.lines("heads");
    assert!(heads.contains(&"authorization: Bearer hush".into()));
    assert!(heads.contains(&"x-tenant: hush".into()));

    let mut shown = vec![format!("{server:?} {tools:?}")];
    for fault in ["400", "401", "500", "die"] {
        fixture.set("faults", &[fault]);
        shown.push(format!("{:?}", call(&tools, "send", json!({})).await));
        fixture.set("startup_faults", &[fault]);
        shown.push(format!("{:?}", server.clone().connect().await.unwrap_err()));
    }
    fixture.listener.as_mut().unwrap().stop().await;
    let unusable = [
        server,
        quick(Http::new("hush")),
        quick(Http::new("hush://hush")),
        quick(Http::new(fixture.listener.as_ref().unwrap().url()).bearer("hush\r\nhush")),
        quick(Program::new("./no-such-server").args(["hush"]).env("KEY", "hush")),
    ];
    for server in unusable {
        shown.push(format!("{server:?} {:?}", server.clone().connect().await.unwrap_err()));
    }
    let shown = shown.concat();
    assert!(shown.contains("401") && !shown.contains("hush"), "{shown}");
}

#[tokio::test]
async fn a_child_inherits_only_basic_variables() {
    let fixture = Fixture::new((Transport::Stdio, OLD)).await;
    fixture.server().connect().await.unwrap();
    let variables = fixture.lines("variables");
    assert!(variables.contains(&"PATH".into()));
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some());
    assert!(!variables.contains(&"CARGO_PKG_NAME".into()));
}

#[cfg(target_os = "linux")]
mod child {
    use super::*;
    use crate::server::eventually;

    fn is_running(process: &str) -> bool {
        let status = std::fs::read_to_string(format!("/proc/{process}/status"));
        status.is_ok_and(|status| !(status.contains("zombie") && status.contains("Threads:\t1\n")))
    }

    #[tokio::test]
    async fn ends_with_its_last_tool_even_if_it_would_stay() {
        let fixture = Fixture::new((Transport::Stdio, OLD)).await;
        fixture.set("stubborn", &["yes"]);
        let kept = fixture.server().connect().await.unwrap().clone();
        assert_eq!(call(&kept, "send", json!({})).await.unwrap().content, "done");
        let [process] = &*fixture.lines("processes") else { panic!("it was restarted") };
        drop(kept);
        eventually(|| !is_running(process)).await;
    }

    #[test]
    fn ends_with_the_runtime() {
        let runtime =
            || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        let fixture = runtime().block_on(async {
            let fixture = Fixture::new((Transport::Stdio, OLD)).await;
            fixture.set("stubborn", &["yes"]);
            fixture.server().connect().await.unwrap();
            fixture
        });
        runtime().block_on(eventually(|| !is_running(&fixture.lines("processes")[0])));
    }

    #[tokio::test]
    async fn is_restarted_if_it_died_between_calls() {
        let fixture = Fixture::new((Transport::Stdio, OLD)).await;
        let tools = fixture.server().connect().await.unwrap();
        let process = &fixture.lines("processes")[0];
        std::process::Command::new("sh").args(["-c", "kill -9 $0", process]).status().unwrap();
        eventually(|| !is_running(process)).await;
        assert_eq!(call(&tools, "send", json!({})).await.unwrap().content, "done");
        assert_eq!(fixture.runs(), 1);
    }
}
