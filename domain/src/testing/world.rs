use std::collections::{BTreeMap, VecDeque};
use std::sync::{Arc, Mutex};

use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt};
use ports::mock::{MockProfile, MockProvider, MockProviders, MockSearch, MockSessionLog, MockSessions, MockShell};
use ports::*;

use super::runtime::Runtime;
use super::{Disk, assert_valid, call, launch, reply};
use crate::outside::lock;
use crate::{Outside, SessionEngine, tokens};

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
    record: Arc<Mutex<Record>>,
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
            search: Arc::new(MockSearch::new()),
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
        let mut runtime = Runtime::default();
        let mut outside = self.outside(Arc::new(runtime.clock()), Arc::new(runtime.spawner()));
        adjust(&mut outside);
        let engine = Arc::new(SessionEngine::new(outside, self.launch.clone()));
        let subscriber = engine.clone();
        let stream = runtime.block_on(async move { subscriber.subscribe().await }).unwrap().events;
        Running { runtime, engine, stream, events: Vec::new() }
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

    fn providers(&self) -> MockProviders {
        let (mut provider, mut providers) = (MockProvider::new(), MockProviders::new());
        let [a, b, c, d] = std::array::from_fn(|_| self.record.clone());
        providers.expect_window().returning(move |_| lock(&d).told_window);
        provider.expect_ask().returning(move |request| {
            assert_valid(request.messages);
            let mut record = lock(&a);
            let size = tokens::of_setup(request.setup) + request.messages.iter().map(tokens::of_message).sum::<u64>();
            let step = match &request.messages[0] {
                _ if record.real_window.is_some_and(|window| size > window) => {
                    record.refusals += 1;
                    Step::fails(Fault::Overflow)
                }
                Message::User(content) if request.setup.tools.is_empty() => {
                    record.asides.push(content.text.clone());
                    record.aside_script.pop_front().unwrap_or(Step::says("an aside"))
                }
                _ => {
                    record.requests.push((request.setup.clone(), request.messages.to_vec()));
                    record.script.pop_front().expect("the script has another step")
                }
            };
            match step {
                Step::Reply(reply) => {
                    stream::iter([Ok(ModelEvent::Text(reply.text())), Ok(ModelEvent::Done(reply))]).boxed()
                }
                Step::Fail(error) => stream::iter([Err(error)]).boxed(),
                Step::Stall(text) => stream::iter([Ok(ModelEvent::Text(text.into()))]).chain(stream::pending()).boxed(),
            }
        });
        let provider = Arc::new(provider);
        providers.expect_connect().returning(move |spec| {
            lock(&b).specs.push(spec.clone());
            provider.clone()
        });
        providers.expect_list_models().returning(move |endpoint| {
            match lock(&c).servers.get(endpoint.base_url.as_str()) {
                Some(name) => Ok(vec![ModelInfo { name: (*name).into(), context_window: None }]),
                None => Err(ProviderError::new(Fault::Unreachable, "refused")),
            }
        });
        providers
    }

    /// Each command prints itself. `hang` never ends, `false` fails, `object` exits with 2, and `flood` prints 17 MiB.
    /// `exists PATH` passes if it does.
    fn shell(&self) -> MockShell {
        let (mut shell, record) = (MockShell::new(), self.record.clone());
        let level = self.record.clone();
        shell.expect_sandbox().returning(move |_| Sandbox {
            level: lock(&level).level.unwrap_or(SandboxLevel::Namespaces),
            obstacle: "no".into(),
        });
        shell.expect_close().return_const(());
        shell.expect_temp_folder().returning(|| Ok("/tmp/private".into()));
        let disk = self.disk.clone();
        let start = move |command: ShellCommand| -> ShellStream {
            let script = command.script.lines().last().unwrap_or_default().to_owned();
            lock(&record).commands.push(command);
            let later = lock(&record).later.clone();
            let exit = |code| stream::iter([ShellEvent::Exited(Exit::Code(code))]);
            let rest = match script.as_str() {
                "hang" => stream::pending().boxed(),
                "false" => exit(1).boxed(),
                "object" => exit(2).boxed(),
                "later" => async move { later.cancelled().map(|()| exit(0)).await }.flatten_stream().boxed(),
                script if script.starts_with("exists ") => exit(disk.text(&script[7..]).is_none().into()).boxed(),
                "flood" => {
                    stream::repeat(ShellEvent::Output("y\n".repeat(1 << 19).into())).take(17).chain(exit(0)).boxed()
                }
                _ => exit(0).boxed(),
            };
            stream::iter([ShellEvent::Output(format!("{script}\n").into())]).chain(rest).boxed()
        };
        let (start_too, world) = (start.clone(), self.clone());
        shell.expect_start().returning(move |command| Ok(start(command)));
        shell.expect_converse().returning(move |command| {
            let ((input, read), world, events) =
                (futures::channel::mpsc::unbounded(), world.clone(), start_too(command));
            let reading =
                read.concat().map(move |bytes: Vec<u8>| world.record().inputs.push(String::from_utf8(bytes).unwrap()));
            Ok(Pipes { input, events: reading.map(|()| events).flatten_stream().boxed() })
        });
        shell
            .expect_save_output()
            .returning(|| Ok(SavedOutput { path: "/saved".into(), file: Box::new(std::io::sink()) }));
        shell
    }

    fn profile(&self) -> MockProfile {
        let (mut profile, [a, b, c, d, e]) = (MockProfile::new(), std::array::from_fn(|_| self.record.clone()));
        profile.expect_allowed().returning(move |_| Ok(lock(&d).allowed.clone()));
        profile.expect_allow().returning(move |_, rules| {
            lock(&e).allowed.extend_from_slice(rules);
            Ok(())
        });
        let [reader, writer] = std::array::from_fn(|_| self.clone());
        profile.expect_cached().returning(move |name| reader.record().cache.get(name).cloned());
        profile
            .expect_cache()
            .returning(move |name, value| _ = writer.record().cache.insert(name.into(), value.clone()));
        profile.expect_parse_settings().returning(|text| serde_json::from_str(text).map_err(|error| error.to_string()));
        profile.expect_credentials().returning(move || Ok(lock(&a).credentials.clone()));
        profile.expect_trusted_settings().returning(move |_| Ok(lock(&b).trusted.clone()));
        profile.expect_trust_settings().returning(move |_, text| {
            lock(&c).trusted = text;
            Ok(())
        });
        profile
    }

    /// A store with room for one session.
    #[allow(clippy::unit_arg)]
    fn sessions(&self) -> MockSessions {
        let (mut sessions, [a, b, c, d]) = (MockSessions::new(), std::array::from_fn(|_| self.clone()));
        let [e, f, g, h] = std::array::from_fn(|_| self.clone());
        sessions.expect_titles().returning(move || Ok(e.record().titles.clone()));
        sessions.expect_add_title().returning(move |title| Ok(f.record().titles.push(title.clone())));
        sessions.expect_summaries().returning(move |_| Ok(g.record().summaries.clone()));
        sessions.expect_add_summary().returning(move |_, record| Ok(h.record().summaries.push(record.clone())));
        let parent = self.clone();
        sessions
            .expect_subagents()
            .returning(move |_| Arc::new(parent.record().children.push_mut(World::new([])).sessions()));
        sessions.expect_new_id().returning(|| SessionId("s1".into()));
        sessions.expect_ids().returning(move || Ok(a.record().header.iter().map(|header| header.id.clone()).collect()));
        sessions.expect_recent().returning(move |_, _| {
            Ok(b.record()
                .header
                .iter()
                .map(|header| SessionSummary { header: header.clone(), updated: Timestamp(0) })
                .collect())
        });
        sessions.expect_create().returning(move |header| {
            c.record().header = Some(header.clone());
            Ok(c.log())
        });
        let stored = move |_: &SessionId| {
            let outline = d.record().log.iter().map(|entry| Some(entry.kind())).collect();
            let header = d.record().header.clone().unwrap();
            Ok(StoredSession { header, outline, log: d.log() })
        };
        sessions.expect_read().returning(stored.clone());
        sessions.expect_open().returning(stored);
        sessions
    }

    fn log(&self) -> Arc<dyn SessionLog> {
        let (mut log, [a, b, c]) = (MockSessionLog::new(), std::array::from_fn(|_| self.record.clone()));
        log.expect_append().returning(move |entry, _| {
            let mut record = lock(&a);
            if record.capacity.is_some_and(|capacity| record.log.len() >= capacity) {
                return Err(StoreError::Full("/log".into()));
            }
            record.log.push(entry.clone());
            Ok(record.log.len() - 1)
        });
        log.expect_sync().returning(move || {
            let mut record = lock(&b);
            record.synced = record.log.len();
            Ok(())
        });
        log.expect_read().returning(move |index| {
            let mut record = lock(&c);
            record.entries_read += 1;
            Ok(record.log.get(index).cloned())
        });
        Arc::new(log)
    }
}

