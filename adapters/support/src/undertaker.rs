//! Ends our process groups if we are killed too suddenly to do it ourselves.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use rustix::process::Pid;

/// Each line lists the groups that live. When the pipe closes, we have gone.
const SCRIPT: &str = r#"while read -r line; do groups=$line; done; [ -z "$groups" ] || kill -s KILL -- $groups"#;

static STATE: Mutex<(Vec<Pid>, Option<Child>)> = Mutex::new((Vec::new(), None));

pub fn watch(group: Pid) {
    tell(|groups| groups.push(group));
}

pub fn forget(group: Pid) {
    tell(|groups| groups.retain(|watched| *watched != group));
}

fn tell(change: impl FnOnce(&mut Vec<Pid>)) {
    let (groups, shell) = &mut *STATE.lock().expect("no holder panics");
    change(groups);
    if shell.is_none() {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT]).env_clear().current_dir("/").process_group(0);
        *shell = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok();
    }
    let line: String =
        groups.iter().map(|group| format!("-{} ", group.as_raw_nonzero())).chain(["\n".into()]).collect();
    if let Some(mut input) = shell.as_ref().and_then(|shell| shell.stdin.as_ref()) {
        // Without it, groups still end whenever we get the chance to end them.
        let _ = input.write_all(line.as_bytes());
    }
}
