//! Finds the skills under each root, and settles clashes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ports::{DirEntry, FileError, FileKind, Files, SkillReport, SkillSource, SkillState};

use super::{FILE_NAME, MAX_BYTES, Skills, frontmatter};
use crate::project::Project;
use crate::settings::SkillSettings;
use crate::text::{NOT_UTF8, one_line, read_text};

/// Every description is paid for in every request. The format allows 1,024 characters, but real skills go past that.
const MAX_DESCRIPTION_CHARS: usize = 4096;

pub fn discover(files: &dyn Files, project: &Project, settings: &SkillSettings) -> Skills {
    let mut winners: BTreeMap<String, (usize, SkillReport)> = BTreeMap::new();
    let (mut refused, mut scanned) = (Vec::new(), Vec::new());
    for (rank, (source, root)) in roots(project, settings).into_iter().enumerate() {
        let mut scan = Scan { files, source, found: Vec::new() };
        scan.root(project, &root, &mut scanned);
        for mut skill in scan.found {
            match winners.get_mut(&skill.name) {
                _ if skill.state == SkillState::Refused => refused.push(skill),
                Some((same, first)) if *same == rank => {
                    skill.state = SkillState::Refused;
                    skill.diagnostics = vec![format!("{} has the same name in the same root", first.path.display())];
                    refused.push(skill);
                }
                Some((_, winner)) => winner.shadows.push(skill.path),
                None => drop(winners.insert(skill.name.clone(), (rank, skill))),
            }
        }
    }
    let mut skills: Vec<_> = winners.into_values().map(|(_, skill)| skill).collect();
    for skill in &mut skills {
        if settings.disabled.iter().any(|name| name.eq_ignore_ascii_case(&skill.name)) {
            skill.state = SkillState::Off;
        }
    }
    skills.extend(refused);
    skills.sort_by(|a, b| a.name.cmp(&b.name));
    Skills(skills)
}

/// The strongest first.
fn roots(project: &Project, settings: &SkillSettings) -> Vec<(SkillSource, PathBuf)> {
    let mut roots = vec![(SkillSource::Project, project.root.join(".agents/skills"))];
    roots.extend(settings.roots.iter().rev().map(|root| (SkillSource::Configured, root.0.clone())));
    roots.push((SkillSource::User, project.home.join("skills")));
    roots.extend(project.user_home.iter().map(|home| (SkillSource::Shared, home.join(".agents/skills"))));
    roots
}

struct Scan<'a> {
    files: &'a dyn Files,
    source: SkillSource,
    found: Vec<SkillReport>,
}

impl Scan<'_> {
    fn root(&mut self, project: &Project, named: &Path, scanned: &mut Vec<PathBuf>) {
        let listed = self.files.resolve(named).and_then(|root| Ok((self.files.list(&root)?, root)));
        match listed {
            Err(FileError::NotFound) if self.source != SkillSource::Configured => {}
            Err(error) => self.refuse(named, named, format!("this root cannot be read: {error}")),
            Ok((_, root)) if self.source == SkillSource::Project && !root.starts_with(&project.root) => {
                self.refuse(
                    named,
                    named,
                    format!("it links outside the project; add {} to `skills.roots`", root.display()),
                );
            }
            Ok((_, root)) if scanned.contains(&root) => {}
            Ok((entries, root)) => {
                if entries.iter().any(|entry| entry.name == FILE_NAME) {
                    self.refuse(
                        &root,
                        &root.join(FILE_NAME),
                        "a root holds skills' folders, and is no skill itself".into(),
                    );
                }
                self.children(&root, entries, true);
                scanned.push(root);
            }
        }
    }

    fn children(&mut self, parent: &Path, mut entries: Vec<DirEntry>, may_group: bool) {
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        for entry in entries.into_iter().filter(|entry| entry.name != ".git") {
            let path = parent.join(&entry.name);
            match entry.kind {
                FileKind::Folder => self.folder(&path, may_group),
                FileKind::Link => self.link(&path),
                FileKind::File | FileKind::Special => {}
            }
        }
    }

    fn link(&mut self, path: &Path) {
        let Ok(target) = self.files.resolve(path) else { return };
        if self.files.kind(&target) == Ok(FileKind::Folder) {
            let is_skill = self.files.kind(&target.join(FILE_NAME)).is_ok();
            let root = target.parent().filter(|_| is_skill).unwrap_or(&target);
            let advice =
                format!("linked folders are not entered; to use its target, add {} to `skills.roots`", root.display());
            self.refuse(path, path, advice);
        }
    }

    fn folder(&mut self, folder: &Path, may_group: bool) {
        let path = folder.join(FILE_NAME);
        match read_text(self.files, &path, MAX_BYTES) {
            Ok(decoded) => match describe(&decoded.text) {
                Ok((description, oddity)) => {
                    let diagnostics = oddity.or(decoded.is_lossy.then(|| NOT_UTF8.to_owned())).into_iter().collect();
                    self.found.push(SkillReport {
                        description,
                        diagnostics,
                        ..self.report(folder, &path, SkillState::On)
                    });
                }
                Err(cause) => self.refuse(folder, &path, cause),
            },
            Err(FileError::NotFound) => match self.files.list(folder) {
                Ok(entries) => match entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(FILE_NAME)) {
                    Some(alike) => {
                        self.refuse(folder, &folder.join(&alike.name), format!("it must be named {FILE_NAME}"))
                    }
                    None if may_group => self.children(folder, entries, false),
                    None => {}
                },
                Err(error) => self.refuse(folder, folder, error.to_string()),
            },
            Err(error) => self.refuse(folder, &path, error.to_string()),
        }
    }

    fn refuse(&mut self, folder: &Path, path: &Path, cause: String) {
        self.found.push(SkillReport { diagnostics: vec![cause], ..self.report(folder, path, SkillState::Refused) });
    }

    fn report(&self, folder: &Path, path: &Path, state: SkillState) -> SkillReport {
        SkillReport {
            name: folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            description: String::new(),
            path: path.to_owned(),
            source: self.source,
            state,
            shadows: Vec::new(),
            diagnostics: Vec::new(),
        }
    }
}

/// A skill's description on one line, and what was odd about getting it.
fn describe(text: &str) -> Result<(String, Option<String>), String> {
    let parsed = frontmatter::parse(text)?;
    let Some(written) = parsed.get("description").filter(|description| !description.is_empty()) else {
        let first_line = parsed.body.trim_start().lines().next().ok_or("it is empty")?;
        let oddity = "it has no `description` in its frontmatter, so its first line stands in";
        return Ok((one_line(first_line.trim_start_matches('#'), 200), Some(oddity.to_owned())));
    };
    let description = one_line(written, MAX_DESCRIPTION_CHARS);
    let is_cut = description.ends_with('…') && !written.trim_end().ends_with('…');
    Ok((description, is_cut.then(|| format!("its description was cut to {MAX_DESCRIPTION_CHARS} characters"))))
}
