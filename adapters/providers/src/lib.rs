//! Model APIs. Each wire format is a [`Dialect`](dialect::Dialect); the rest is written once for all of them.

mod body;
mod catalog;
mod chat;
mod client;
mod dialect;
mod factory;
mod failure;
mod gather;
mod gemini;
mod messages;
mod portable;
mod replay;
mod responses;
mod stream;
#[cfg(test)]
mod testing;
mod tokenizer;
mod window;

pub use factory::HttpProviders;
pub use replay::{Replay, ReplayStep};
pub use tokenizer::O200k;
