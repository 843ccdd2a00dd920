use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use ports::*;

use super::runtime::Runtime;
use super::{Disk, Running, call, launch, reply};
use crate::outside::lock;
use crate::{Outside, SessionEngine};

const SETTINGS: &str = r#"{"model": "local/m", "providers": {"local": {"base_url": "http://model"}}}"#;

/// What the model does when it is next asked.
pub enum Step {
    Reply(AssistantMessage),
    Fail(ProviderError),
    /// Says this much, and then nothing for ever.
    Stall(&'static str),
}

impl Step {
    pub fn says(text: &str) -> Self {
        Self::Reply(reply(text, []))
    }

    pub fn calls(tool: &str, arguments: impl ToString) -> Self {
        Self::Reply(reply("", [call(tool, arguments)]))
    }

    pub fn bash(command: &str) -> Self {
        Self::calls("bash", serde_json::json!({"command": command}))
    }

    pub fn write(path: &str) -> Self {
        Self::calls("write", serde_json::json!({"path": path, "content": "new\n"}))
    }

    /// It reports 1,000 tokens in and 100 out.
    pub fn counted(self) -> Self {
        let Self::Reply(reply) = self else { return self };
        Self::Reply(AssistantMessage { usage: Usage { input: 1000, output: 100, ..Usage::default() }, ..reply })
    }

    pub fn fails(fault: Fault) -> Self {
        Self::Fail(ProviderError::new(fault, "no"))
    }
}

/// What the mocks have been told, and what they are still to answer.
#[derive(Default)]
pub struct Record {
    pub script: VecDeque<Step>,
    pub requests: Vec<(Arc<Setup>, Vec<Message>)>,
    pub specs: Vec<ModelSpec>,
    pub commands: Vec<ShellCommand>,
    pub header: Option<SessionHeader>,
    pub log: Vec<Entry>,
    /// How much of the log is on the disk.
    pub synced: usize,
    pub entries_read: usize,
    /// The log takes no more entries than this.
    pub capacity: Option<usize>,
    pub trusted: Option<String>,
    pub allowed: Vec<String>,
    pub snapshot: BTreeMap<std::path::PathBuf, Vec<u8>>,
    pub snapshots_taken: usize,
    /// The store has no copy of this.
    pub lost_content: Option<&'static str>,
    /// What `HEAD` holds.
    pub committed: Vec<(&'static str, &'static str)>,
    pub comments: CommentBook,
    /// Requests with no tools, and their answers. Past the script, each gets "an aside".
    pub asides: Vec<String>,
    pub aside_script: VecDeque<Step>,
    /// A larger request is refused, and counted.
    pub real_window: Option<u64>,
    pub refusals: usize,
    /// What the server says when it is asked.
    pub told_window: Option<u64>,
    pub titles: Vec<Title>,
    pub summaries: Vec<SummaryRecord>,
    /// The strongest, unless it is set.
    pub level: Option<SandboxLevel>,
    pub credentials: BTreeMap<String, Credential>,
    /// The one model of each server that answers, by address.
    pub servers: BTreeMap<&'static str, &'static str>,
    pub cache: BTreeMap<String, serde_json::Value>,
    /// By server.
    pub mcp_tools: BTreeMap<&'static str, Vec<McpTool>>,
    pub mcp_tokens: Vec<Secret>,
    pub connections: Vec<String>,
    /// The server named `slow` answers once this is raised.
    pub slow_server: Cancel,
    pub pages: BTreeMap<&'static str, WebReply>,
    pub looked_up: Vec<String>,
    pub fetched: Vec<WebRequest>,
    /// What each command with an input has read.
    pub inputs: Vec<String>,
    /// The command `later` ends once this is raised.
    pub later: Cancel,
    /// Each subagent's own store.
    pub children: Vec<World>,
}

#[derive(Clone)]
pub struct World {
    pub disk: Disk,
    pub launch: Launch,
    pub(super) record: Arc<Mutex<Record>>,
}

impl World {
    pub fn new(script: impl IntoIterator<Item = Step>) -> Self {
        let disk = Disk::with(&[("/p/.git/HEAD", "ref: refs/heads/main\n"), ("/u/.magi/settings.json", SETTINGS)]);
        let record = Record { script: script.into_iter().collect(), ..Record::default() };
        Self { disk, launch: launch(), record: Arc::new(Mutex::new(record)) }
    }

    pub fn record(&self) -> std::sync::MutexGuard<'_, Record> {
        lock(&self.record)
    }

    /// Adds keys to the user's settings, given as the inside of a JSON object.
    pub fn set(&self, keys: &str) {
        self.disk.put("/u/.magi/settings.json", format!("{}, {keys}}}", &SETTINGS[..SETTINGS.len() - 1]));
    }

    pub fn outside(&self, clock: Arc<dyn Clock>, spawner: Arc<dyn Spawner>) -> Outside {
        Outside {
            files: Arc::new(self.disk.writable_files()),
            search: Arc::new(mock::MockSearch::new()),
            shell: Arc::new(self.shell()),
            profile: Arc::new(self.profile()),
            sessions: Arc::new(self.sessions()),
            snapshots: Arc::new(self.snapshots()),
            repository: Arc::new(self.repository()),
            comments: Arc::new(self.comments()),
            log_scanner: Arc::new(mock::MockLogScanner::new()),
            tokenizer: Arc::new(mock::MockTokenizer::new()),
            providers: Arc::new(self.providers()),
            mcp: Arc::new(self.mcp()),
            languages: Arc::new(mock::MockLanguageClient::new()),
            web: Arc::new(self.web()),
            validator: Arc::new(mock::MockValidator::new()),
            installer: Arc::new(mock::MockInstaller::new()),
            clock,
            spawner,
        }
    }

    /// An engine with no session open.
    pub fn engine(&self, adjust: impl FnOnce(&mut Outside)) -> Running {
        let runtime = Runtime::default();
        let mut outside = self.outside(Arc::new(runtime.clock()), Arc::new(runtime.spawner()));
        adjust(&mut outside);
        Running::new(runtime, SessionEngine::new(outside, self.launch.clone()))
    }

    pub fn open(&self, session: SessionChoice) -> Running {
        let mut running = self.engine(|_| {});
        running.send(Command::Open { session }).unwrap();
        running
    }

    /// Runs one turn in a new session.
    pub fn run(&self) -> Running {
        let mut running = self.open(SessionChoice::New);
        running.turn("go");
        running
    }

    /// Every message of the last request, as text.
    pub fn told(&self) -> Vec<String> {
        let text = |message: &Message| match message {
            Message::User(content) => content.text.clone(),
            Message::Assistant(reply) => reply.text(),
            Message::Tool(result) => result.content.clone(),
        };
        self.record().requests.last().unwrap().1.iter().map(text).collect()
    }

    /// The text of each result.
    pub fn contents(&self) -> Vec<String> {
        self.results().iter().map(|result| result.content.clone()).collect()
    }

    /// The tools of the last request.
    pub fn offered(&self) -> Vec<String> {
        self.record().requests.last().unwrap().0.tools.iter().map(|tool| tool.name.clone()).collect()
    }

    pub fn results(&self) -> Vec<Arc<ToolResult>> {
        let result = |entry: &Entry| if let Entry::ToolResult(result) = entry { Some(result.clone()) } else { None };
        self.record().log.iter().filter_map(result).collect()
    }
}
