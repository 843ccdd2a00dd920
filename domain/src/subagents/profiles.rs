//! Named kinds of subagent, each a Markdown file. They are found as skills are: a root may be a link, and nothing in it.

use std::path::Path;

use ports::{Diagnostic, FileError, Files, ModelId};

use crate::mcp::PREFIX;
use crate::permissions::name_fits;
use crate::project::Project;
use crate::skills::frontmatter;
use crate::text::{one_line, read_text};

const MAX_BYTES: u64 = 256 << 10;
const MAX_DESCRIPTION_CHARS: usize = 1024;
/// What other agents call our tools.
const ALIASES: [(&str, &str); 3] = [("glob", "find"), ("webfetch", "web_fetch"), ("multiedit", "edit")];

#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub name: String,
    pub description: String,
    pub prompt: String,
    pub model: Option<ModelId>,
    /// All of its parent's, if there is no list.
    tools: Option<Vec<String>>,
    withheld: Vec<String>,
    /// It needs no trust, so it may not choose who gets to see the code.
    pub is_from_project: bool,
}

#[derive(Debug, Default)]
pub struct Profiles {
    pub found: Vec<Profile>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Profile {
    pub fn allows(&self, tool: &str) -> bool {
        let grants = |listed: &String| match tool {
            "job" => name_fits(listed, "bash"),
            "mcp_search" | "mcp_call" => listed.starts_with(PREFIX) || listed == "*",
            _ => name_fits(listed, tool),
        };
        self.tools.as_ref().is_none_or(|tools| tools.iter().any(grants))
            && !self.withheld.iter().any(|listed| name_fits(listed, tool))
    }
}

impl Profiles {
    /// Blocks. Of two with one name, the project's wins.
    pub fn discover(files: &dyn Files, project: &Project) -> Self {
        let mut profiles = Self::default();
        profiles.scan(files, &project.root.join(".agents/agents"), Some(&project.root));
        let shared = project.user_home.iter().map(|home| home.join(".agents/agents"));
        [project.home.join("agents")].into_iter().chain(shared).for_each(|root| profiles.scan(files, &root, None));
        profiles
    }

    pub fn named(&self, name: &str) -> Result<&Profile, String> {
        self.found.iter().find(|profile| profile.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = self.found.iter().map(|profile| profile.name.as_str()).collect();
            format!("There is no such profile. Leave `profile` out, or use one of: [{}].", names.join(", "))
        })
    }

    fn scan(&mut self, files: &dyn Files, named: &Path, boundary: Option<&Path>) {
        let (mut entries, root) = match files.resolve(named).and_then(|root| Ok((files.list(&root)?, root))) {
            Err(FileError::NotFound) => return,
            Err(error) => return self.diagnostics.push(Diagnostic::new(named, error.to_string())),
            Ok((_, root)) if boundary.is_some_and(|boundary| !root.starts_with(boundary)) => {
                return self
                    .diagnostics
                    .push(Diagnostic::new(named, "it links outside the project, so it is not read"));
            }
            Ok(listed) => listed,
        };
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        let paths = entries.into_iter().map(|entry| root.join(entry.name));
        for path in paths.filter(|path| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("md")))
        {
            match self.read(files, &path) {
                Ok(profile) if self.named(&profile.name).is_ok() => {}
                Ok(profile) => self.found.push(Profile { is_from_project: boundary.is_some(), ..profile }),
                Err(cause) => self.diagnostics.push(Diagnostic::new(path, format!("this profile is refused: {cause}"))),
            }
        }
    }

    fn read(&mut self, files: &dyn Files, path: &Path) -> Result<Profile, String> {
        let text = read_text(files, path, MAX_BYTES).map_err(|error| error.to_string())?.text;
        let parsed = frontmatter::parse(&text)?;
        let written_model =
            parsed.get("model").filter(|model| !model.is_empty() && !model.eq_ignore_ascii_case("inherit"));
        let model = written_model.and_then(|model| {
            let unusable = |cause| Diagnostic::new(path, format!("{cause}; the session's model is used"));
            model.parse().map_err(|cause: String| self.diagnostics.push(unusable(cause))).ok()
        });
        if let Some(key) = parsed.nested.iter().find(|key| key.ends_with("tools") || *key == "permission") {
            return Err(format!("its `{key}` would not be obeyed; list the names under `tools`"));
        }
        let tool = |word: &str| {
            ALIASES.iter().find(|(alias, _)| alias.eq_ignore_ascii_case(word)).map_or(word, |(_, name)| name).to_owned()
        };
        let names =
            |list: &str| list.split(|c| ",[]\"' \n".contains(c)).filter(|word| !word.is_empty()).map(tool).collect();
        let description = parsed.get("description").or(parsed.body.trim_start().lines().next()).ok_or("it is empty")?;
        Ok(Profile {
            name: one_line(&path.file_stem().unwrap_or_default().to_string_lossy(), 64),
            description: one_line(description, MAX_DESCRIPTION_CHARS),
            prompt: parsed.body.trim().to_owned(),
            model,
            tools: parsed.get("tools").map(names),
            withheld: parsed.get("disallowedtools").map_or_default(names),
            is_from_project: false,
        })
    }
}
