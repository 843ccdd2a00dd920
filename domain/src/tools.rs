//! The model's tools. A failure is a result like any other, worded so that the model can correct its call.

mod bash;
mod change;
mod fetch;
mod jobs;
mod mcp;
mod plan;
mod read;
mod search;
mod skill;
mod specs;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ports::{Cancel, Detail, FileView, Image, Mode, SandboxLevel, ToolCall};
use serde::de::DeserializeOwned;
use serde_json::error::Category;

use crate::session::Session;
use crate::text::head;
use crate::{permissions, subagents};
pub use bash::{Audience, bounded, check_command, configured, describe_exit, make_undoable, output_of, run_for_user};
pub use jobs::Jobs;
pub use plan::plan_text;
pub use read::{attach, fingerprint, prepare_image};
pub use specs::{mcp_specs, specs};

pub const INTERRUPTED: &str = "The user interrupted the call.";

/// No result is much longer than this.
const MAX_RESULT_BYTES: usize = 50 << 10;

const CUT_OFF: &str = "The call was cut off before its arguments ended, so it did not run. Send less in one call: \
                       write the first part of a large file, then add the rest with edit.";

/// A call that has been understood.
pub enum Request {
    Read(read::Arguments),
    Write(change::Write),
    Edit(change::Edit),
    Bash(bash::Arguments),
    Grep(search::Grep),
    Find(search::Find),
    Skill(skill::Arguments),
    Job(jobs::Arguments),
    Plan(plan::Arguments),
    Subagent(subagents::Arguments),
    Fetch(fetch::Arguments),
    McpSearch(mcp::Search),
    Mcp(mcp::Use),
}

/// Neighbouring calls of one such kind run side by side.
#[derive(Clone, Copy, PartialEq)]
pub enum Company {
    Reads,
    Subagents,
}

#[derive(Debug, Default)]
pub struct Output {
    pub content: String,
    pub is_failure: bool,
    pub image: Option<Image>,
    pub detail: Option<Detail>,
    pub view: Option<FileView>,
}

impl Output {
    pub fn text(content: impl Into<String>) -> Self {
        Self { content: content.into(), ..Self::default() }
    }

    pub fn failure(content: impl Into<String>) -> Self {
        Self { is_failure: true, ..Self::text(content) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Intent {
    Read,
    Change,
}

/// One call at work.
pub struct Call<'a> {
    pub session: &'a Arc<Session>,
    pub id: &'a str,
    pub cancel: &'a Cancel,
}

impl Request {
    /// `may_be_cut` is for the last call of a reply that hit the output limit.
    pub fn parse(call: &ToolCall, may_be_cut: bool) -> Result<Self, String> {
        if may_be_cut && serde_json::from_str::<serde::de::IgnoredAny>(&call.arguments).is_err() {
            return Err(CUT_OFF.to_owned());
        }
        match call.tool.as_str() {
            "read" => arguments(call).map(Self::Read),
            "write" => arguments(call).map(Self::Write),
            "edit" => arguments(call).map(Self::Edit),
            "bash" => arguments(call).map(Self::Bash),
            "grep" => arguments(call).map(Self::Grep),
            "find" => arguments(call).map(Self::Find),
            "skill" => arguments(call).map(Self::Skill),
            "job" => arguments(call).map(Self::Job),
            "plan" => arguments(call).map(Self::Plan),
            "subagent" => arguments(call).map(Self::Subagent),
            "web_fetch" => arguments(call).map(Self::Fetch),
            "mcp_search" => arguments(call).map(Self::McpSearch),
            "mcp_call" => arguments(call).map(Self::Mcp),
            tool if tool.starts_with(crate::mcp::PREFIX) => {
                arguments(call).map(|arguments| Self::Mcp(mcp::Use { tool: tool.to_owned(), arguments }))
            }
            unknown => {
                let names: Vec<_> = specs(false).into_iter().map(|spec| spec.name).collect();
                Err(format!("There is no tool `{}`. Use one of: {}.", head(unknown, 100), names.join(", ")))
            }
        }
    }

    pub fn company(&self) -> Option<Company> {
        match self {
            Self::Read(_) | Self::Grep(_) | Self::Find(_) | Self::Skill(_) | Self::McpSearch(_) => Some(Company::Reads),
            Self::Subagent(_) => Some(Company::Subagents),
            _ => None,
        }
    }

    /// The tool and its arguments, with those that `mcp_call` wraps in its place.
    pub fn subject(&self, call: &ToolCall) -> (String, String) {
        match self {
            Self::Mcp(mcp::Use { tool, arguments }) => (tool.clone(), serde_json::json!(arguments).to_string()),
            _ => (call.tool.clone(), call.arguments.clone()),
        }
    }

    /// The path that it names, as written.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Read(read::Arguments { path, .. })
            | Self::Write(change::Write { path, .. })
            | Self::Edit(change::Edit { path, .. }) => Some(path),
            Self::Grep(search::Grep { path, .. }) | Self::Find(search::Find { path, .. }) => path.as_deref(),
            _ => None,
        }
    }

