//! Changed files and review comments, in a few words.

use ports::{Change, Changes, Comment, FileAction, FileStatus};

use crate::count;

const NAMED_FILES: usize = 4;

/// Such as `2 files changed: a.py +3 -2, b.py +1`. Nothing if there is nothing to tell.
pub fn changes_summary(changes: &Changes) -> Option<String> {
    let files: Vec<_> = changes.files.iter().filter(|change| !change.is_of_folder()).collect();
    let named = |change: &&Change| {
        let size = match change.lines {
            _ if change.after.is_none() => " deleted".to_owned(),
            Some((0, 0)) => String::new(),
            Some((added, 0)) => format!(" +{added}"),
            Some((added, removed)) => format!(" +{added} -{removed}"),
            None => String::new(),
        };
        format!("{}{size}", change.path.display())
    };
    let mut names: Vec<_> = files.iter().take(NAMED_FILES).map(named).collect();
    names.extend((files.len() > NAMED_FILES).then(|| format!("{} more", files.len() - NAMED_FILES)));
    let changed = (!files.is_empty()).then(|| format!("{} changed: {}", count(files.len(), "file"), names.join(", ")));
    let others = Some(changes.left_out.len().saturating_sub(1))
        .filter(|others| *others > 0)
        .map(|others| format!(" and {others} more"));
    let left_out =
        changes.left_out.first().map(|first| format!("cannot be rewound: {first}{}", others.unwrap_or_default()));
    Some(changed.into_iter().chain(left_out).collect::<Vec<_>>().join("; ")).filter(|summary| !summary.is_empty())
}

pub fn status_letter(status: FileStatus) -> &'static str {
    match status {
        FileStatus::Added => "A",
        FileStatus::Modified => "M",
        FileStatus::Deleted => "D",
        FileStatus::Renamed => "R",
    }
}

pub fn action_word(action: FileAction) -> &'static str {
    match action {
        FileAction::Restore => "restore",
        FileAction::Recreate => "recreate",
        FileAction::Delete => "delete",
    }
}

pub fn comment_state(comment: &Comment) -> String {
    let state = match comment {
        Comment { resolved: true, .. } => "resolved",
        Comment { sent: true, .. } => "sent",
        _ => "waiting",
    };
    if comment.stale { format!("{state}, stale") } else { state.to_owned() }
}
