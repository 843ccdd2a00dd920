//! End-to-end tests of the real executable, linked as one program.

mod boundaries;
mod counterparts;
mod extensions;
#[cfg(target_os = "linux")]
mod faults;
mod harness;
mod instructions;
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
mod layout;
mod limits;
mod llama;
mod mcp;
mod picture;
mod providers;
mod review;
mod rewind;
mod run;
#[cfg(target_os = "linux")]
mod sandbox;
mod screen;
mod service;
mod sessions;
mod shell;
mod storage;
mod terminal;
mod tools;
mod upkeep;
