//! How the tools are described to the model. Every word here is paid for in every request.

use ports::ToolSpec;
use serde_json::{Map, Value, json};

use crate::mcp::Mcp;

/// A name, which ends in `?` if it is optional, a JSON type and a description.
type Parameter = (&'static str, &'static str, &'static str);

const TOOLS: &[(&str, &str, &[Parameter])] = &[
    (
        "read",
        "Read a text file as numbered lines (up to 2000, or 50 KB), view an image, or list a folder.",
        &[("path", "string", ""), ("offset?", "integer", "First line, from 1"), ("limit?", "integer", "Most lines")],
    ),
    (
        "write",
        "Create a file, with its folders, or replace one that you have read in full. To change part of a file, use edit.",
        &[("path", "string", ""), ("content", "string", "")],
    ),
    (
        "edit",
        "Replace exact text in a file. Copy old_text from the file, without line numbers, with enough around it to match \
         once. Line endings and encoding are kept.",
        &[
            ("path", "string", ""),
            ("old_text", "string", ""),
            ("new_text", "string", ""),
            ("replace_all?", "boolean", "Replace every match"),
        ],
    ),
    (
        "bash",
        "Run a command in a fresh shell in the working folder, with no terminal or input. Long output is cut in the \
         middle and saved to a file. By default a sandbox allows writes only in the project (not .git) and $TMPDIR, and no \
         outside network.",
        &[
            ("command", "string", ""),
            ("timeout?", "number", "Seconds, default 120"),
            ("background?", "boolean", "Start it as a job, for a server or a long build"),
            (
                "access?",
                "string",
                "\"network\" for downloads, or \"outside\" the sandbox, as git commit needs. The user is asked",
            ),
            ("reason?", "string", "Why it needs that access"),
        ],
    ),
    (
        "grep",
        "Search file contents with a regular expression (ripgrep syntax). Skips git-ignored files unless path names them.",
        &[
            ("pattern", "string", ""),
            ("path?", "string", "File or folder"),
            ("glob?", "string", "Only such files, as in *.rs"),
            ("ignore_case?", "boolean", ""),
            ("context?", "integer", "Lines around each match"),
        ],
    ),
    (
        "find",
        "Find files by glob, as in *.rs (at any depth) or src/**/mod.rs. Skips git-ignored files unless path names them.",
        &[("pattern", "string", ""), ("path?", "string", "Folder")],
    ),
    (
        "skill",
        "Load a skill's instructions, or a file that they refer to.",
        &[("name", "string", ""), ("file?", "string", "Relative to the skill's folder")],
    ),
    (
        "job",
        "Get a background job's new output.",
        &[
            ("id", "integer", ""),
            ("action?", "string", "First \"wait\" for its end, or \"stop\" it"),
            ("timeout?", "number", "Seconds to wait"),
        ],
    ),
    (
        "plan",
        "Set the checklist that the user sees. For long tasks only; keep it current.",
        &[("steps", "string", "All steps, one to a line, each after [x] done, [>] in progress or [ ]")],
    ),
    (
        "subagent",
        "Hand a self-contained task, such as a wide search, to an agent with a fresh context, and get its report. It \
         sees nothing of this conversation. Several in one step run at once.",
        &[("task", "string", ""), ("profile?", "string", "One that your instructions list")],
    ),
    (
        "web_fetch",
        "Get a web page as Markdown.",
        &[("url", "string", ""), ("offset?", "integer", "To go on in a long page")],
    ),
    (
        "mcp_search",
        "Find the MCP tools that are not listed here, with their arguments.",
        &[("query", "string", "A server's name, or keywords")],
    ),
    (
        "mcp_call",
        "Call a tool that mcp_search found.",
        &[("tool", "string", "Its full name"), ("arguments?", "object", "")],
    ),
];

pub fn specs(has_skills: bool) -> Vec<ToolSpec> {
    those(|name| !name.starts_with("mcp_") && (has_skills || name != "skill"))
}

/// What the servers add, as far as is known now.
pub fn mcp_specs(mcp: &Mcp) -> Vec<ToolSpec> {
    let (listed, unlisted) = mcp.listing();
    let mut specs = those(|name| name.starts_with("mcp_") && !mcp.enabled().is_empty());
    if let Some(search) = specs.first_mut().filter(|_| !unlisted.is_empty()) {
        search.description += &format!(" None is listed of these servers: {}.", unlisted.join(", "));
    }
    [specs, listed].concat()
}

fn those(is_wanted: impl Fn(&str) -> bool) -> Vec<ToolSpec> {
    let listed = TOOLS.iter().filter(|(name, ..)| is_wanted(name));
    let spec = |(name, description, parameters): &(&str, &str, &[Parameter])| ToolSpec {
        name: (*name).to_owned(),
        description: (*description).to_owned(),
        parameters: schema(parameters),
    };
    listed.map(spec).collect()
}

fn schema(parameters: &[Parameter]) -> Value {
    let property = |(name, kind, description): &Parameter| {
        let schema = if description.is_empty() {
            json!({"type": kind})
        } else {
            json!({"type": kind, "description": description})
        };
        (name.trim_end_matches('?').to_owned(), schema)
    };
    let required: Vec<_> = parameters.iter().map(|(name, ..)| name).filter(|name| !name.ends_with('?')).collect();
    json!({"type": "object", "properties": parameters.iter().map(property).collect::<Map<_, _>>(), "required": required})
}

/// Such as `find(pattern: string, path?: string)`.
pub fn signature(tool: &str) -> String {
    let parameters = TOOLS.iter().filter(|(name, ..)| *name == tool).flat_map(|(.., parameters)| *parameters);
    format!("{tool}({})", parameters.map(|(name, kind, _)| format!("{name}: {kind}")).collect::<Vec<_>>().join(", "))
}
