//! Reads stored tool output for the offline report. Every file is opened beneath a held folder, once, and never through a link.

use std::ffi::CString;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::os::fd::OwnedFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{Discovery, Entry, FoundLog, LogScanner, OpenLog, Scan, ScanFault, SessionId, StoreError, StoredOutput};
use rustix::fs::{AtFlags, CWD, Dir, FileType, Mode, OFlags, Stat, fstat, openat, statat};
use rustix::io::Errno;
use serde::Deserialize;

use super::format;
use crate::failure::At;

const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub struct DiskLogScanner {
    folder: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
struct Signature {
    identity: (u64, u64),
    size: u64,
    modified: i64,
    changed: i64,
}

struct Found {
    held: Arc<OwnedFd>,
    /// A subagent's parent. Holding each of these folders could use up the process's handles.
    parent: Option<CString>,
    name: CString,
    signature: Signature,
}

struct Open {
    file: File,
    signature: Signature,
}

impl From<Stat> for Signature {
    #[allow(clippy::unnecessary_cast, reason = "these types differ between systems")]
    fn from(stat: Stat) -> Self {
        let nanos = |seconds: i64, nanos: i64| seconds.saturating_mul(1_000_000_000).saturating_add(nanos);
        Self {
            identity: (stat.st_dev as u64, stat.st_ino as u64),
            size: stat.st_size as u64,
            modified: nanos(stat.st_mtime as i64, stat.st_mtime_nsec as i64),
            changed: nanos(stat.st_ctime as i64, stat.st_ctime_nsec as i64),
        }
    }
}

impl DiskLogScanner {
    pub fn new(home: &Path) -> Self {
        Self { folder: home.join("sessions") }
    }
}

impl LogScanner for DiskLogScanner {
    fn discover(&self) -> Result<Discovery, StoreError> {
        let mut discovery = Discovery::default();
        let sessions = match openat(CWD, &self.folder, FOLDER, Mode::empty()) {
            Err(Errno::NOENT) => return Ok(discovery),
            opened => Arc::new(opened.map_err(std::io::Error::from).at(&self.folder)?),
        };
        add_logs(&sessions, &sessions, None, &mut discovery);
        match openat(&sessions, "subagents", FOLDER, Mode::empty()).map(Arc::new) {
            Ok(subagents) => {
                names(&subagents).for_each(|parent| match openat(&subagents, &parent, FOLDER, Mode::empty()) {
                    Ok(folder) => add_logs(&subagents, &folder, Some(parent), &mut discovery),
                    Err(_) => discovery.excluded += 1,
                })
            }
            Err(errno) => discovery.excluded += u64::from(errno != Errno::NOENT),
        }
        Ok(discovery)
    }
}

fn names(folder: &OwnedFd) -> impl Iterator<Item = CString> + use<> {
    let entries = Dir::read_from(folder).into_iter().flatten().map_while(Result::ok);
    entries.map(|entry| entry.file_name().to_owned()).filter(|name| !matches!(name.to_bytes(), b"." | b".."))
}

fn add_logs(held: &Arc<OwnedFd>, folder: &OwnedFd, parent: Option<CString>, discovery: &mut Discovery) {
    for name in names(folder).filter(|name| name.to_bytes().ends_with(b".jsonl")) {
        match statat(folder, &name, AtFlags::SYMLINK_NOFOLLOW) {
            Ok(stat) if FileType::from_raw_mode(stat.st_mode) == FileType::RegularFile => {
                discovery.logs.push(Box::new(Found {
                    held: held.clone(),
                    parent: parent.clone(),
                    name,
                    signature: stat.into(),
                }));
            }
            _ => discovery.excluded += 1,
        }
    }
}

impl FoundLog for Found {
    fn path(&self) -> PathBuf {
        let folder = self.parent.as_ref().map(|parent| Path::new("subagents").join(&*parent.to_string_lossy()));
        folder.unwrap_or_default().join(&*self.name.to_string_lossy())
    }

    fn modified(&self) -> i64 {
        self.signature.modified
    }

    fn open(&self) -> Result<Box<dyn OpenLog>, ScanFault> {
        let fault = |errno| {
            if matches!(errno, Errno::NOENT | Errno::LOOP | Errno::NOTDIR) {
                ScanFault::Unstable
            } else {
                ScanFault::Unreadable
            }
        };
        let parent = self
            .parent
            .as_ref()
            .map(|parent| openat(&self.held, parent, FOLDER, Mode::empty()))
            .transpose()
            .map_err(fault)?;
        let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        let file = openat(parent.as_ref().unwrap_or(&self.held), &self.name, flags, Mode::empty()).map_err(fault)?;
        let open = Open { file: file.into(), signature: self.signature };
        open.check().map(|()| Box::new(open) as _)
    }
}

impl Open {
    fn check(&self) -> Result<(), ScanFault> {
        let now = fstat(&self.file).map_err(|_| ScanFault::Unreadable)?;
        if Signature::from(now) == self.signature { Ok(()) } else { Err(ScanFault::Unstable) }
    }
}

impl OpenLog for Open {
    fn size(&self) -> u64 {
        self.signature.size
    }

    fn scan(&self, max_line_bytes: usize) -> Result<Scan, ScanFault> {
        let (mut reader, mut scan, mut line) =
            (BufReader::new((&self.file).take(self.signature.size)), Scan::default(), Vec::new());
        while reader
            .by_ref()
            .take(max_line_bytes as u64 + 1)
            .read_until(b'\n', &mut line)
            .map_err(|_| ScanFault::Unreadable)?
            > 0
        {
            if line.len() > max_line_bytes && !line.ends_with(b"\n") {
                scan.lines.too_long += 1;
                reader.skip_until(b'\n').map_err(|_| ScanFault::Unreadable)?;
            } else {
                take(line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line).trim_ascii(), &mut scan)?;
            }
            line.clear();
        }
        self.check().map(|()| scan)
    }
}

