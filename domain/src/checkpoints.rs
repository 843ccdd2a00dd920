//! Records what each turn does to files, whether by a tool or by a command.

mod comparison;
mod recording;
mod restore;
pub mod rewind;

use std::path::Path;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use ports::{Cancel, Change, Entry, FileError, Mode, Node, SnapshotLimits, State, StoreError, Tree, relative_to};

use crate::outside::{WARM_UP_DELAY, lock};
use crate::project::Project;
use crate::session::Session;
use crate::{Outside, diff};
pub use comparison::changes_since;
use recording::Recording;
pub use restore::restore;

pub const LIMITS: SnapshotLimits = SnapshotLimits {
    file_bytes: 16 << 20,
    copied_bytes: 256 << 20,
    stored_bytes: 1 << 30,
    entries: 300_000,
    // Its session crashed, and was never opened again.
    held_for: Duration::from_secs(30 * 24 * 3600),
};
/// The largest file that a tool can change.
pub const MAX_KEPT_BYTES: u64 = 128 << 20;
/// Lines are counted in this many files of a turn.
const MAX_COUNTED: usize = 200;

/// What is known of the running turn's changes, its subagents' included.
#[derive(Default)]
pub struct Recorder {
    /// Empty until the first change.
    recording: Mutex<Option<Recording>>,
    /// Held while the checkpoint is taken, and while a file is compared and written.
    pub turnstile: async_lock::Mutex<()>,
    /// The tree has been read once, so the next snapshot reads only what has changed.
    is_warm: AtomicBool,
}

pub fn tree(project: &Project) -> Tree {
    Tree { root: project.root.clone(), excluded: vec![project.home.clone()], limits: LIMITS }
}

/// What is at `path` now, with its content stored.
pub fn keep(outside: &Outside, root: &Path, path: &Path) -> Result<State, FileError> {
    let found = outside.snapshots.look(&root.join(path), MAX_KEPT_BYTES)?;
    found.map(|node| node.try_map(|content| outside.snapshots.keep(root, content))).transpose()
}

/// Does the slow first reading of the tree while the model thinks, when it takes no core from a tool. The checkpoint
/// itself is taken as late as can be, so that what the user saves meanwhile is not counted as the turn's.
pub async fn warm_up_during<T>(session: &Session, thinking: impl Future<Output = T>) -> T {
    let (mut thinking, is_warm) = (pin!(thinking), &session.family.recorder.is_warm);
    if is_warm.load(Relaxed) || session.family.permissions.mode() == Mode::ReadOnly || session.project.holds_home() {
        return thinking.await;
    }
    if let Some(thought) = session.outside.within(WARM_UP_DELAY, &mut thinking).await {
        return thought;
    }
    if !is_warm.swap(true, Relaxed) {
        let tree = tree(&session.project);
        drop(session.outside.blocking(move |outside| {
            outside.snapshots.take(&tree).map(|id| outside.snapshots.release(&tree.root, &id))
        }));
    }
    thinking.await
}

/// Waits until the change to `path`, or with none a command's, could be undone.
pub async fn before_change(session: &Arc<Session>, path: Option<&Path>, cancel: &Cancel) -> Result<(), String> {
    let _turn = session.family.recorder.turnstile.lock().await;
    if lock(&session.family.recorder.recording).is_none() {
        let mut recording = Recording::default();
        match session.look(cancel, |session, _| Ok(take(session))).await? {
            Ok(snapshot) => {
                let stored = session.top().journal.record_durably(Entry::Checkpoint { snapshot });
                stored.await.map_err(|error| error.to_string())?;
            }
            Err(cause) => recording.failure = Some(cause),
        }
        recording.branch = session.project.branch(&*session.outside.files);
        *lock(&session.family.recorder.recording) = Some(recording);
    }
    let Some(path) = path else {
        note_command(session);
        return Ok(());
    };
    if path.iter().any(|name| name == ".git") || session.config().places.is_temporary(path) {
        return Ok(());
    }
    let path = relative_to(path, &session.project.root).to_owned();
    let keeping = session.look(cancel, move |session, _| {
        if !lock(&session.family.recorder.recording).get_or_insert_default().knows(&path) {
            let state = keep(&session.outside, &session.project.root, &path)
                .map_err(|error| format!("Nothing was changed, since the file could not be saved first: {error}."))?;
            lock(&session.family.recorder.recording).get_or_insert_default().note_original(path, state);
        }
        Ok(())
    });
    keeping.await
}

/// A file tool has put the content with one fingerprint in place of that with the other.
pub fn note_write(session: &Session, path: &Path, replaced: Option<u64>, written: u64) {
    let path = relative_to(path, &session.project.root);
    lock(&session.family.recorder.recording)
        .iter_mut()
        .for_each(|recording| recording.note_write(path, replaced, written));
}

/// A command of the user's, such as a formatter, runs as a part of the turn.
pub fn note_command(session: &Session) {
    lock(&session.family.recorder.recording).iter_mut().for_each(|recording| recording.has_run_command = true);
}

fn take(session: &Session) -> Result<ports::SnapshotId, String> {
    if session.project.holds_home() {
        return Err("a home folder gets no checkpoint".to_owned());
    }
    session.family.recorder.is_warm.store(true, Relaxed);
    session.outside.snapshots.take(&tree(&session.project)).map_err(|error| error.to_string())
}

/// Records what the turn has changed. A turn that a crash cut short gets its record here too, late.
pub async fn finish(session: &Arc<Session>) -> Result<(), StoreError> {
    if !session.is_main() {
        return Ok(());
    }
    let (recording, snapshot) = (
        lock(&session.family.recorder.recording).take(),
        session.journal.context(|context| context.checkpoint.clone()),
    );
    if recording.is_none() && snapshot.is_none() {
        return Ok(());
    }
    let (project, since, is_late) = (session.project.clone(), snapshot.clone(), recording.is_none());
    let of_jobs = (session.jobs.running() > 0).then(|| "what a background job changes between turns".to_owned());
    let changes = session.outside.blocking(move |outside| {
        let mut changes = since.as_ref().map_or_default(|snapshot| changes_since(outside, &project, snapshot));
        if let Some(recording) = recording {
            let moved = recording.branch.clone().zip(project.branch(&*outside.files)).filter(|(from, to)| from != to);
            recording.correct(outside, &project.root, since.as_ref(), &mut changes);
            changes.left_out.extend(moved.map(|(from, to)| format!("git's HEAD: it moved from {from} to {to}")));
        }
        changes.left_out.extend(of_jobs);
        count_lines(outside, &project.root, &mut changes.files);
        changes
    });
    session.journal.record(Entry::Changes { changes: Arc::new(changes.await), is_late })?;
    snapshot.inspect(|snapshot| session.outside.snapshots.release(&session.project.root, snapshot));
    Ok(())
}

fn count_lines(outside: &Outside, root: &Path, files: &mut [Change]) {
    for change in files.iter_mut().filter(|change| !change.is_of_folder()).take(MAX_COUNTED) {
        let text = |state: &State| match state.as_ref().and_then(Node::content) {
            Some(id) => outside
                .snapshots
                .contents(root, std::slice::from_ref(id), diff::MAX_DRAWN_BYTES as u64)
                .pop()?
                .ok()
                .filter(|bytes| diff::is_drawable(bytes)),
            None => Some(Vec::new()),
        };
        let counted = text(&change.before).zip(text(&change.after)).map(|(old, new)| diff::between_bytes(&old, &new));
        change.lines = counted.map(|diff| (diff.added, diff.removed));
    }
}

#[cfg(test)]
mod tests;
