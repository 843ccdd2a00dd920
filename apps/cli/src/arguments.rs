//! The definition of every command and flag.

mod launch;
mod mcp;
mod review;
mod sessions;
#[cfg(test)]
mod tests;

use std::path::PathBuf;

use clap::error::ErrorKind;
use clap::{Args, CommandFactory, FromArgMatches, Parser};

pub use launch::{RunArguments, SessionArguments};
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
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
}

// What a restart adds. Shells would complete even hidden flags, so these stand apart from `Arguments`.
#[derive(Args)]
pub struct Handover {
    #[arg(long, global = true, hide = true)]
    pub restarted: bool,
    /// The file that holds the draft
    #[arg(long, global = true, hide = true)]
    pub draft: Option<PathBuf>,
}

pub fn parse() -> (Arguments, Handover) {
    let matches = Handover::augment_args(Arguments::command()).get_matches();
    let both = || Ok((Arguments::from_arg_matches(&matches)?.checked(), Handover::from_arg_matches(&matches)?));
    both().unwrap_or_else(|error: clap::Error| error.exit())
}

pub fn completions(shell: clap_complete::Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "magi", &mut script);
    String::from_utf8_lossy_owned(script)
}

impl Arguments {
    /// Flags before a command would be dropped in silence, `--permissions` among them.
    fn checked(self) -> Self {
        if self.subcommand.is_some()
            && (self.prompt.is_some() || self.daemon || self.session != SessionArguments::default())
        {
            let message = "a prompt and session flags go after the command, as in `magi run --continue PROMPT`";
            Self::command().error(ErrorKind::ArgumentConflict, message).exit();
        }
        self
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
