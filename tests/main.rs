//! End-to-end tests of the real executable, linked as one program.

mod boundaries;
mod harness;
mod instructions;
mod llama;
mod providers;
mod run;
mod shell;
mod storage;
mod tools;
