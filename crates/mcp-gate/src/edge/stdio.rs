//! One local client on a pair of pipes.

use std::io;
use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ErrorData, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt};
use tokio::io::{AsyncRead, AsyncWrite};

use super::handler::Handler;
use super::{EdgeError, MAX_REQUEST_BYTES};
use crate::lines::{Line, LineReader, LineWriter};
use crate::{Backend, Gate};

/// Serves one client on standard input and output, until it closes them.
pub async fn serve_stdio<B: Backend>(gate: Arc<Gate<B>>) -> Result<(), EdgeError> {
    let (input, output) = rmcp::transport::io::stdio_pipes();
    serve_stream(gate, input, output).await
}

/// Serves one local client that writes to `input` and reads `output`, a message a line.
pub async fn serve_stream<B: Backend>(
    gate: Arc<Gate<B>>,
    input: impl AsyncRead + Send + Unpin + 'static,
    output: impl AsyncWrite + Send + Unpin + 'static,
) -> Result<(), EdgeError> {
    let pipes = Pipes {
        input: LineReader::new(input, MAX_REQUEST_BYTES),
        output: LineWriter::new(output),
    };
    let failed = |why: &dyn ToString| EdgeError::Stdio(why.to_string());
    match Handler::local(gate).serve(pipes).await {
        Ok(running) => running
            .waiting()
            .await
            .map(drop)
            .map_err(|error| failed(&error)),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        // This error prints the client's message, which may hold arguments.
        Err(ServerInitializeError::ExpectedInitializeRequest(_)) => Err(failed(
            &"it began with neither `initialize` nor a 2026-07-28 request",
        )),
        Err(error) => Err(failed(&error)),
    }
}

struct Pipes<R, W> {
    input: LineReader<R>,
    output: LineWriter<W>,
}

impl<R, W> Transport<RoleServer> for Pipes<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.output.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = self.input.next().await?;
            let why = match &line {
                Line::Whole(_) if line.text().is_empty() => continue,
                Line::Whole(_) => match serde_json::from_slice(line.text()) {
                    Ok(message) => return Some(message),
                    Err(error) if error.is_data() => "the message is not valid MCP".to_owned(),
                    // Unlike the words for bad data, those for bad syntax quote nothing.
                    Err(error) => {
                        format!("the message is not valid JSON, or nests too deep: {error}")
                    }
                },
                Line::Start(_) | Line::End(_) => {
                    format!("the message is larger than the limit of {MAX_REQUEST_BYTES} bytes")
                }
            };
            tracing::warn!("refused a line from the client: {why}");
            if let Some(id) = line.id() {
                // In a task, because this future may be dropped half way through a write.
                tokio::spawn(self.send(ServerJsonRpcMessage::error(
                    ErrorData::invalid_request(why, None),
                    Some(id),
                )));
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
