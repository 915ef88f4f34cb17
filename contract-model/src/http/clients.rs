//! The connection pools that models share.
//!
//! A connection is driven by the runtime that opened it, and stalls or dies with that runtime. So
//! each runtime has pools of its own, which go when it does.

use std::net::IpAddr;
use std::sync::Mutex;
use std::time::Duration;

use reqwest::{Client, ClientBuilder, Url, redirect};
use tokio::runtime::{Handle, Id};

use crate::lock;

static POOLS: Mutex<Vec<(Id, Connection, Client)>> = Mutex::new(Vec::new());

/// All that makes one pool differ from another.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Connection {
    /// No proxy can reach this machine's loopback.
    is_loopback: bool,
    is_plain: bool,
    timeout: Duration,
}

impl Connection {
    pub(super) fn to(url: &Url, timeout: Duration) -> Self {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback = match host.parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || address.is_unspecified(),
            Err(_) => host == "localhost" || host.ends_with(".localhost"),
        };
        Self { is_loopback, is_plain: url.scheme() == "http", timeout }
    }

    /// The current runtime's client.
    pub(super) fn client(self) -> reqwest::Result<Client> {
        let runtime = Handle::current();
        let id = runtime.id();
        let mut pools = lock(&POOLS);
        if let Some((.., client)) = pools.iter().find(|pool| pool.0 == id && pool.1 == self) {
            return Ok(client.clone());
        }
        let client = self.build()?;
        pools.push((id, self, client.clone()));
        drop(pools);

        let guard = PoolGuard(id);
        runtime.spawn(async move {
            let _until_shutdown = guard;
            std::future::pending::<()>().await;
        });
        Ok(client)
    }

    fn build(self) -> reqwest::Result<Client> {
        let mut builder = Client::builder().connect_timeout(self.timeout);
        if self.is_loopback {
            builder = builder.no_proxy();
        }
        if self.is_loopback && self.is_plain {
            // Loading the system's certificates is slow, and fails where there are none.
            builder = builder.tls_certs_only([]);
        }
        without_redirects(builder)
    }
}

/// A redirect would take along the URL's query, and any key that is not in `authorization`.
pub(super) fn without_redirects(builder: ClientBuilder) -> reqwest::Result<Client> {
    builder.redirect(redirect::Policy::none()).build()
}

/// Drops a runtime's pools when the runtime drops its tasks.
struct PoolGuard(Id);

impl Drop for PoolGuard {
    fn drop(&mut self) {
        lock(&POOLS).retain(|pool| pool.0 != self.0);
    }
}