pub struct Running {
    pub runtime: Runtime,
    engine: Arc<SessionEngine>,
    stream: BoxStream<'static, Numbered>,
    events: Vec<Event>,
}

impl Running {
    /// Sends the command, and runs until everything waits. No time passes unless the command itself needs it.
    pub fn send(&mut self, command: Command) -> Result<(), EngineError> {
        let engine = self.engine.clone();
        self.runtime.block_on(async move { engine.send(command).await })
    }

    pub fn query(&mut self, query: Query) -> Result<Reply, EngineError> {
        let engine = self.engine.clone();
        self.runtime.block_on(async move { engine.query(query).await })
    }

    pub fn snapshot(&mut self) -> Snapshot {
        self.engine.subscribe().now_or_never().unwrap().unwrap().snapshot
    }

    pub fn prompt(&mut self, text: &str, delivery: Delivery) -> Result<(), EngineError> {
        self.send(Command::Prompt { prompt: text.into(), delivery })
    }

    /// Sends a prompt, and lets time pass until nothing is left to do.
    pub fn turn(&mut self, text: &str) -> Outcome {
        self.prompt(text, Delivery::Steer).unwrap();
        while self.runtime.advance() {}
        self.outcome()
    }

    pub fn events(&mut self) -> &[Event] {
        while let Some(Some(numbered)) = self.stream.next().now_or_never() {
            self.events.push(numbered.event);
        }
        &self.events
    }

    pub fn question(&mut self) -> Approval {
        let asked = |event| if let Event::Approval(approval) = event { Some(approval) } else { None };
        self.snapshot().live.into_iter().find_map(asked).expect("a question waits")
    }

    pub fn answer(&mut self, answer: Answer) -> Approval {
        let approval = self.question();
        self.send(Command::Answer { call_id: approval.call_id.clone(), answer }).unwrap();
        approval
    }

    pub fn outcome(&mut self) -> Outcome {
        let ended = |event: &Event| {
            if let Event::Entry(Entry::TurnEnded { outcome, .. }) = event { Some(outcome.clone()) } else { None }
        };
        self.events().iter().rev().find_map(ended).expect("a turn has ended")
    }

    pub fn failure(&mut self) -> String {
        match self.outcome() {
            Outcome::Failed { message } => message,
            other => panic!("the turn did not fail: {other:?}"),
        }
    }

    pub fn notices(&mut self) -> Vec<String> {
        let text = |event: &Event| if let Event::Notice { text, .. } = event { Some(text.clone()) } else { None };
        self.events().iter().filter_map(text).collect()
    }
}
