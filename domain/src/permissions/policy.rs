//! The verdict on each kind of call.

use std::path::Path;

use ports::{Files, Mode, relative_to};
use serde::{Deserialize, Serialize};

use super::addresses::is_plainly_local;
use super::harmless;
use super::places::{Places, is_dotenv};
use super::rules::{Rule, Rules, host_fits, name_fits};
use super::script::Script;
use crate::project::Project;

/// How far a command can reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    #[default]
    Sandbox,
    Network,
    Outside,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Allow,
    /// `rules` would allow it from now on.
    Ask {
        cause: String,
        rules: Vec<Rule>,
    },
    Refuse(String),
}

pub struct Policy<'a> {
    pub mode: Mode,
    pub rules: &'a Rules,
    pub places: &'a Places,
    /// The settings give every command the network.
    pub has_network: bool,
    pub project: &'a Project,
    pub files: &'a dyn Files,
}

const READ_ONLY: &str = "the session is read-only; only the user can change that";

impl Policy<'_> {
    /// With the verdict comes the reach to run it at, which a rule may have widened.
    pub fn command(&self, text: &str, wanted: Reach, has_sandbox: bool) -> (Verdict, Reach) {
        if self.mode == Mode::ReadOnly && wanted == Reach::Outside {
            return (Verdict::Refuse(READ_ONLY.to_owned()), wanted);
        }
        let script = Script::parse(text);
        // Read-only means read-only, whatever was allowed for other times.
        let widest = if self.mode == Mode::ReadOnly { Reach::Network } else { Reach::Outside };
        let granted = self
            .rules
            .reach_of(&script)
            .filter(|_| has_sandbox || self.mode != Mode::ReadOnly)
            .map(|reach| reach.min(widest));
        let reach = granted.map_or(wanted, |granted| granted.max(wanted));
        if let Some(rule) = self.rules.denies_command(&script, reach) {
            return (Verdict::Refuse(format!("the user's rule `{rule}` denies it")), reach);
        }
        let needed = if wanted == Reach::Network && self.has_network || !has_sandbox { Reach::Sandbox } else { wanted };
        let cause = match (self.mode, needed) {
            (Mode::Full, _) => None,
            _ if granted >= Some(needed) => None,
            (_, Reach::Outside) => Some("it would run outside the sandbox"),
            (_, Reach::Network) => Some("it would have the network"),
            (Mode::Ask, _) => Some("the mode is `ask`"),
            _ if has_sandbox || harmless::only_reads(&script, |word| self.is_plain_project_path(word)) => None,
            _ => Some("there is no sandbox to run it in"),
        };
        let ask = |cause: &str| Verdict::Ask { cause: cause.to_owned(), rules: self.rules.lacking(&script, needed) };
        (cause.map_or(Verdict::Allow, ask), reach)
    }

    pub fn read(&self, path: &Path) -> Verdict {
        let name = self.project.show(path);
        if let Some(rule) =
            self.rules.deny.iter().find(|rule| matches!(rule, Rule::Read(outer) if self.covers(outer, path)))
        {
            return Verdict::Refuse(format!("the user's rule `{rule}` denies it"));
        }
        let is_allowed =
            || self.rules.allow.iter().any(|rule| matches!(rule, Rule::Read(outer) if self.covers(outer, path)));
        match self.mode {
            Mode::Full => Verdict::Allow,
            _ if self.places.is_secret(path) => Verdict::Refuse(format!("{name} may hold credentials")),
            _ if is_dotenv(path) && self.files.kind(path) == Ok(ports::FileKind::File) && !is_allowed() => {
                Verdict::Ask { cause: format!("{name} may hold secrets"), rules: vec![Rule::Read(self.in_rule(path))] }
            }
            _ => Verdict::Allow,
        }
    }

    /// Changing a file takes the right to read it too, which is judged apart.
    pub fn change(&self, path: &Path) -> Verdict {
        let (name, is_protected) = (self.project.show(path), self.places.is_protected(path));
        if let Some(rule) =
            self.rules.deny.iter().find(|rule| matches!(rule, Rule::Edit(outer) if self.covers(outer, path)))
        {
            return Verdict::Refuse(format!("the user's rule `{rule}` denies it"));
        }
        // A rule for the whole project does not open `.git`.
        let allows = |outer: &Path| {
            self.covers(outer, path) && (!is_protected || self.places.is_protected(&self.places.locate(outer)))
        };
        let (cause, scope) = match self.mode {
            Mode::Full => return Verdict::Allow,
            Mode::ReadOnly => return Verdict::Refuse(READ_ONLY.to_owned()),
            _ if self.rules.allow.iter().any(|rule| matches!(rule, Rule::Edit(outer) if allows(outer))) => {
                return Verdict::Allow;
            }
            _ if is_protected => (format!("{name} is protected, since what is written there runs later"), path),
            _ if !self.places.is_writable(path) => (format!("{name} is outside the project"), path),
            Mode::Ask if path.starts_with(&self.project.root) => ("the mode is `ask`".to_owned(), &*self.project.root),
            Mode::Ask => ("the mode is `ask`".to_owned(), path),
            Mode::Workspace => return Verdict::Allow,
        };
        Verdict::Ask { cause, rules: vec![Rule::Edit(self.in_rule(scope))] }
    }

    /// An MCP server runs outside the sandbox, and only its own word says that a tool changes nothing.
    pub fn tool(&self, name: &str, only_reads: bool) -> Verdict {
        if self.mode == Mode::ReadOnly && !only_reads {
            return Verdict::Refuse(READ_ONLY.to_owned());
        }
        let names_it = |rule: &Rule| matches!(rule, Rule::Tool(pattern) if name_fits(pattern, name));
        self.by_rules(names_it, "it is an MCP server's tool".to_owned(), Rule::Tool(name.to_owned()))
    }

    pub fn fetch(&self, host: &str) -> Verdict {
        let names_it =
            |rule: &Rule| matches!(rule, Rule::Fetch(pattern) | Rule::Private(pattern) if host_fits(pattern, host));
        self.by_rules(names_it, format!("{host} is a new host"), Rule::Fetch(host.to_owned()))
    }

    /// A rule for a public name does not do: whoever owns the name can point it anywhere.
    pub fn allows_private(&self, host: &str) -> bool {
        let allows = |rule: &Rule| match rule {
            Rule::Private(pattern) => host_fits(pattern, host),
            Rule::Fetch(named) => named == host && is_plainly_local(host),
            _ => false,
        };
        self.mode == Mode::Full || self.rules.allow.iter().any(allows)
    }

    fn by_rules(&self, names_it: impl Fn(&Rule) -> bool, cause: String, offered: Rule) -> Verdict {
        match self.rules.deny.iter().find(|rule| names_it(rule)) {
            Some(rule) => Verdict::Refuse(format!("the user's rule `{rule}` denies it")),
            None if self.mode == Mode::Full || self.rules.allow.iter().any(names_it) => Verdict::Allow,
            None => Verdict::Ask { cause, rules: vec![offered] },
        }
    }

    fn covers(&self, written: &Path, path: &Path) -> bool {
        self.places.named_by_rule(self.files, written).iter().any(|outer| path.starts_with(outer))
    }

    fn in_rule(&self, path: &Path) -> std::path::PathBuf {
        relative_to(path, &self.project.root).to_owned()
    }

    /// Whether a word, if it is a path at all, is one that a file tool could read unasked inside the project.
    fn is_plain_project_path(&self, word: &str) -> bool {
        let path = self.files.resolve(&self.project.locate(word));
        path.is_ok_and(|path| path.starts_with(&self.project.root) && self.read(&path) == Verdict::Allow)
    }
}
