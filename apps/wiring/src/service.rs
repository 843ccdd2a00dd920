//! The coordinator, on a thread of its own.

use std::io;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use domain::Coordinator;
use futures::StreamExt;
use futures::channel::mpsc;
use futures::executor::block_on;
use ports::Launch;
use ports::wire::{Capabilities, Link, Outbound, Request};
use tokio::runtime::Handle;
use tokio::task::JoinSet;
use transport::SocketFolder;

use crate::StopSignals;

/// How long the last words to clients may take.
const LINGER: Duration = Duration::from_millis(500);
/// After running out of handles, say.
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);

/// Runs sessions for any number of clients. It owns its thread, so the caller needs no async runtime. Dropping it
/// interrupts every turn, waits until all is stored, and joins that thread.
pub struct PersistentService {
    coordinator: Arc<Coordinator>,
    runtime: Handle,
    sockets: SocketFolder,
    ended: ports::Cancel,
    thread: Option<JoinHandle<()>>,
}

/// A client in this process. Dropping it is the client's leaving.
pub struct Connection {
    requests: mpsc::UnboundedSender<Request>,
    messages: mpsc::Receiver<Outbound>,
}

impl PersistentService {
    /// `launch` names `$MC_HOME`, and stands in for whatever a client leaves out of its own.
    pub fn start(launch: Launch) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let (sockets, ended, handle) =
            (SocketFolder::new(&launch.home), ports::Cancel::default(), runtime.handle().clone());
        let coordinator = Coordinator::new(crate::engine::outside, launch, std::process::id());
        let (own, signal) = (coordinator.clone(), ended.clone());
        let thread = std::thread::Builder::new().name("magi-service".to_owned()).spawn(move || {
            runtime.block_on(async {
                signal.cancelled().await;
                let _ = own.stop(true).await;
            });
            runtime.shutdown_background();
        })?;
        Ok(Self { coordinator, runtime: handle, sockets, ended, thread: Some(thread) })
    }

    pub fn connect(&self, capabilities: Capabilities) -> Connection {
        let ((requests, inbound), (outbound, messages)) = (mpsc::unbounded(), mpsc::channel(Link::BACKLOG));
        self.runtime.spawn(self.coordinator.clone().serve(Link {
            capabilities,
            inbound: inbound.map(Ok).boxed(),
            outbound,
        }));
        Connection { requests, messages }
    }

    /// Serves one client on stdin and stdout, until it leaves or a signal comes.
    pub fn serve_stdio(&self) -> io::Result<()> {
        let coordinator = self.coordinator.clone();
        self.until_signal(async move {
            let (link, writing) =
                transport::link(tokio::io::stdin(), tokio::io::stdout(), Capabilities { can_reconnect: false });
            tokio::join!(coordinator.serve(link), writing);
            Ok(())
        })
    }

    /// Whether a client has stopped it, in order that the program start anew.
    pub fn wants_restart(&self) -> bool {
        self.coordinator.will_restart() && self.coordinator.stopped.is_cancelled()
    }

    /// Serves the daemon's socket, until a client stops the service or a signal comes. `on_ready` is called once it listens.
    pub fn serve_socket(&self, on_ready: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let (coordinator, sockets) = (self.coordinator.clone(), self.sockets.clone());
        self.until_signal(async move {
            let (listener, mut clients) = (sockets.listen(crate::restart::executable()).await?, JoinSet::new());
            on_ready();
            while let Some(accepted) = coordinator.stopped.guard(listener.accept()).await {
                let Ok((reader, writer)) = accepted.map(tokio::net::UnixStream::into_split) else {
                    tokio::time::sleep(ACCEPT_PAUSE).await;
                    continue;
                };
                let ((link, writing), coordinator) =
                    (transport::link(reader, writer, Capabilities { can_reconnect: true }), coordinator.clone());
                clients.spawn(async { tokio::join!(coordinator.serve(link), writing) });
                while clients.try_join_next().is_some() {}
            }
            drop(listener);
            let _ = tokio::time::timeout(LINGER, clients.join_all()).await;
            Ok(())
        })
    }

    fn until_signal(&self, work: impl Future<Output = io::Result<()>> + Send + 'static) -> io::Result<()> {
        block_on(self.runtime.spawn(async {
            let (mut signals, _file_too_large) = (StopSignals::listen()?, crate::process::survive_full_files());
            tokio::select! {
                result = work => result,
                () = signals.next() => Ok(()),
            }
        }))?
    }
}

impl Drop for PersistentService {
    fn drop(&mut self) {
        self.ended.cancel();
        self.thread.take().map(JoinHandle::join);
    }
}

impl Connection {
    /// Whether the service is still there to take it.
    pub fn send(&self, request: Request) -> bool {
        self.requests.unbounded_send(request).is_ok()
    }

    /// Blocks. `None` once the service has ended.
    pub fn receive(&mut self) -> Option<Outbound> {
        block_on(self.messages.next())
    }
}
