//! A model server that plays a script, and refuses a history that a real one would refuse.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex};

use serde_json::{Value, json};

use super::wire;

const STREAM_HEAD: &str = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: text/event-stream\r\n\r\n";

#[derive(Clone, Default)]
pub struct Reply {
    pub thinking: String,
    pub text: String,
    /// Each a tool and its arguments.
    pub calls: Vec<(String, String)>,
    pub is_cut_by_length: bool,
}

#[derive(Clone)]
pub enum Step {
    Reply(Reply),
    /// One byte to a packet.
    Trickle(Reply),
    /// The connection closes just after the first event that holds these words.
    CutAfter(Reply, &'static str),
    /// The same, but it stays open, with or without keep-alives.
    StallAfter(Reply, &'static str, bool),
    /// In pieces of sizes that follow from the seed. Unless it is whole, it ends at a byte that does too.
    Mangled(Reply, Ending, u64),
    Status(u16, Value),
    /// The bytes of a stream.
    Rendered(Arc<String>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Whole,
    Cut,
    Stall,
}

impl Step {
    pub fn says(text: &str) -> Self {
        Self::Reply(Reply { text: text.into(), ..Reply::default() })
    }

    pub fn calls(tool: &str, arguments: impl ToString) -> Self {
        Self::Reply(Reply { calls: vec![(tool.into(), arguments.to_string())], ..Reply::default() })
    }

    pub fn bash(command: &str) -> Self {
        Self::calls("bash", json!({"command": command}))
    }

    pub fn write(path: &str, content: &str) -> Self {
        Self::calls("write", json!({"path": path, "content": content}))
    }

    pub fn edit(path: &str, old: &str, new: &str) -> Self {
        Self::calls("edit", json!({"path": path, "old_text": old, "new_text": new}))
    }

    pub fn read(path: &str) -> Self {
        Self::calls("read", json!({"path": path}))
    }

    pub fn error(status: u16, code: &str, message: &str) -> Self {
        Self::Status(status, json!({"error": {"type": code, "code": code, "message": message}}))
    }

    pub fn reply(self) -> Reply {
        let Self::Reply(reply) = self else { panic!("not a plain reply") };
        reply
    }

    pub fn thinking(self, thinking: &str) -> Self {
        Self::Reply(Reply { thinking: thinking.into(), ..self.reply() })
    }

    /// Spares the server all work while the clock runs.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn rendered(self, api: &str) -> Self {
        Self::Rendered(Arc::new(wire::events(wire::route(api), &self.reply(), 0).concat()))
    }

    pub fn cut_by_length(self) -> Self {
        Self::Reply(Reply { is_cut_by_length: true, ..self.reply() })
    }
}

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, in lower case.
    pub head: String,
    /// One that is not JSON is a string.
    pub body: Value,
}

impl Request {
    pub fn of(head: String, body: &[u8]) -> Self {
        Self { head, body: serde_json::from_slice(body).unwrap_or_else(|_| String::from_utf8_lossy(body).into()) }
    }
}

#[derive(Default)]
struct State {
    script: VecDeque<Step>,
    requests: Vec<Request>,
    /// Those that offer no tools: titles, summaries and compaction.
    side_script: VecDeque<Step>,
    side_requests: Vec<Request>,
    steps_for_each: usize,
    is_skimming: bool,
}

#[derive(Clone)]
pub struct Server {
    port: u16,
    shared: Arc<(Mutex<State>, Condvar)>,
}

impl Server {
    pub fn start(script: impl IntoIterator<Item = Step>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self { port: listener.local_addr().unwrap().port(), shared: Arc::default() };
        server.play(script);
        let accepting = server.clone();
        std::thread::spawn(move || {
            for (stream, server) in listener.incoming().flatten().zip(std::iter::repeat(accepting)) {
                std::thread::spawn(move || server.serve(stream));
            }
        });
        server
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}/v1", self.port)
    }

    /// After its script, the model says `done`.
    pub fn play(&self, script: impl IntoIterator<Item = Step>) {
        self.shared.0.lock().unwrap().script = script.into_iter().collect();
    }

    /// The answers to requests that offer no tools.
    pub fn play_aside(&self, script: impl IntoIterator<Item = Step>) {
        self.shared.0.lock().unwrap().side_script = script.into_iter().collect();
    }

    /// Every conversation runs this many commands first, however many there are at once.
    pub fn give_each(&self, steps: usize) {
        self.shared.0.lock().unwrap().steps_for_each = steps;
    }

    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn forget_requests(&self) {
        let mut state = self.shared.0.lock().unwrap();
        (state.requests, state.side_requests) = Default::default();
    }

