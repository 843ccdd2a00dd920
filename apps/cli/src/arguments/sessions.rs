use clap::{Args, Subcommand};
use ports::SessionChoice;

#[derive(Subcommand)]
pub enum SessionsCommand {
    /// List this project's sessions, the last changed first
    #[command(after_help = "Example:\n  magi sessions list --all")]
    List(Listing),
    /// Print a conversation, with each call on one line
    #[command(after_help = "Example:\n  magi sessions show 4f08e3c7")]
    Show {
        #[command(flatten)]
        which: Which,
        /// Print its entries as one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Find the sessions that hold this text, in any letter case
    #[command(after_help = "Example:\n  magi sessions search \"rate limit\"")]
    Search {
        /// What to look for
        text: String,
        #[command(flatten)]
        listing: Listing,
    },
    /// Print a conversation with all its output, as Markdown
    #[command(after_help = "Example:\n  magi sessions export 4f08e3c7 --html > session.html")]
    Export {
        #[command(flatten)]
        which: Which,
        /// One page of HTML instead
        #[arg(long)]
        html: bool,
    },
    /// Copy a session, and print the copy's id
    #[command(after_help = "Example:\n  magi --resume $(magi sessions fork --turn 3)")]
    Fork {
        #[command(flatten)]
        which: Which,
        /// Only up to the end of this turn, as `show` numbers them
        #[arg(long, value_name = "N")]
        turn: Option<usize>,
    },
    /// Give a session a name
    #[command(after_help = "Example:\n  magi sessions rename 4f08e3c7 \"Cart rounding\"")]
    Rename {
        /// The start or the end of its id
        id: String,
        /// Its new name
        name: String,
    },
    /// Print a session's running summary
    #[command(after_help = "Example:\n  magi sessions summary")]
    Summary {
        #[command(flatten)]
        which: Which,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Delete old sessions, with their summaries, subagents and checkpoints
    #[command(after_help = "Example:\n  magi sessions prune --older-than 90 --dry-run")]
    Prune {
        /// Those that have not changed for this many days
        #[arg(long, value_name = "DAYS", default_value = "30")]
        older_than: u32,
        /// Only list them
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        listing: Listing,
    },
    /// Estimate how many tokens stored tool output could have saved; changes nothing
    #[command(after_help = "Example:\n  magi sessions measure --max-files 20")]
    Measure {
        /// Read at most this many logs, the newest
        #[arg(long, value_name = "N", default_value = "100")]
        max_files: u64,
        /// Read at most this much in all
        #[arg(long, value_name = "BYTES", default_value = "134217728")]
        max_bytes: u64,
        /// Print one JSON object
        #[arg(long)]
        json: bool,
    },
}

#[derive(Args)]
pub struct Which {
    /// The start or the end of its id [default: the project's latest]
    id: Option<String>,
}

impl From<Which> for SessionChoice {
    fn from(which: Which) -> Self {
        which.id.map_or(Self::Latest, Self::Id)
    }
}

#[derive(Args, Clone, Copy)]
pub struct Listing {
    /// Those of every project
    #[arg(long)]
    pub all: bool,
    /// Print one JSON array
    #[arg(long)]
    pub json: bool,
}
