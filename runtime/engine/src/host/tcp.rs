//! `mpp:host/tcp`.

use std::sync::Arc;
use std::time::Duration;

use mpp_core::{Code, Error, Result};
use wasmtime::component::Resource;
use wasmtime_wasi::p2::{DynInputStream, DynOutputStream};

use super::{Answer, wit};
use crate::net::Link;
use crate::sandbox::{Context, Guest};

/// A guest's handle on a TCP connection.
pub struct Connection {
    host: url::Host,
    link: Link,
}

impl wit::tcp::Host for Guest {
    async fn connect(
        &mut self,
        host: String,
        port: u16,
        timeout_ms: u64,
    ) -> Answer<Resource<Connection>> {
        let connection =
            match within(timeout_ms, "connecting", connect(&self.context, &host, port)).await {
                Ok(connection) => Ok(self.table.push(connection)?),
                Err(error) => Err(error),
            };
        self.answer(connection)
    }
}

impl wit::tcp::HostConnection for Guest {
    async fn input(
        &mut self,
        connection: Resource<Connection>,
    ) -> wasmtime::Result<Resource<DynInputStream>> {
        let stream: DynInputStream = self.table.get(&connection)?.link.input();
        Ok(self.table.push(stream)?)
    }

    async fn output(
        &mut self,
        connection: Resource<Connection>,
    ) -> wasmtime::Result<Resource<DynOutputStream>> {
        let stream: DynOutputStream = self.table.get(&connection)?.link.output();
        Ok(self.table.push(stream)?)
    }

    async fn start_tls(&mut self, connection: Resource<Connection>, timeout_ms: u64) -> Answer<()> {
        let Connection { host, link } = self.table.get(&connection)?;
        let (host, link, dialer) =
            (host.clone(), link.clone(), Arc::clone(&self.context.callable.loaded.dialer));
        let started = within(
            timeout_ms,
            "the TLS handshake",
            link.upgrade(|plain| dialer.start_tls(plain, &host)),
        )
        .await;
        self.answer(started)
    }

    async fn drop(&mut self, connection: Resource<Connection>) -> wasmtime::Result<()> {
        self.table.delete(connection)?;
        Ok(())
    }
}

async fn connect(context: &Arc<Context>, host: &str, port: u16) -> Result<Connection> {
    let destination = context.grant().tcp_destination(host, port)?;
    let in_flight = context.ledger.begin_request()?;
    let stream = context.callable.loaded.dialer.connect(&destination, "https").await?;
    context.ledger.reach(format!("tcp://{}:{port}", destination.host()));
    let link = Link::new(
        Box::new(stream),
        Arc::clone(&context.ledger),
        context.grant().limits().response,
        in_flight,
    );
    Ok(Connection { host: destination.host().clone(), link })
}

/// The guest chose this wait, so running out of it is a network failure and not the host's `timeout`.
async fn within<T>(
    milliseconds: u64,
    step: &str,
    work: impl Future<Output = Result<T>>,
) -> Result<T> {
    let done = tokio::time::timeout(Duration::from_millis(milliseconds), work).await;
    done.unwrap_or_else(|_| {
        Err(Error::new(Code::NETWORK, format!("{step} took more than {milliseconds} ms")))
    })
}
