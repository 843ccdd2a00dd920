//! Runs git, so that reading starts no program that a repository's config names.

use std::ffi::{OsStr, OsString};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use ports::{BlobId, Environment, FileError, Node, Repository, State};

/// The variables by which git finds itself and the user's own config. The rest could point it at another repository.
const PASSED: &[&str] =
    &["PATH", "HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH"];
/// No monitor, no hook, and no fetch of a missing object.
const INERT: &[&str] = &["--no-optional-locks", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"];

/// The names of some millions of files.
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

#[derive(Clone)]
pub struct Git {
    environment: Environment,
}

impl Git {
    pub fn new(environment: &Environment) -> Self {
        let mut environment = environment.clone();
        environment.retain(|name, _| PASSED.contains(&name));
        [("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", ""), ("LC_ALL", "C")]
            .iter()
            .for_each(|(name, value)| environment.set(name, value));
        // As for the project root, a dotfiles repository in the home folder does not count.
        let home = environment.get("HOME").unwrap_or_default().to_owned();
        environment.set("GIT_CEILING_DIRECTORIES", home);
        Self { environment }
    }

    pub(crate) fn head(&self, root: &Path) -> Option<String> {
        line(&mut self.command(root, &["rev-parse", "--verify", "-q", "HEAD"])).ok()
    }

    /// Gives `each` the path and the id of every file of `HEAD`, if there is such a thing.
    pub(crate) fn committed(&self, root: &Path, mut each: impl FnMut(&Path, &str)) {
        let mut command = self.command(root, &["ls-tree", "-r", "-z", "HEAD"]);
        let Ok(mut child) = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn() else { return };
        let listing = BufReader::new(child.stdout.take().expect("it is piped").take(MAX_OUTPUT_BYTES));
        let mut tell = |record: &[u8]| {
            let (head, path) = record.split_at(record.iter().position(|byte| *byte == b'\t')?);
            each(Path::new(OsStr::from_bytes(&path[1..])), str::from_utf8(head).ok()?.split_once(" blob ")?.1);
            Some(())
        };
        listing.split(0).map_while(Result::ok).for_each(|record| _ = tell(&record));
        let _ = child.wait();
    }

    /// Gives `each` the content of every id, in order.
    pub(crate) fn blobs(
        &self,
        root: &Path,
        ids: &[&BlobId],
        limit: u64,
        mut each: impl FnMut(Result<Vec<u8>, FileError>),
    ) {
        let mut command = self.command(root, &["cat-file", "--batch", "--buffer"]);
        let started = (!ids.is_empty())
            .then(|| command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn());
        let Some(Ok(mut child)) = started else { return ids.iter().for_each(|_| each(Err(FileError::NotFound))) };
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let wanted: String = ids.iter().flat_map(|id| [&*id.0, "\n"]).collect();
        std::thread::scope(|scope| {
            scope.spawn(move || input.write_all(wanted.as_bytes()));
            let mut output = BufReader::with_capacity(64 << 10, output);
            ids.iter().for_each(|_| each(next_blob(&mut output, limit)));
        });
        let _ = child.wait();
    }

    fn command(&self, root: &Path, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command
            .args(INERT)
            .args(arguments)
            .current_dir(root)
            .env_clear()
            .envs(self.environment.iter())
            .env("PATH", self.path_outside(root))
            .stdin(Stdio::null());
        command
    }

    /// git runs unconfined, so it must not be one that a command left in an activated `.venv/bin`.
    fn path_outside(&self, root: &Path) -> OsString {
        // Any checkout may have been some session's project, as the main one is beside a worktree.
        let home = self.environment.get("HOME").map(Path::new);
        let is_in_project = |path: &Path| {
            path.ancestors()
                .take_while(|above| Some(*above) != home)
                .any(|above| above == root || above.join(".git").exists())
        };
        let is_outside = |folder: &PathBuf| {
            folder.is_absolute()
                && !is_in_project(folder)
                && folder.canonicalize().is_ok_and(|real| !is_in_project(&real))
        };
        let folders = std::env::split_paths(self.environment.get("PATH").unwrap_or_default()).filter(is_outside);
        std::env::join_paths(folders.chain(["/usr/bin".into()])).unwrap_or_default()
    }

    fn tracked(&self, root: &Path, commit: Option<&str>) -> Result<Vec<u8>, String> {
        // To compare a file, git may pipe it through a filter. There is no switch for that, so each is set to nothing.
        let names = output(&mut self.command(root, &["config", "-z", "--name-only", "--get-regexp", r"^filter\."]))
            .unwrap_or_default();
        let compare = |tree: &str| {
            let mut command =
                self.command(root, &["diff-index", "--raw", "-z", "--relative", "--ignore-submodules=all", tree, "--"]);
            for (index, name) in records(&names).enumerate() {
                command
                    .env(format!("GIT_CONFIG_KEY_{index}"), OsStr::from_bytes(name))
                    .env(format!("GIT_CONFIG_VALUE_{index}"), "");
            }
            output(command.env("GIT_CONFIG_COUNT", records(&names).count().to_string()))
        };
        compare(commit.unwrap_or("HEAD")).or_else(|error| {
            match self.head(root) {
                Some(_) => Err(error),
                // Before the first commit, everything is compared with the empty tree.
                None => compare(&line(&mut self.command(root, &["hash-object", "-t", "tree", "--stdin"]))?),
            }
        })
    }
}

impl Repository for Git {
    fn add_worktree(&self, root: &Path, path: &Path, branch: &str) -> Result<(), String> {
        let exists =
            output(self.command(root, &["show-ref", "--verify", "-q"]).arg(format!("refs/heads/{branch}"))).is_ok();
        // git still has a record of one whose folder was deleted by hand.
        if !path.exists() {
            let _ = output(self.command(root, &["worktree", "remove"]).arg(path));
        }
        let mut command = self.command(root, &["worktree", "add", "--quiet"]);
        output(if exists { command.arg(path).arg(branch) } else { command.args(["-b", branch]).arg(path).arg("HEAD") })
            .map(drop)
    }

    fn merge_base(&self, root: &Path, branch: &str) -> Result<String, String> {
        line(&mut self.command(root, &["merge-base", "--end-of-options", "HEAD", branch]))
    }

    fn converts_endings(&self, root: &Path, path: &Path) -> bool {
        let listing =
            output(self.command(root, &["check-attr", "-z", "text", "eol", "--"]).arg(path)).unwrap_or_default();
        match records(&listing).skip(2).step_by(3).collect::<Vec<_>>()[..] {
            [b"unset", _] => false,
            [b"unspecified", b"unspecified"] => {
                line(&mut self.command(root, &["config", "--type=bool-or-str", "core.autocrlf"]))
                    .is_ok_and(|value| value != "false")
            }
            _ => true,
        }
    }

    fn differing(&self, root: &Path, commit: &Option<String>) -> Result<Vec<(PathBuf, State)>, String> {
        let (tracked, untracked) = std::thread::scope(|scope| {
            let untracked =
                scope.spawn(|| output(&mut self.command(root, &["ls-files", "-z", "--others", "--exclude-standard"])));
            (self.tracked(root, commit.as_deref()), untracked.join().expect("running git does not panic"))
        });
        let (untracked, tracked) = (untracked?, tracked?);
        let path = |bytes| PathBuf::from(OsStr::from_bytes(bytes));
        let tracked: Vec<_> = records(&tracked).collect();
        let tracked = tracked.as_chunks().0.iter().map(|[raw, name]| (path(name), committed_state(raw)));
        let mut paths: Vec<_> = tracked.chain(records(&untracked).map(|name| (path(name), None))).collect();
        // After `git rm --cached`, a file is in both lists.
        paths.sort_by(|(a, _), (b, _)| a.cmp(b));
        paths.dedup_by(|(later, _), (first, _)| later == first);
        Ok(paths)
    }
}

/// From `:100644 100755 <old id> <new id> M`.
fn committed_state(raw: &[u8]) -> State {
    let mut fields = str::from_utf8(raw).ok()?.trim_start_matches(':').split(' ');
    let (mode, content) = (fields.next()?, BlobId(fields.nth(1)?.to_owned()));
    match mode {
        "100644" => Some(Node::File { mode: 0o644, content }),
        "100755" => Some(Node::File { mode: 0o755, content }),
        "120000" => Some(Node::Link { content }),
        _ => None,
    }
}

fn next_blob(output: &mut impl BufRead, limit: u64) -> Result<Vec<u8>, FileError> {
    let mut head = String::new();
    output.read_line(&mut head)?;
    let size: u64 = head.trim_end().split(' ').nth(2).and_then(|size| size.parse().ok()).ok_or(FileError::NotFound)?;
    if size > limit {
        io::copy(&mut output.take(size + 1), &mut io::sink())?;
        return Err(FileError::TooLarge { limit });
    }
    let mut content = vec![0; size as usize + 1];
    output.read_exact(&mut content)?;
    content.pop();
    Ok(content)
}

fn records(listing: &[u8]) -> impl Iterator<Item = &[u8]> {
    listing.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

fn output(command: &mut Command) -> Result<Vec<u8>, String> {
    let started = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = started.map_err(|error| format!("git cannot be run: {error}"))?;
    let (results, errors) = child.stdout.take().zip(child.stderr.take()).expect("both are piped");
    // Past the limit a pipe is closed, which ends git.
    let read = |pipe: Box<dyn Read + Send>| {
        let mut bytes = Vec::new();
        pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut bytes).map_or_default(|_| bytes)
    };
    let (results, errors) = std::thread::scope(|scope| {
        let errors = scope.spawn(|| read(Box::new(errors)));
        (read(Box::new(results)), errors.join().expect("reading does not panic"))
    });
    let has_passed = child.wait().is_ok_and(|status| status.success());
    if results.len() as u64 == MAX_OUTPUT_BYTES {
        return Err("git listed over 256 MiB of files; ignore those that are generated".to_owned());
    }
    let errors = String::from_utf8_lossy(&errors);
    let complaint = || errors.lines().next().unwrap_or("git failed").trim_start_matches("fatal: ").to_owned();
    if has_passed { Ok(results) } else { Err(complaint()) }
}

fn line(command: &mut Command) -> Result<String, String> {
    Ok(String::from_utf8_lossy(&output(command)?).trim().to_owned())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_endless_listing_is_refused() {
        assert!(output(Command::new("cat").arg("/dev/zero")).unwrap_err().contains("over 256 MiB"));
    }

    proptest! {
        #![proptest_config(ProptestConfig::with_cases(8))]

        #[test]
        fn any_name_and_content_come_back_from_git(files in prop::collection::btree_map("[a-z \t\n\"\\\\:*这-]{1,9}", any::<Vec<u8>>(), 1..12)) {
            let folder = tempfile::tempdir().unwrap();
            let mut environment = Environment::default();
            environment.set("PATH", std::env::var("PATH").unwrap());
            let (root, git) = (folder.path(), Git::new(&environment));
            files.iter().for_each(|(name, content)| fs_err::write(root.join(name), content).unwrap());
            for arguments in [&["init"][..], &["add", "."], &["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-m", "a"]] {
                output(&mut git.command(root, arguments)).unwrap();
            }
            files.keys().for_each(|name| fs_err::remove_file(root.join(name)).unwrap());

            let (mut names, mut ids) = (Vec::new(), Vec::new());
            git.committed(root, |path, id| {
                names.push(path.display().to_string());
                ids.push(BlobId(id.to_owned()));
            });
            prop_assert!(names.iter().eq(files.keys()));
            let states = ids.iter().map(|id| Some(Node::File { mode: 0o644, content: id.clone() }));
            prop_assert_eq!(git.differing(root, &None).unwrap(), files.keys().map(PathBuf::from).zip(states).collect::<Vec<_>>());
            let mut contents = Vec::new();
            git.blobs(root, &ids.iter().collect::<Vec<_>>(), u64::MAX, |blob| contents.push(blob.unwrap()));
            prop_assert_eq!(contents, files.into_values().collect::<Vec<_>>());
        }
    }
}
