//! Skills: folders of instructions that the model knows by name and loads when it needs them.

mod discovery;
pub mod frontmatter;

use std::path::{Path, PathBuf};

use ports::{Diagnostic, Files, SkillReport, SkillState};

use crate::text::{nearest, read_text};
pub use discovery::discover;

const FILE_NAME: &str = "SKILL.md";
const MAX_BYTES: u64 = 1 << 20;

/// Every skill that was found, refused ones too, ordered by name.
#[derive(Debug, Default)]
pub struct Skills(pub Vec<SkillReport>);

impl Skills {
    pub fn enabled(&self) -> impl Iterator<Item = &SkillReport> {
        self.0.iter().filter(|skill| skill.state == SkillState::On)
    }

    /// The skill of that name, whatever its state. One that loaded comes before one that was refused.
    pub fn named(&self, name: &str) -> Option<&SkillReport> {
        self.0.iter().filter(|skill| skill.name == name).min_by_key(|skill| skill.state == SkillState::Refused)
    }

    pub fn diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().flat_map(|skill| skill.diagnostics.iter().map(|message| Diagnostic::new(&skill.path, message)))
    }

    /// A skill's instructions.
    pub fn load(&self, files: &dyn Files, name: &str) -> Result<String, String> {
        let path = &self.usable(name)?.path;
        let (text, folder) = (read(files, path)?, path.parent().unwrap_or(path));
        let body = frontmatter::parse(&text)?.body.trim();
        Ok(format!("Skill `{name}`. Its other files are in {}.\n\n{body}", folder.display()))
    }

    /// Where one of a skill's other files is.
    pub fn locate(&self, files: &dyn Files, name: &str, file: &str) -> Result<PathBuf, String> {
        let path = &self.usable(name)?.path;
        let folder = path.parent().unwrap_or(path);
        let target = files.resolve(&folder.join(file)).map_err(|error| format!("{file}: {error}"))?;
        if !target.starts_with(folder) {
            return Err(format!("{file} is outside the folder of the skill `{name}`."));
        }
        Ok(target)
    }

    fn usable(&self, name: &str) -> Result<&SkillReport, String> {
        match self.named(name) {
            Some(skill) if skill.state == SkillState::On => Ok(skill),
            Some(skill) if skill.state == SkillState::Off => {
                Err(format!("The skill `{name}` is in `skills.disabled`."))
            }
            Some(skill) => Err(format!("The skill `{name}` did not load: {}", skill.diagnostics.join("; "))),
            None => {
                let hint = nearest(name, self.enabled().map(|skill| skill.name.as_str()));
                let hint = hint.map_or_default(|name| format!(" The nearest is `{name}`."));
                Err(format!("There is no skill `{name}`.{hint}"))
            }
        }
    }
}

pub fn read(files: &dyn Files, path: &Path) -> Result<String, String> {
    let decoded = read_text(files, path, MAX_BYTES);
    decoded.map(|decoded| decoded.text).map_err(|error| format!("{}: {error}", path.display()))
}

#[cfg(test)]
mod tests;
