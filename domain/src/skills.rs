//! Skills: folders of instructions that the model knows by name and loads when it needs them.

mod discovery;
pub mod frontmatter;

use std::path::Path;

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

    /// A skill's instructions, or one of its other files.
    pub fn load(&self, files: &dyn Files, name: &str, file: Option<&str>) -> Result<String, String> {
        let skill = self.usable(name)?;
        let folder = skill.path.parent().unwrap_or(&skill.path);
        let read = |path: &Path| {
            read_text(files, path, MAX_BYTES)
                .map(|decoded| decoded.text)
                .map_err(|error| format!("{}: {error}", path.display()))
        };
        let Some(file) = file.filter(|file| !file.is_empty()) else {
            let text = read(&skill.path)?;
            let body = frontmatter::parse(&text)?.body.trim();
            return Ok(format!("Skill `{name}`. Its other files are in {}.\n\n{body}", folder.display()));
        };
        let target = files.resolve(&folder.join(file)).map_err(|error| format!("{file}: {error}"))?;
        if !target.starts_with(folder) {
            return Err(format!("{file} is outside the folder of the skill `{name}`."));
        }
        read(&target)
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
                let hint = hint.map(|name| format!(" The nearest is `{name}`.")).unwrap_or_default();
                Err(format!("There is no skill `{name}`.{hint}"))
            }
        }
    }
}

#[cfg(test)]
mod tests;
