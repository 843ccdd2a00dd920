//! The definition of every command and flag.

mod mcp;
mod review;
mod sessions;
#[cfg(test)]
mod tests;

use std::num::NonZeroU32;
use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, Parser};
use ports::{Effort, Flags, Mode, ModelId, SessionChoice};

pub use mcp::{McpAddition, McpCommand};
pub use review::{Place, ReviewCommand, RewindArguments, ScopeArguments};
pub use sessions::{Listing, SessionsCommand};

/// A terminal coding agent. With no command, it opens the full-screen interface.
#[derive(Parser)]
#[command(name = "magi", version, after_help = "Example:\n  magi \"Why does the login test fail?\"")]
pub struct Arguments {
    /// Sent at once
    pub prompt: Option<String>,
    #[command(flatten)]
    pub session: SessionArguments,
    /// Run the session in the daemon, so that it outlives the terminal
    #[arg(long)]
    pub daemon: bool,
    /// The project root [default: the git worktree around the current folder]
    #[arg(long, global = true, value_name = "FOLDER")]
    pub root: Option<PathBuf>,
    /// The file that holds the draft across a restart
    #[arg(long, global = true, hide = true)]
    pub draft: Option<PathBuf>,
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "magi", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}

impl Arguments {
    /// Flags before a command would be dropped in silence, `--permissions` among them.
    pub fn checked(self) -> Self {
        if self.subcommand.is_some()
            && (self.prompt.is_some() || self.daemon || self.session != SessionArguments::default())
        {
            let message = "a prompt and session flags go after the command, as in `magi run --continue PROMPT`";
            Self::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        self
    }
}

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

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Run one turn with no screen; the answer goes to stdout
    #[command(after_help = "Example:\n  git diff | magi run \"Review this change\"")]
    Run(RunArguments),
    /// Find, read, copy and prune stored sessions
    #[command(subcommand, after_help = "Example:\n  magi sessions search \"rate limit\"")]
    Sessions(SessionsCommand),
    /// See the changes, and comment on them
    #[command(
        subcommand,
        after_help = "Example:\n  magi review add src/cart.py:6 \"Loop over the items\"\n  magi run \"#diff-changes\""
    )]
    Review(ReviewCommand),
    /// Undo the last turns of the project's latest session, files included
    #[command(after_help = "Example:\n  magi rewind --turns 2 --dry-run")]
    Rewind(RewindArguments),
    /// Show what a new session would be told
    #[command(after_help = "Example:\n  magi context --full")]
    Context {
        /// Print the exact prompt and tools
        #[arg(long)]
        full: bool,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// List the skills, and why one is refused or off
    #[command(after_help = "Example:\n  magi skills --json")]
    Skills {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// List the models that the providers offer
    #[command(after_help = "Example:\n  magi models openrouter")]
    Models {
        /// Ask only this one
        provider: Option<String>,
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Add, list, remove or log in to MCP servers
    #[command(subcommand, after_help = "Example:\n  magi mcp add tracker https://example.com/mcp")]
    Mcp(McpCommand),
    /// Store a provider's key, read from stdin, or a command that prints it
    #[command(after_help = "Example:\n  magi login anthropic --command \"pass show anthropic\"")]
    Login(LoginArguments),
    /// Show the project's own settings, and let them apply
    #[command(after_help = "Example:\n  magi trust")]
    Trust(TrustArguments),
    /// Start, stop or look at the daemon, in which sessions outlive the terminal
    #[command(subcommand, after_help = "Example:\n  magi daemon status")]
    Daemon(DaemonCommand),
    /// Join a session of the daemon; with no id, choose among them
    #[command(after_help = "Example:\n  magi attach $(magi run --detach \"Port the tests\")")]
    Attach {
        /// The start or the end of its id
        id: Option<String>,
        /// Use the daemon of another machine, through your own ssh
        #[arg(long, value_name = "HOST")]
        ssh: Option<String>,
        /// Print the turn's events to its end, or with no id the sessions
        #[arg(long)]
        json: bool,
    },
    /// Speak the daemon's protocol on stdin and stdout
    #[command(after_help = "Example:\n  magi serve --stdio")]
    Serve {
        /// Serve one client, whose leaving ends its turn
        #[arg(long, required_unless_present = "schema", conflicts_with = "schema")]
        stdio: bool,
        /// Print the protocol's JSON Schema
        #[arg(long)]
        schema: bool,
    },
    /// Serve the Agent Client Protocol on stdin and stdout, for an editor
    #[command(after_help = "Example, as an editor's agent command:\n  magi acp")]
    Acp,
    /// Check the settings, keys, provider, sandbox, git, MCP servers, daemon and terminal
    #[command(after_help = "Example:\n  magi doctor")]
    Doctor {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Install a newer magi with cargo, from where this one came
    #[command(after_help = "Example:\n  magi update --check")]
    Update {
        /// Only say whether there is one
        #[arg(long)]
        check: bool,
    },
    /// Print a shell's completion script
    #[command(after_help = "Example:\n  magi completions fish > ~/.config/fish/completions/magi.fish")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Watch a replay fix a failing test in a scratch project; needs no model
    #[command(after_help = "Example:\n  magi demo")]
    Demo {
        /// Print the events, one JSON object to a line
        #[arg(long)]
        json: bool,
    },
}

#[derive(clap::Subcommand)]
pub enum DaemonCommand {
    /// Start it in the background, unless it runs
    #[command(after_help = "Example:\n  magi daemon start")]
    Start,
    /// Stop it; it refuses while turns run
    #[command(after_help = "Example:\n  magi daemon stop --force")]
    Stop {
        /// Interrupt them
        #[arg(long)]
        force: bool,
    },
    /// List its sessions; exits 1 if it is not running
    #[command(after_help = "Example:\n  magi daemon status --json")]
    Status {
        /// Print one JSON array
        #[arg(long)]
        json: bool,
    },
    /// Run it in the foreground, as systemd wants
    #[command(after_help = "Example, in a unit file:\n  ExecStart=%h/.cargo/bin/magi daemon run")]
    Run {
        #[arg(long, hide = true)]
        detached: bool,
    },
    #[command(hide = true)]
    Proxy,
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

#[derive(Args)]
pub struct LoginArguments {
    /// A preset such as anthropic or openai, or a new name with --base-url
    pub provider: Option<String>,
    /// A shell command that prints the key, stored in its place
    #[arg(long)]
    pub command: Option<String>,
    /// The server's address, saved in the settings
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
}

#[derive(Args)]
pub struct TrustArguments {
    /// Do not ask
    #[arg(short, long)]
    pub yes: bool,
    /// Take the trust back
    #[arg(long, conflicts_with = "yes")]
    pub revoke: bool,
}
