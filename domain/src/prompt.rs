//! Puts together what a conversation starts with.

use std::fmt::Write;

use ports::{ContextReport, ContextSource, Diagnostic, Guide, GuideKind, Setup, SkillReport, SourceKind, Timestamp};

use crate::instructions::Guides;
use crate::mcp::Mcp;
use crate::project::Project;
use crate::skills::Skills;
use crate::subagents::Profiles;
use crate::tools;

const SYSTEM: &str = include_str!("prompt/system.md");

pub fn setup(project: &Project, guides: &[Guide], skills: &Skills, profiles: &Profiles, now: Timestamp) -> Setup {
    let mut system = built_in(project, now);
    for guide in guides {
        let _ = write!(system, "\n{}\n", guide_text(guide));
    }
    let listed: String = skills.enabled().map(skill_line).collect();
    if !listed.is_empty() {
        let _ =
            write!(system, "\n# Skills\nWhen a task fits one of these, load it with the skill tool first.\n{listed}");
    }
    if !profiles.found.is_empty() {
        system.push_str("\n# Subagent profiles\n");
        system.extend(profiles.found.iter().map(|profile| format!("- {}: {}\n", profile.name, profile.description)));
    }
    let guides = guides.iter().map(|guide| guide.canonical.clone()).collect();
    Setup { system, tools: tools::specs(!listed.is_empty()), folder: project.folder.clone(), guides }
}

fn built_in(project: &Project, now: Timestamp) -> String {
    let date = jiff::Timestamp::from_millisecond(now.0).unwrap_or_default().strftime("%F");
    let (root, folder, system) = (project.root.display(), project.folder.display(), std::env::consts::OS);
    format!("{SYSTEM}\nProject root: {root}\nWorking folder: {folder}\nSystem: {system}\nSession started: {date}\n")
}

fn skill_line(skill: &SkillReport) -> String {
    format!("- {}: {}\n", skill.name, skill.description)
}

pub fn guide_text(guide: &Guide) -> String {
    let scope = match guide.kind {
        GuideKind::Folder => " scope=\"files in and below its folder\"",
        GuideKind::User | GuideKind::Project | GuideKind::Listed => "",
    };
    format!("<instructions path=\"{}\"{scope}>\n{}\n</instructions>", guide.path.display(), guide.text.trim_end())
}

/// What a new session would be told, source by source. `nearby` are the guides of the starting folder.
pub fn report(
    project: &Project,
    start: Guides,
    nearby: Guides,
    skills: &Skills,
    profiles: Profiles,
    mcp: &Mcp,
    now: Timestamp,
) -> ContextReport {
    let Setup { system, mut tools, .. } = setup(project, &start.guides, skills, &profiles, now);
    tools.extend(tools::mcp_specs(mcp));
    let of_guide = |guide: &Guide| ContextSource {
        kind: SourceKind::Guide(guide.kind),
        path: Some(guide.path.clone()),
        bytes: guide.text.len(),
    };
    let of_skill = |skill: &SkillReport| ContextSource {
        kind: SourceKind::Skill,
        path: Some(skill.path.clone()),
        bytes: skill_line(skill).len(),
    };
    let mut sources = vec![ContextSource { kind: SourceKind::System, path: None, bytes: built_in(project, now).len() }];
    sources.extend(start.guides.iter().map(of_guide).chain(skills.enabled().map(of_skill)));
    sources.push(ContextSource {
        kind: SourceKind::Tools,
        path: None,
        bytes: serde_json::json!(tools).to_string().len(),
    });
    sources.extend(nearby.guides.iter().map(of_guide));

    let messages = nearby.guides.iter().map(guide_text).collect();
    let diagnostics: Vec<Diagnostic> =
        [start.diagnostics, nearby.diagnostics, skills.diagnostics().collect(), profiles.diagnostics].concat();
    ContextReport { sources, diagnostics, system, messages, tools }
}
