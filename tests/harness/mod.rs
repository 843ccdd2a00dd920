//! A project and a home of their own for each test, with a scripted model on loopback.

mod daemon;
mod install;
pub mod oauth;
mod server;
mod site;
mod tty;
mod wire;

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

pub use daemon::{Client, Daemon};
pub use server::{Ending, Server, Step};
pub use site::{page, site};
pub use tty::Tty;
pub use wire::APIS;

pub const KEY: &str = "sk-test-0123456789abcdef";

pub struct Bench {
    pub server: Server,
    pub project: PathBuf,
    /// The user's home folder.
    pub user: PathBuf,
    settings: Value,
    executable: PathBuf,
    search_path: String,
    _folder: TempDir,
}

impl Bench {
    pub fn new(script: impl IntoIterator<Item = Step>) -> Self {
        Self::on("chat", script)
    }

    pub fn on(api: &str, script: impl IntoIterator<Item = Step>) -> Self {
        // Not under /tmp, which a sandbox replaces, so that a test sees what a user's home would.
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let user = folder.path().canonicalize().unwrap();
        let server = Server::start(script);
        let provider = json!({"api": api, "base_url": server.url(), "api_key_env": "TEST_KEY"});
        let settings = json!({"model": "test/model", "providers": {"test": provider}});
        let (executable, search_path) = (env!("CARGO_BIN_EXE_magi").into(), std::env::var("PATH").unwrap());
        let project = user.join("project");
        let mut bench = Self { server, project, user, settings, executable, search_path, _folder: folder };
        std::fs::create_dir(&bench.project).unwrap();
        bench.set("/titles/enabled", json!(false));
        bench
    }

    /// Sets one key of the user's settings, named by a JSON pointer.
    pub fn set(&mut self, pointer: &str, value: Value) {
        *pointer.split('/').skip(1).fold(&mut self.settings, |parent, key| &mut parent[key]) = value;
        self.put("../.magi/settings.json", self.settings.to_string());
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.project.join(name)
    }

    pub fn put(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        command.env("PATH", &self.search_path).env("HOME", &self.user).env("TEST_KEY", KEY);
        command.env("MC_NO_UPDATE_CHECK", "1").env("MAGI", env!("CARGO_BIN_EXE_magi")).env("BROWSER", oauth::BROWSER);
        command.envs(["AUTHOR", "COMMITTER"].into_iter().flat_map(|role| {
            [(format!("GIT_{role}_NAME"), "Test"), (format!("GIT_{role}_EMAIL"), "test@example.com")]
        }));
        command
    }

    pub fn magi(&self, arguments: &[&str]) -> Command {
        let mut command = self.program(self.executable.to_str().unwrap());
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.magi(arguments).output().unwrap().into()
    }

    /// Runs a script in the project. `$MAGI` is the executable.
    pub fn sh(&self, script: &str) -> Ran {
        self.program("bash").args(["-ec", script]).output().unwrap().into()
    }

    /// Opens the TUI on a terminal of 80x24.
    pub fn screen(&self, arguments: &[&str]) -> Tty {
        Tty::start(&self.magi(arguments))
    }

    /// Runs one turn that must succeed, and gives the tool results that the model got.
    pub fn results(&self) -> Vec<String> {
        self.run(&["run", "go"]).success();
        self.server.results()
    }

    pub fn logs(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(self.user.join(".magi/sessions")).into_iter().flatten();
        let mut logs: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
        logs.sort();
        logs
    }
}

#[derive(Debug)]
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.code, Some(0), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn failure(self, code: i32, words: &str) -> Self {
        assert!(self.code == Some(code) && self.stderr.contains(words), "wanted {code} and `{words}`: {self:#?}");
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub fn events(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Reads a `--json` run's events up to the first of this type, and gives that one.
pub fn await_event(child: &mut Child, kind: &str) -> Value {
    // One byte at a time, so that nothing after the event is lost in a buffer.
    let lines = BufReader::with_capacity(1, child.stdout.as_mut().unwrap()).lines();
    let mut events = lines.map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    events.find(|event| event["type"] == kind).unwrap_or_else(|| panic!("the run ended with no `{kind}`"))
}

pub fn signal(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

/// Blocks until every process that holds the lock on this file has gone.
pub fn await_release(path: &Path) {
    let (file, (done, released)) = (std::fs::File::open(path).unwrap(), std::sync::mpsc::channel());
    std::thread::spawn(move || done.send(file.lock().and_then(|()| file.unlock())));
    // Only a failing test waits this long.
    released.recv_timeout(std::time::Duration::from_secs(12)).expect("a holder lives on").unwrap();
}
