use std::io::Read;

use tempfile::TempDir;

use futures::StreamExt;
use ports::ShellEvent;

use super::*;

struct Fixture {
    folder: TempDir,
    shell: SystemShell,
}

impl Fixture {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        Self { shell: SystemShell::new(folder.path(), &Environment::default()), folder }
    }

    async fn start(&self, script: &str) -> ShellStream {
        let environment = [("PATH", std::env::var("PATH").unwrap())].into_iter().collect();
        let command =
            ShellCommand { script: script.into(), folder: self.folder.path().into(), environment, confinement: None };
        self.shell.start(command).await.unwrap()
    }

    async fn run(&self, script: &str) -> (String, Exit) {
        let (mut events, mut output) = (self.start(script).await, Vec::new());
        loop {
            match events.next().await.unwrap() {
                ShellEvent::Output(bytes) | ShellEvent::Complaint(bytes) => output.extend(bytes),
                ShellEvent::Exited(exit) => return (String::from_utf8(output).unwrap(), exit),
            }
        }
    }

    /// Finishes once every process that opened the FIFO `alive` for writing has died.
    async fn watch_for_death(&self) -> tokio::task::JoinHandle<()> {
        self.run("mkfifo alive").await;
        let path = self.folder.path().join("alive");
        tokio::task::spawn_blocking(|| drop(fs_err::File::open(path).unwrap().read_to_end(&mut Vec::new())))
    }
}

#[tokio::test]
async fn both_outputs_arrive_in_order_with_the_exit() {
    let fixture = Fixture::new();
    assert_eq!(fixture.run("echo a; echo b >&2; echo c; exit 3").await, ("a\nb\nc\n".into(), Exit::Code(3)));
    assert_eq!(fixture.run("exec >&- 2>&-; kill -9 $$").await, (String::new(), Exit::Signal(9)));
    assert_eq!(fixture.run("seq 100000").await.0.lines().count(), 100_000);
}

#[tokio::test]
async fn there_is_no_input_no_terminal_and_no_inherited_variable() {
    let script = "cat; (read x </dev/tty) 2>/dev/null || echo no terminal; echo ${HOME-no home}";
    assert_eq!(Fixture::new().run(script).await.0, "no terminal\nno home\n");
}

#[tokio::test]
async fn a_background_child_does_not_hold_up_the_call() {
    let fixture = Fixture::new();
    for script in ["sleep 600 & echo hi", "echo hi; yes &", "setsid -f sh -c 'while echo; do sleep 1; done'; echo hi"] {
        let (output, exit) = fixture.run(script).await;
        assert!(output.contains("hi\n") && exit == Exit::Code(0), "{script}");
    }
}

#[tokio::test]
async fn dropping_the_stream_kills_the_whole_group_even_if_it_ignores_term() {
    let fixture = Fixture::new();
    let death = fixture.watch_for_death().await;
    let mut events = fixture.start("trap '' TERM; exec 3>alive; (sleep 600 & wait) & echo up; wait").await;
    assert_eq!(events.next().await, Some(ShellEvent::Output(b"up\n".into())));
    drop(events);
    tokio::time::timeout(std::time::Duration::from_secs(12), death).await.expect("a process lives on").unwrap();
}

#[tokio::test]
async fn a_background_child_lives_until_the_shell_is_dropped() {
    let fixture = Fixture::new();
    let death = fixture.watch_for_death().await;
    let (pid, _) = fixture.run("exec 3>alive; set -m; sleep 600 & echo $!").await;
    assert_eq!(fixture.run(&format!("kill -0 {pid}")).await.1, Exit::Code(0));
    drop(fixture.shell);
    tokio::time::timeout(std::time::Duration::from_secs(12), death).await.expect("a process lives on").unwrap();
}
