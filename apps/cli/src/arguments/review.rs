use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::str::FromStr;

use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum ReviewCommand {
    /// Print the uncommitted changes, untracked files too
    #[command(after_help = "Example:\n  magi review diff --last-turn --stat")]
    Diff {
        #[command(flatten)]
        scope: ScopeArguments,
        /// List the files only
        #[arg(long)]
        stat: bool,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Comment on a line or a range, and print the comment's id
    #[command(after_help = "Example:\n  magi review add src/cart.py:6-8 \"Loop over the items\"")]
    Add {
        /// Where the comment belongs
        #[arg(value_name = "PATH:LINE[-LINE]")]
        place: Place,
        /// What it says
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// The line is one that was removed, by its old number
        #[arg(long)]
        old: bool,
        #[command(flatten)]
        scope: ScopeArguments,
    },
    /// List the comments, each where its code is now
    #[command(after_help = "Example:\n  magi review list --json")]
    List {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Change a comment's text
    #[command(after_help = "Example:\n  magi review edit 3 \"Use a set\"")]
    Edit {
        /// The comment's id
        id: u32,
        /// Its new text
        text: String,
    },
    /// Mark comments as dealt with
    #[command(after_help = "Example:\n  magi review resolve 3 4")]
    Resolve {
        /// The comments' ids
        #[arg(required = true)]
        ids: Vec<u32>,
    },
    /// Open resolved comments again
    #[command(after_help = "Example:\n  magi review reopen 3")]
    Reopen {
        /// The comments' ids
        #[arg(required = true)]
        ids: Vec<u32>,
    },
    /// Remove comments
    #[command(after_help = "Example:\n  magi review delete 3")]
    Delete {
        /// The comments' ids
        #[arg(required = true)]
        ids: Vec<u32>,
    },
}

#[derive(Args)]
#[group(multiple = false)]
pub struct ScopeArguments {
    /// Only the last turn of the latest session that changed anything
    #[arg(long)]
    pub last_turn: bool,
    /// Everything since the branch left the main one
    #[arg(long)]
    pub branch: bool,
    /// Everything since the branch left this one
    #[arg(long, value_name = "BRANCH")]
    pub base: Option<String>,
}

#[derive(Clone)]
pub struct Place {
    pub path: PathBuf,
    pub line: usize,
    pub end_line: usize,
}

impl FromStr for Place {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let place = text.rsplit_once(':').and_then(|(path, lines)| {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            Some(Self { path: path.into(), line: first.trim().parse().ok()?, end_line: last.trim().parse().ok()? })
        });
        place.filter(|place| place.line <= place.end_line).ok_or("write it as src/a.py:6 or src/a.py:6-8")
    }
}

#[derive(Args)]
pub struct RewindArguments {
    /// This session; the start or the end of its id is enough
    #[arg(long, value_name = "ID")]
    pub session: Option<String>,
    /// How many turns
    #[arg(long, value_name = "N", default_value = "1")]
    pub turns: NonZeroUsize,
    /// Keep the conversation
    #[arg(long, conflicts_with = "conversation_only")]
    pub files_only: bool,
    /// Keep the files
    #[arg(long)]
    pub conversation_only: bool,
    /// Take the last rewind back
    #[arg(long, conflicts_with_all = ["turns", "files_only", "conversation_only"])]
    pub undo: bool,
    /// Only show what would change
    #[arg(long)]
    pub dry_run: bool,
    /// Also overwrite files that have been changed since
    #[arg(long)]
    pub force: bool,
    /// Print the files as one JSON array
    #[arg(long)]
    pub json: bool,
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_place_keeps_any_path_and_needs_rising_lines(path in "[a-z0-9:/ é-]{1,9}", first in 1..9usize, last in 1..9usize) {
            let place = format!("{path}:{first}-{last}").parse().ok().map(|place: Place| (place.path, place.line, place.end_line));
            prop_assert_eq!(place, (first <= last).then(|| (path.into(), first, last)));
        }
    }
}
