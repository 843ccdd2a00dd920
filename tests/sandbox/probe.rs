//! A client and a server for commands to run. They are this test program, so the tests need no other.

use std::net::{TcpListener, TcpStream};
use std::os::unix::net::{UnixListener, UnixStream};

use crate::harness::Bench;

/// A command that does `action` with a TCP address or the path of a socket.
pub fn script(bench: &Bench, action: &str, address: &str) -> String {
    if !bench.path("probe").exists() {
        bench.sh(&format!("cp '{}' probe", std::env::current_exe().unwrap().display())).success();
    }
    format!("./probe --ignored --nocapture --exact sandbox::probe::main {action}={address}")
}

#[test]
#[ignore = "other tests run it as a program"]
fn main() {
    let Some(order) = std::env::args().next_back().filter(|order| order.contains('=')) else { return };
    let (action, address) = order.split_once('=').unwrap();
    match (action, address.starts_with('/')) {
        ("connect", true) => drop(UnixStream::connect(address).unwrap()),
        ("connect", false) => drop(TcpStream::connect(address).unwrap()),
        (_, true) => drop(UnixListener::bind(address).inspect(|_| println!("listening")).unwrap().accept()),
        (_, false) => drop(TcpListener::bind(address).inspect(|_| println!("listening")).unwrap().accept()),
    }
}
