//! What adapters share.

mod atomic;
mod http;
mod process;
mod protected;
mod resolve;
mod runtime;

pub use atomic::{NewFile, replace_file};
pub use http::Http;
pub use process::ProcessGroup;
pub use protected::{Access, create_private_folder, open_protected, read_protected};
pub use resolve::resolve;
pub use runtime::TokioRuntime;
