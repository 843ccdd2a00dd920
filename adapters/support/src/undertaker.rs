//! Ends our process trees if we are killed too suddenly to do it ourselves.

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;

use rustix::process::Pid;

/// Each line lists the leaders' groups. When the pipe closes, we have gone. It then adds the other groups in their sessions,
/// and those of their children, halting them until it finds no more. A short line is one that a process's name has broken.
const SCRIPT: &str = r#"
signal() { for group in $groups; do kill -s "$1" -- "$group"; done; }
while read -r line; do groups=${line:+$line }; done
while [ "$groups$members" != "$known" ]; do
    known=$groups$members
    signal STOP
    for file in /proc/[0-9]*/stat; do
        read -r line <"$file" && set -- ${line##*) } && [ ${#line} -gt 90 ] || continue
        case "$groups$members" in
            *"+${line%% *} "*) ;;
            *"-$4 "* | *"+$2 "*) members="$members+${line%% *} " ;;
            *) continue ;;
        esac
        case $groups in *"-$3 "*) ;; *) groups="$groups-$3 " ;; esac
    done
done
signal KILL"#;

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