    pub async fn run(self, call: &Call<'_>) -> Output {
        let result = match self {
            Self::Read(arguments) => read::run(call, arguments).await,
            Self::Write(arguments) => change::write(call, arguments).await,
            Self::Edit(arguments) => change::edit(call, arguments).await,
            Self::Bash(arguments) => bash::run(call, arguments).await,
            Self::Grep(arguments) => search::grep(call, arguments).await,
            Self::Find(arguments) => search::find(call, arguments).await,
            Self::Job(arguments) => jobs::run(call, arguments).await,
            Self::Plan(arguments) => plan::run(&arguments),
            Self::Subagent(arguments) => subagents::run(call, arguments).await,
            Self::Fetch(arguments) => fetch::run(call, arguments).await,
            Self::McpSearch(arguments) => mcp::search(call, arguments).await,
            Self::Mcp(arguments) => mcp::call(call, arguments).await,
            Self::Skill(arguments) => skill::run(call, arguments).await,
        };
        let mut output = result.unwrap_or_else(Output::failure);
        let secrets = &call.session.config().secrets;
        output.content = secrets.mask(output.content).into_owned();
        if let Some(Detail::Change { diff, .. }) = &mut output.detail {
            *diff = secrets.mask(&*diff).into_owned();
        }
        output
    }
}

impl Call<'_> {
    pub async fn look<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Session, &Cancel) -> Result<T, String> + Send + 'static,
    ) -> Result<T, String> {
        self.session.look(self.cancel, work).await
    }

    /// The file or folder that a written path leads to, once the call is cleared to read it.
    async fn resolve(&self, written: &str, intent: Intent) -> Result<PathBuf, String> {
        if written.trim().is_empty() {
            return Err("`path` is empty.".to_owned());
        }
        let mut path = self.follow(self.session.project.locate(written)).await?;
        let (session, config) = (self.session, self.session.config());
        // `/tmp` means what it means to commands. The user's own is still there to be read.
        if let Some(private) =
            config.places.in_private_tmp(&path).filter(|_| session.family.permissions.mode() != Mode::Full)
        {
            let is_there = path != Path::new("/tmp") && session.outside.files.kind(&private).is_ok();
            if (is_there || intent == Intent::Change)
                && permissions::sandbox_level(session).await == SandboxLevel::Namespaces
            {
                path = self.follow(private).await?;
            }
        }
        permissions::clear_read(self, &path).await.map(|()| path)
    }

    async fn follow(&self, path: PathBuf) -> Result<PathBuf, String> {
        self.look(move |session, _| {
            session.outside.files.resolve(&path).map_err(|error| format!("{}: {error}", session.project.show(&path)))
        })
        .await
    }
}

fn arguments<T: DeserializeOwned>(call: &ToolCall) -> Result<T, String> {
    let text = if call.arguments.trim().is_empty() { "{}" } else { &call.arguments };
    let value: serde_json::Value = serde_json::from_str(text).map_err(|error| match error.classify() {
        Category::Eof => CUT_OFF.to_owned(),
        _ => format!("The arguments are not valid JSON ({error}), so the call did not run."),
    })?;
    let problem = match value.is_object().then(|| serde_path_to_error::deserialize(value)) {
        Some(Ok(arguments)) => return Ok(arguments),
        Some(Err(error)) => error.to_string(),
        None => "they must be a JSON object".to_owned(),
    };
    Err(format!("Bad arguments: {}. The form is {}.", head(&problem, 300), specs::signature(&call.tool)))
}

#[cfg(test)]
mod tests;
