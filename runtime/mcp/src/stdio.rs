//! One client on standard input and output.

use std::sync::Arc;

use mpp_runtime::{Code, Error, Result};
use rmcp::service::{ServerInitializeError, serve_server_with_ct};
use rmcp::transport::async_rw::AsyncRwTransport;
use rmcp::transport::io::stdio_pipes;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

use crate::handler::{Handler, Transport};
use crate::server::MAX_MESSAGE;
use crate::{Secret, Server};

impl Server {
    /// Serves until standard input ends. When `stop` resolves, the calls under way are cancelled.
    pub async fn serve_stdio(self, stop: impl Future<Output = ()> + Send + 'static) -> Result<()> {
        let stopping = CancellationToken::new();
        let trigger = stopping.clone();
        tokio::spawn(async move {
            stop.await;
            trigger.cancel();
        });
        // At the end of the input, calls get a moment to finish, but a subscription is not waited for.
        let closing = stopping.child_token();
        // No other process answers this client, so the key need not outlive this one.
        let handler = Handler::new(self, Transport::Stdio, &Secret::random()?, closing.clone());
        let (input, output) = stdio_pipes();
        let input = InspectReader::new(input, move |read| {
            if read.is_empty() {
                closing.cancel();
            }
        });
        let transport = AsyncRwTransport::new(input, output).with_max_line_length(MAX_MESSAGE.0);
        match serve_server_with_ct(Arc::new(handler), transport, stopping).await {
            Ok(service) => {
                service.waiting().await.map(drop).map_err(|error| {
                    Error::new(Code::CRASHED, format!("the server failed: {error}"))
                })
            }
            Err(ServerInitializeError::ConnectionClosed(_) | ServerInitializeError::Cancelled) => {
                Ok(())
            }
            Err(error) => Err(Error::invalid(format!(
                "the client did not start an MCP session: {:.300}",
                error.to_string()
            ))),
        }
    }
}