    /// From now on no request is parsed, checked or kept, since thousands of long ones would cost more than magi does.
    #[allow(dead_code, reason = "the benchmarks use it")]
    pub fn skim(&self) {
        self.shared.0.lock().unwrap().is_skimming = true;
    }

    pub fn asides(&self) -> Vec<Request> {
        self.shared.0.lock().unwrap().side_requests.clone()
    }

    pub fn requests(&self) -> Vec<Request> {
        self.shared.0.lock().unwrap().requests.clone()
    }

    pub fn last_body(&self) -> String {
        self.requests().last().unwrap().body.to_string()
    }

    /// The tool results in the last request.
    pub fn results(&self) -> Vec<String> {
        wire::results(&self.requests().last().unwrap().body).unwrap()
    }

    fn serve(&self, mut stream: TcpStream) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let (head, body) = read_request(&stream)?;
        let route = head.split(' ').nth(1).unwrap_or_default().to_owned();
        let (number, step) = self.next_step(head, &body, &route);
        let (reply, last_words) = match &step {
            Step::Status(status, body) => {
                return write!(stream, "HTTP/1.1 {status} X\r\nconnection: close\r\nretry-after-ms: 1\r\n\r\n{body}");
            }
            Step::Rendered(events) => return write!(stream, "{STREAM_HEAD}{events}"),
            Step::Reply(reply) | Step::Trickle(reply) | Step::Mangled(reply, ..) => (reply, None),
            Step::CutAfter(reply, words) | Step::StallAfter(reply, words, _) => (reply, Some(*words)),
        };
        stream.write_all(STREAM_HEAD.as_bytes())?;
        if let Step::Mangled(_, ending, seed) = step {
            return mangle(stream, wire::events(&route, reply, number).concat().as_bytes(), ending, seed);
        }
        for event in wire::events(&route, reply, number) {
            let size = if matches!(step, Step::Trickle(_)) { 1 } else { event.len() };
            event.as_bytes().chunks(size).try_for_each(|chunk| stream.write_all(chunk))?;
            if last_words.is_some_and(|words| event.contains(words)) {
                break;
            }
        }
        match step {
            Step::StallAfter(.., true) => loop {
                stream.write_all(b": keep-alive\n\nevent: ping\ndata: {\"type\":\"ping\"}\n\n")?;
            },
            Step::StallAfter(.., false) => stream.read(&mut [0]).map(drop),
            _ => Ok(()),
        }
    }

    fn next_step(&self, head: String, body: &[u8], route: &str) -> (usize, Step) {
        if head.starts_with("get ") {
            let is_list = route.starts_with("/v1/models");
            return (
                0,
                Step::Status(if is_list { 200 } else { 404 }, json!({"data": [{"id": "model"}, {"id": "other"}]})),
            );
        }
        if let State { is_skimming: true, script, .. } = &mut *self.shared.0.lock().unwrap() {
            return (script.len(), script.pop_front().unwrap_or_else(|| Step::says("done")));
        }
        let (request, mut state) = (Request::of(head, body), self.shared.0.lock().unwrap());
        let State { script, requests, side_script, side_requests, steps_for_each, .. } = &mut *state;
        let (script, requests) =
            if request.body["tools"].is_null() { (side_script, side_requests) } else { (script, requests) };
        let step = match wire::results(&request.body) {
            Ok(results) if results.len() < *steps_for_each => Step::bash("true"),
            Ok(_) => script.pop_front().unwrap_or_else(|| Step::says("done")),
            Err(problem) => Step::error(400, "invalid_request_error", &problem),
        };
        requests.push(request);
        self.shared.1.notify_all();
        (requests.len(), step)
    }
}

fn mangle(mut stream: TcpStream, bytes: &[u8], ending: Ending, seed: u64) -> io::Result<()> {
    let mut random = fastrand::Rng::with_seed(seed);
    let mut rest = if ending == Ending::Whole { bytes } else { &bytes[..random.usize(..bytes.len())] };
    while let Some(piece) = rest.split_off(..random.usize(1..40).min(rest.len())).filter(|piece| !piece.is_empty()) {
        stream.write_all(piece)?;
    }
    if ending == Ending::Stall { stream.read(&mut [0]).map(drop) } else { Ok(()) }
}

/// Its head and its body.
pub fn read_request(stream: &TcpStream) -> io::Result<(String, Vec<u8>)> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let head = lines.collect::<Vec<_>>().join("\n").to_lowercase();
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    Ok((head, body))
}
