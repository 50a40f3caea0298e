//! Ties a stream's life to a value's.
//!
//! russh runs each connection in a task of its own, which outlives an abandoned key exchange for
//! as long as the peer stays silent. Ending the stream ends that task, and frees the socket.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::sync::oneshot;

/// Dropping this makes its stream's reads fail.
pub(super) struct Tether {
    _held: oneshot::Sender<()>,
}

pub(super) fn tether<S>(stream: S) -> (Tether, impl AsyncRead + AsyncWrite + Unpin + Send)
where
    S: AsyncRead + AsyncWrite + Send,
{
    let (held, dropped) = oneshot::channel();
    let (inner, writer) = tokio::io::split(stream);
    let reader = Reader { inner, dropped };
    (Tether { _held: held }, tokio::io::join(reader, writer))
}

struct Reader<R> {
    inner: R,
    dropped: oneshot::Receiver<()>,
}

impl<R: AsyncRead + Unpin> AsyncRead for Reader<R> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        if self.dropped.is_terminated() || Pin::new(&mut self.dropped).poll(context).is_ready() {
            return Poll::Ready(Err(io::ErrorKind::ConnectionAborted.into()));
        }
        Pin::new(&mut self.inner).poll_read(context, buffer)
    }
}
