//! What adapters share.

mod atomic;
mod exact;
mod http;
mod lines;
mod offspring;
mod private;
mod process;
mod protected;
mod resolve;
mod runtime;
mod spread;
mod undertaker;

pub use atomic::{NewFile, replace_file, replace_name};
pub use exact::open_folder;
pub use http::{Http, install_cryptography, read_up_to, root_cause};
pub use lines::bounded_lines;
pub use offspring::{Offspring, parent_of, processes};
pub use private::{create_private_folder, lock_file, write_private};
pub use process::{GRACE, ProcessTree};
pub use protected::{Access, open_listed, open_protected, open_resolved, read_bounded, read_protected};
pub use resolve::{name_for, resolve};
pub use runtime::TokioRuntime;
pub use spread::{spread, spread_over};
