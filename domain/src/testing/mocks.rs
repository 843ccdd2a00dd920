//! The model, the shell, the profile and the store, each answering from the world's record.

use std::sync::Arc;

use futures::{FutureExt, StreamExt, stream};
use ports::mock::{MockProfile, MockProvider, MockProviders, MockSessionLog, MockSessions, MockShell};
use ports::*;

use super::{Step, World, assert_valid};
use crate::outside::lock;
use crate::tokens;

impl World {
    pub(super) fn providers(&self) -> MockProviders {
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
    pub(super) fn shell(&self) -> MockShell {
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
            .returning(|_| Ok(SavedOutput { path: "/saved".into(), file: Box::new(std::io::sink()) }));
        shell
    }

    pub(super) fn profile(&self) -> MockProfile {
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
    pub(super) fn sessions(&self) -> MockSessions {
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
