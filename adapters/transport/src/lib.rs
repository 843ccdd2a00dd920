//! Carries the protocol as lines of JSON. It is tested from both ends, through the real executable, in `tests/service`.

mod lines;
mod remote;
mod server;
mod socket;

pub use lines::write_lines;
pub use remote::{RemoteEngine, Welcome, connection_lost};
pub use server::link;
pub use socket::{Listener, SocketFolder};