fn take(line: &[u8], scan: &mut Scan) -> Result<(), ScanFault> {
    #[derive(Deserialize)]
    struct Tagged {
        #[serde(rename = "type")]
        kind: String,
    }
    match serde_json::from_slice::<Tagged>(line).as_ref().map(|tagged| &*tagged.kind) {
        Ok("session")
            if format::decode_header(line, &SessionId::default())
                .is_ok_and(|(version, _)| version > format::VERSION) =>
        {
            return Err(ScanFault::Unreadable);
        }
        Ok("tool_result") => match format::decode(line) {
            Ok(Entry::ToolResult(result)) if !result.call_id.trim().is_empty() && !result.tool.trim().is_empty() => {
                scan.outputs.push(StoredOutput {
                    call_id: result.call_id.clone(),
                    tool: result.tool.clone(),
                    text: result.content.clone(),
                });
            }
            _ => scan.lines.invalid_results += 1,
        },
        Ok(_) => {}
        Err(_) => scan.lines.malformed += u64::from(!line.is_empty()),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use ports::LineCounts;
    use proptest::prelude::*;

    use super::*;

    const RESULT: &str = r#"{"type":"tool_result","call_id":"c","tool":"t","success":true,"content":"x"}"#;

    fn discovered(script: &str) -> (tempfile::TempDir, Discovery) {
        let home = tempfile::tempdir().unwrap();
        let script = format!("mkdir sessions; cd sessions; {script}");
        assert!(
            std::process::Command::new("sh")
                .args(["-ec", &script])
                .current_dir(home.path())
                .status()
                .unwrap()
                .success()
        );
        let mut discovery = DiskLogScanner::new(home.path()).discover().unwrap();
        discovery.logs.sort_by_key(|log| log.path());
        (home, discovery)
    }

    #[test]
    fn only_sessions_and_their_direct_subagents_are_found() {
        let (_home, found) = discovered(
            "mkdir -p summaries moved subagents/a/deeper; touch a.jsonl b.txt summaries/a.jsonl moved/a.jsonl subagents/a/b.jsonl subagents/a/deeper/c.jsonl
             ln -s a.jsonl link.jsonl; mkfifo fifo.jsonl; ln -s ../moved subagents/linked",
        );
        assert_eq!(
            found.logs.iter().map(|log| log.path()).collect::<Vec<_>>(),
            ["a.jsonl", "subagents/a/b.jsonl"].map(PathBuf::from)
        );
        assert_eq!(found.excluded, 3);
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(32))]

        #[test]
        fn junk_of_any_length_costs_no_result_beside_it(junk in prop::collection::vec("[a-z{}\"\r这]{0,200}", 0..9)) {
            let (home, _) = discovered("true");
            let log: String = junk.iter().map(|line| format!("{line}\n{RESULT}\r\n")).collect();
            fs_err::write(home.path().join("sessions/a.jsonl"), log).unwrap();
            let scan = DiskLogScanner::new(home.path()).discover().unwrap().logs[0].open().unwrap().scan(99).unwrap();
            prop_assert_eq!(scan.outputs.len(), junk.len());
            prop_assert_eq!(scan.lines.too_long as usize, junk.iter().filter(|line| line.len() > 99).count());
        }
    }

    #[test]
    fn a_file_that_is_swapped_or_grows_is_unstable() {
        let (home, found) = discovered("touch a.jsonl b.jsonl other");
        fs_err::rename(home.path().join("sessions/other"), home.path().join("sessions/a.jsonl")).unwrap();
        let open = found.logs[1].open().unwrap();
        fs_err::write(home.path().join("sessions/b.jsonl"), RESULT).unwrap();
        assert_eq!(
            (found.logs[0].open().err(), open.scan(99).err()),
            (Some(ScanFault::Unstable), Some(ScanFault::Unstable))
        );
    }

    #[test]
    fn a_result_needs_an_identity_a_flag_and_exactly_one_text() {
        let changes = [
            ("", ""),
            ("content", "output"),
            ("\"x\"", "\"x\",\"output\":\"y\""),
            ("\"c\"", "\"\""),
            ("true", "null"),
            ("\"x\"", "1"),
            ("}", ""),
        ];
        let lines = changes.map(|(from, to)| RESULT.replacen(from, to, 1)).join("\r\n");
        let (_home, found) = discovered(&format!("printf '%s\\n\\n' '{}' '{lines}' >a.jsonl", "x".repeat(500)));
        let scan = found.logs[0].open().unwrap().scan(200).unwrap();
        assert_eq!((scan.outputs.len(), scan.lines), (2, LineCounts { malformed: 1, too_long: 1, invalid_results: 4 }));
    }
}
