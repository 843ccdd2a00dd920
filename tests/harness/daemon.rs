//! A daemon that ends with its test, and a client of the protocol that knows only JSON.

use std::io::{BufRead, BufReader, Read, Write};
use std::os::unix::net::UnixStream;
use std::process::{Child, Command};

use serde_json::{Value, json};

use super::Bench;

pub struct Daemon(pub Child);

impl Daemon {
    pub fn start(bench: &Bench) -> Self {
        let mut child = bench.magi(&["daemon", "run"]).spawn().unwrap();
        let said = BufReader::new(child.stderr.as_mut().unwrap()).lines().next().unwrap().unwrap();
        assert!(said.contains("listening"), "{said}");
        Self(child)
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub struct Client {
    write: Box<dyn FnMut(&str)>,
    read: Box<dyn FnMut() -> Value>,
    last_id: u64,
    /// Every message so far.
    pub seen: Vec<Value>,
}

impl Client {
    pub fn new(write: impl FnMut(&str) + 'static, read: impl FnMut() -> Value + 'static) -> Self {
        Self { write: Box::new(write), read: Box::new(read), last_id: 0, seen: Vec::new() }
    }

    pub fn on_socket(bench: &Bench) -> Self {
        let stream = UnixStream::connect(bench.user.join(".magi/daemon/socket")).unwrap();
        Self::on_pipes(stream.try_clone().unwrap(), stream)
    }

    /// The program ends when the client is dropped.
    pub fn on_stdio(command: &mut Command) -> (Self, Child) {
        let mut child = command.stdin(std::process::Stdio::piped()).spawn().unwrap();
        (Self::on_pipes(child.stdout.take().unwrap(), child.stdin.take().unwrap()), child)
    }

    fn on_pipes(reader: impl Read + 'static, mut writer: impl Write + 'static) -> Self {
        let mut lines = BufReader::new(reader).lines();
        Self::new(
            move |line| writer.write_all(format!("{line}\n").as_bytes()).unwrap(),
            move || serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap(),
        )
    }

    pub fn write(&mut self, line: &str) {
        (self.write)(line);
    }

    /// The first message, old or new, of which this holds.
    pub fn until(&mut self, holds: impl Fn(&Value) -> bool) -> Value {
        let mut found = self.seen.iter().find(|message| holds(message)).cloned();
        while found.is_none() {
            found = Some(self.seen.push_mut((self.read)())).filter(|message| holds(message)).cloned();
        }
        found.unwrap()
    }

    pub fn event(&mut self, kind: &str) -> Value {
        self.until(|message| message["event"]["type"] == kind)["event"].take()
    }

    /// Gives the request's id.
    pub fn start(&mut self, mut request: Value) -> u64 {
        self.last_id += 1;
        request["id"] = self.last_id.into();
        self.write(&request.to_string());
        self.last_id
    }

    pub fn call(&mut self, request: Value) -> Value {
        let id = self.start(request);
        self.until(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn send(&mut self, command: Value) -> Value {
        self.call(json!({"type": "send", "command": command}))
    }

    pub fn open(&mut self, bench: &Bench, session: Value) {
        self.open_with(bench, session, json!({"is_attended": true}));
    }

    pub fn open_with(&mut self, bench: &Bench, session: Value, flags: Value) {
        self.call(json!({"type": "hello", "protocol": 1}));
        self.call(json!({"type": "launch", "folder": bench.project, "flags": flags}));
        self.call(json!({"type": "subscribe"}));
        assert_eq!(self.send(json!({"type": "open", "session": session}))["type"], "result");
    }

    pub fn prompt(&mut self, text: &str) {
        assert_eq!(self.send(json!({"type": "prompt", "prompt": {"text": text}}))["type"], "result");
    }
}
