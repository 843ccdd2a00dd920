//! The flags that start a session or a turn.

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::Args;
use ports::{Effort, Flags, Mode, ModelId, SessionChoice};

#[derive(Args, Default, PartialEq)]
pub struct SessionArguments {
    /// Carry on the project's latest session
    #[arg(short = 'c', long = "continue")]
    latest: bool,
    /// Carry on this session; the start or the end of its id is enough
    #[arg(short, long, value_name = "ID", conflicts_with = "latest")]
    resume: Option<String>,
    /// The model to use
    #[arg(short, long, value_name = "PROVIDER/MODEL")]
    model: Option<ModelId>,
    /// How hard it thinks: none, minimal, low, medium, high, xhigh or max
    #[arg(long)]
    effort: Option<Effort>,
    /// What it may do unasked: read-only, ask, workspace or full
    #[arg(long, value_name = "MODE")]
    permissions: Option<Mode>,
    /// Allow this unasked, as in 'cargo test', 'network:npm install' or 'outside:git commit'; can be repeated
    #[arg(long, value_name = "RULE")]
    allow: Vec<String>,
    /// Work in a git worktree of its own, beside the repository; an existing NAME is used again
    #[arg(short, long, value_name = "NAME", num_args = 0..=1, default_missing_value = "")]
    worktree: Option<String>,
    /// Fail a turn that is not done after this many requests
    #[arg(long, value_name = "N")]
    max_steps: Option<NonZeroU32>,
    /// Fail a turn that is not done when it has cost this much
    #[arg(long, value_name = "DOLLARS", value_parser = dollars)]
    max_cost: Option<f64>,
}

fn dollars(text: &str) -> Result<f64, &'static str> {
    text.trim_start_matches('$').parse().ok().filter(|cost: &f64| *cost > 0.0).ok_or("it must be a number above 0")
}

impl SessionArguments {
    /// In `--worktree "Fix the test"`, what looks like the flag's value is the prompt: a name has no spaces.
    pub fn swallowed_prompt(&mut self) -> Option<String> {
        self.worktree.as_mut().filter(|name| name.contains(char::is_whitespace)).map(std::mem::take)
    }

    pub fn choice(&self) -> SessionChoice {
        match (&self.resume, self.latest) {
            (Some(id), _) => SessionChoice::Id(id.clone()),
            (None, true) => SessionChoice::Latest,
            (None, false) => SessionChoice::New,
        }
    }

    pub fn flags(&self) -> Flags {
        Flags {
            model: self.model.clone(),
            effort: self.effort,
            permissions: self.permissions,
            allow: self.allow.clone(),
            worktree: self.worktree.clone(),
            max_steps: self.max_steps,
            max_cost_usd: self.max_cost,
            ..Flags::default()
        }
    }
}

#[derive(Args)]
pub struct RunArguments {
    /// What to do. Piped input is added to it, and `-` waits for that input however long it takes
    pub prompt: Vec<String>,
    #[command(flatten)]
    pub session: SessionArguments,
    /// Attach a text file or an image; can be repeated
    #[arg(short, long, value_name = "FILE")]
    pub attach: Vec<PathBuf>,
    /// Keep working until this command passes; the exit status says whether it did
    #[arg(long, value_name = "COMMAND")]
    pub until: Option<String>,
    /// Print an answer in JSON that fits this JSON Schema, or fail
    #[arg(long, value_name = "FILE")]
    pub schema: Option<PathBuf>,
    /// Leave the turn to the daemon, print the session's id and return
    #[arg(long, conflicts_with = "json")]
    pub detach: bool,
    /// Print the events, one JSON object to a line
    #[arg(long)]
    pub json: bool,
}
