use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Answer, Credential, Effort, McpServer, Mode, ModelId, ReviewAction, Rewind, SessionId};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Command {
    /// Makes a session the current one.
    Open {
        session: SessionChoice,
    },
    /// Starts a turn, or waits as `delivery` says if one is running.
    Prompt {
        prompt: Prompt,
        #[serde(default)]
        delivery: Delivery,
    },
    /// Runs the user's own command. The model sees the output if `share` is set.
    Shell {
        command: String,
        share: bool,
    },
    /// Stops what is running, and returns the input that waits.
    Interrupt,
    /// Returns the input that waits, and stops nothing.
    Withdraw,
    /// Settles an approval. The first answer wins.
    Answer {
        call_id: String,
        answer: Answer,
    },
    /// Applies from the next call on.
    SetMode {
        mode: Mode,
    },
    /// Finds out now which sandbox there is, and not at the first command. The status then tells.
    CheckSandbox,
    /// Uses this model from the next turn on. With `save`, new sessions use it too.
    SetModel {
        model: ModelId,
        effort: Option<Effort>,
        save: bool,
    },
    Review {
        action: ReviewAction,
    },
    /// With `force`, it also overwrites what has been changed since.
    Rewind {
        rewind: Rewind,
        force: bool,
    },
    /// Starts or stops the running summary, for this session from now on.
    Summarise {
        is_on: bool,
    },
    Rename {
        session: SessionChoice,
        name: String,
    },
    /// Copies a session up to the end of a turn, counted from 1, and opens the copy.
    Fork {
        session: SessionChoice,
        turn: Option<usize>,
    },
    /// Deletes stored sessions, apart from any that are in use.
    Remove {
        sessions: Vec<SessionId>,
    },
    /// Stores a provider's key, its address, or both.
    Login {
        provider: String,
        base_url: Option<String>,
        credential: Option<Credential>,
    },
    /// Adds a server to the user's settings, or with none takes it out.
    SaveMcpServer {
        name: String,
        server: Option<Box<McpServer>>,
    },
    /// Returns once the user has logged in, at the page that an event names.
    McpLogin {
        name: String,
    },
    StopJob {
        id: usize,
    },
    /// Looks for a newer magi in the background, if it is time to. A notice tells of one.
    CheckForUpdate,
    /// Installs a newer magi in the background. Events tell how it goes, and an interrupt at rest ends it.
    Update,
    /// Trusts the project's settings, which must still read as `text`. `None` takes the trust back.
    Trust {
        text: Option<String>,
    },
    /// Adds to the prompts that [`Query::PromptHistory`](crate::Query::PromptHistory) gives.
    Remember {
        text: String,
    },
    /// Interrupts, waits until all is stored, and lets the session go.
    Close,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum SessionChoice {
    #[default]
    New,
    /// The project's last changed session.
    Latest,
    /// An id, or enough of its start or end to tell it apart.
    Id(String),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Prompt {
    /// `/name arguments` invokes a skill, `/compact focus` compacts the conversation, and `/until command` sets `until`.
    pub text: String,
    /// Files to attach. One that cannot be read fails the command.
    pub attachments: Vec<PathBuf>,
    /// Words that may name a file, which is then attached.
    pub mentions: Vec<String>,
    /// The turn goes on until this command passes.
    pub until: Option<String>,
    /// The answer must be JSON that fits this JSON Schema.
    pub schema: Option<serde_json::Value>,
}

impl Prompt {
    /// Of its text.
    pub const MAX_BYTES: usize = 8 << 20;
}

impl From<&str> for Prompt {
    fn from(text: &str) -> Self {
        Self { text: text.to_owned(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    /// At the running turn's next step.
    #[default]
    Steer,
    /// As a turn of its own, after the running one.
    FollowUp,
}
