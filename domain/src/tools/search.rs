//! The `grep` and `find` tools.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use ports::{Cancel, FindQuery, Found, GrepLine, GrepQuery, Mode, Scope, SearchError};
use serde::Deserialize;

use super::read::explain;
use super::{Call, Intent, MAX_RESULT_BYTES, Output};
use crate::permissions::is_dotenv;
use crate::secrets::CUT;
use crate::session::Session;

const MAX_LINES: usize = 300;
const MAX_LINE_BYTES: usize = 400;
const MAX_CONTEXT: usize = 20;
const MAX_PATHS: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grep {
    pattern: String,
    pub path: Option<String>,
    glob: Option<String>,
    ignore_case: Option<bool>,
    context: Option<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Find {
    pattern: String,
    pub path: Option<String>,
}

pub async fn grep(call: &Call<'_>, arguments: Grep) -> Result<Output, String> {
    let path = call.resolve(or_here(arguments.path.as_deref()), Intent::Read).await?;
    let scope = scope(call, path, arguments.glob.filter(|glob| !glob.is_empty()));
    let query = GrepQuery {
        scope: Scope::default(),
        skips: (call.session.family.permissions.mode() != Mode::Full).then_some(is_dotenv),
        pattern: arguments.pattern,
        ignore_case: arguments.ignore_case.unwrap_or(false),
        context: arguments.context.unwrap_or(0).min(MAX_CONTEXT),
        max_lines: MAX_LINES,
        max_line_bytes: MAX_LINE_BYTES,
    };
    call.look(move |session, cancel| {
        let search = |scope| session.outside.search.grep(&GrepQuery { scope, ..query.clone() }, cancel);
        let config = session.config();
        let line = |line: &GrepLine| {
            let (mark, path) = (if line.is_match { ':' } else { '-' }, session.project.show(&line.path));
            let text =
                if line.is_cut { format!("{}{CUT}", config.secrets.mask_start(&line.text)) } else { line.text.clone() };
            (format!("{path}{mark}{}{mark}{text}", line.number), line.is_match)
        };
        report(session, scope, cancel, search, line)
    })
    .await
}

pub async fn find(call: &Call<'_>, arguments: Find) -> Result<Output, String> {
    // The plain folders that a pattern starts with are named as much as `path` is.
    let (folders, glob) = split_glob(&arguments.pattern);
    let path = call
        .resolve(&Path::new(or_here(arguments.path.as_deref())).join(folders).to_string_lossy(), Intent::Read)
        .await?;
    let scope = scope(call, path, Some(glob));
    call.look(move |session, cancel| {
        let search = |scope| session.outside.search.find(&FindQuery { scope, max_paths: MAX_PATHS }, cancel);
        report(session, scope, cancel, search, |path: &PathBuf| (session.project.show(path), true))
    })
    .await
}

fn scope(call: &Call<'_>, path: PathBuf, glob: Option<String>) -> Scope {
    Scope { path, glob, excluded: call.session.config().places.secrets(), include_ignored: false }
}

fn or_here(path: Option<&str>) -> &str {
    path.filter(|path| !path.trim().is_empty()).unwrap_or(".")
}

/// The leading folders that hold no wildcard, and the rest, anchored to them.
fn split_glob(pattern: &str) -> (&str, String) {
    let plain = &pattern[..pattern.find(['*', '?', '[', '{', '\\']).unwrap_or(pattern.len())];
    match plain.rfind('/') {
        Some(slash) if slash + 1 == pattern.len() => (pattern, "**".to_owned()),
        Some(slash) => (&pattern[..=slash], pattern[slash..].to_owned()),
        None => ("", pattern.to_owned()),
    }
}

/// `show` gives an item's line, and whether it counts as a match.
fn report<T>(
    session: &Session,
    scope: Scope,
    cancel: &Cancel,
    search: impl Fn(Scope) -> Result<Found<T>, SearchError>,
    show: impl Fn(&T) -> (String, bool),
) -> Result<Output, String> {
    session.outside.files.kind(&scope.path).map_err(|error| explain(session, &scope.path, &error))?;
    let mut found = search(scope.clone()).map_err(|error| error.to_string())?;
    let mut remark = "";
    let everything = Scope { include_ignored: true, ..scope };
    if found.total == 0 {
        if session.project.folder.starts_with(&everything.path) {
            remark = "[Ignore rules such as .gitignore apply. To search an ignored folder, name it in `path`.]";
        } else if session.outside.search.holds_more_than(&everything, found.visited, cancel) {
            found = search(everything).map_err(|error| error.to_string())?;
            remark = "[Files that git ignores were searched too.]";
        }
    }
    let (mut text, mut shown) = (String::new(), 0);
    for (line, is_match) in found.items.iter().map(show) {
        if text.len() > MAX_RESULT_BYTES {
            break;
        }
        shown += usize::from(is_match);
        let _ = writeln!(text, "{line}");
    }
    if found.total == 0 {
        text.push_str("No matches.\n");
    } else if shown < found.total {
        let _ = writeln!(text, "[{shown} of {} matches shown. Narrow the pattern or the path.]", found.total);
    }
    if found.unreadable > 0 {
        let _ = writeln!(text, "[{} of the files and folders could not be read.]", found.unreadable);
    }
    Ok(Output::text((text + remark).trim_end_matches('\n')))
}
