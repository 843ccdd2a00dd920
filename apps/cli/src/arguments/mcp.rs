use clap::{Args, Subcommand};

#[derive(Subcommand)]
pub enum McpCommand {
    /// Add a server to your settings, and try it
    #[command(after_help = "Examples:\n  magi mcp add files -- npx -y @modelcontextprotocol/server-filesystem .\n  \
        magi mcp add tracker https://example.com/mcp --header 'Authorization: Bearer ${TOKEN}'")]
    Add(McpAddition),
    /// Start each server, and show how it does; exits 1 if one fails
    #[command(after_help = "Example:\n  magi mcp list --json")]
    List {
        /// Print one JSON array, with the tools' names
        #[arg(long)]
        json: bool,
    },
    /// Take a server out of your settings, and delete its token
    #[command(after_help = "Example:\n  magi mcp remove files")]
    Remove {
        /// The server's name
        name: String,
    },
    /// Log in to a server with OAuth, in your browser
    #[command(after_help = "Example:\n  magi mcp login tracker")]
    Login {
        /// The server's name
        name: String,
    },
}

#[derive(Args)]
pub struct McpAddition {
    /// Its tools appear as mcp__NAME__tool
    pub name: String,
    /// An address, or after `--` a command with its arguments
    #[arg(required = true, value_name = "URL|COMMAND")]
    pub target: Vec<String>,
    /// A variable for the command; can be repeated
    #[arg(short, long, value_name = "NAME=VALUE", value_parser = pair::<'='>)]
    pub env: Vec<(String, String)>,
    /// A header for the address; can be repeated
    #[arg(short = 'H', long, value_name = "NAME: VALUE", value_parser = pair::<':'>)]
    pub header: Vec<(String, String)>,
}

fn pair<const SEPARATOR: char>(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once(SEPARATOR).ok_or(format!("it has no `{SEPARATOR}`"))?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
