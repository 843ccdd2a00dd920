//! Allow and deny rules, matched on the parsed command.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Reach;
use super::harmless::is_filter;
use super::script::{Part, Script};

/// Their second word says what they do.
const WITH_SUBCOMMANDS: &str = "apt apt-get brew bun bundle cargo composer deno docker dotnet gem gh git go gradle kubectl \
                                make mix mvn npm pip pip3 pnpm podman poetry rustup systemctl terraform uv yarn";
/// They run what they are given, so a deny rule looks at every word after them.
const RUNNERS: &str = ". bash builtin busybox command dash doas env eval exec find flock ionice ksh nice nohup parallel setsid \
                       sh source ssh stdbuf su sudo time timeout trap watch xargs zsh";
/// Too much can follow from them for "always" to cover any arguments.
const POWERFUL: &str = "awk chmod chown curl dd mv node npx perl php python python3 rm ruby sed wget";
const MAX_NESTING: usize = 4;

pub fn is_listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|listed| listed == word)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Rule {
    /// The first words of a command. With a `;` after them, or as anything but plain words, it stands for exactly that.
    Run(Reach, String),
    /// A file or a folder, from the project root.
    Read(PathBuf),
    Edit(PathBuf),
    /// An MCP server's tool, or all of them.
    Tool(String),
    /// A host for `web_fetch`.
    Fetch(String),
    /// The same, even if it has a private address.
    Private(String),
}

/// Whether a tool's name is this one, starts like this before a `*`, or belongs to this MCP server.
pub fn name_fits(pattern: &str, name: &str) -> bool {
    let fits = |pattern: &str| {
        let (pattern, name) = (pattern.to_lowercase(), name.to_lowercase());
        let is_server = pattern.matches("__").count() == 1;
        match pattern.strip_suffix('*') {
            Some(start) => name.starts_with(start),
            None => name == pattern || (is_server && name.starts_with(&(pattern + "__"))),
        }
    };
    // Other agents write `Edit|Write`.
    pattern
        .split(['|', ','])
        .map(str::trim)
        .any(|one| fits(one) || crate::mcp::spelled_as_sent(one).is_some_and(|sent| fits(&sent)))
}

pub fn host_fits(pattern: &str, host: &str) -> bool {
    pattern.strip_prefix('*').map_or(pattern == host, |ending| host.ends_with(ending))
}

/// As an address has it. A rule with a path or a port would promise more than it holds.
fn host_pattern(written: &str) -> Result<String, String> {
    let (wildcard, name) = written.strip_prefix("*.").map_or(("", written), |name| ("*.", name));
    match url::Host::parse(name.trim_end_matches('.')) {
        _ if written == "*" => Ok(written.to_owned()),
        Ok(host) if !name.contains('*') => Ok(format!("{wildcard}{host}")),
        _ => Err(format!("`{written}` must be a host alone, as in docs.rs or *.example.com")),
    }
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kind, rest) =
            text.split_once(':').map_or_default(|(kind, rest)| (kind.trim().to_lowercase(), rest.trim()));
        let rule = match kind.as_str() {
            "read" => Self::Read(rest.into()),
            "edit" => Self::Edit(rest.into()),
            "fetch" => Self::Fetch(host_pattern(rest)?),
            "private" => Self::Private(host_pattern(rest)?),
            "" if text.trim().to_lowercase().starts_with(crate::mcp::PREFIX) => Self::Tool(text.trim().to_owned()),
            "run" => Self::Run(Reach::Sandbox, rest.to_owned()),
            "network" => Self::Run(Reach::Network, rest.to_owned()),
            "outside" => Self::Run(Reach::Outside, rest.to_owned()),
            kind if !kind.is_empty() && kind.chars().all(char::is_alphabetic) && rest != "*" => {
                return Err(format!(
                    "`{kind}:` is not one of run:, network:, outside:, read:, edit:, fetch: and private:"
                ));
            }
            _ => Self::Run(Reach::Sandbox, text.trim().to_owned()),
        };
        match &rule {
            Self::Run(_, script) if script.is_empty() => Err("a rule must name a command".to_owned()),
            // A rule that silently matched nothing would deny nothing.
            Self::Run(_, script) if script.split_once('(').is_some_and(|(tool, _)| is_other_agents_tool(tool)) => {
                Err(format!("write a rule as in `git push`, `read:secrets` or `edit:docs`, not `{text}`"))
            }
            Self::Read(_) | Self::Edit(_)
                if rest.is_empty() || rest != "**" && rest.trim_end_matches("/**").contains('*') =>
            {
                Err(format!("`{text}` must name one file or folder, with no wildcard"))
            }
            _ => Ok(rule),
        }
    }
}

fn is_other_agents_tool(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && word.chars().all(char::is_alphabetic)
}

impl Rule {
    /// The same rule for another checkout, if it names a path of the project.
    pub fn in_checkout(&self, root: &Path) -> Option<Self> {
        let moved = |path: &PathBuf| (path.is_relative() && !path.starts_with("~")).then(|| root.join(path));
        match self {
            Self::Read(path) => moved(path).map(Self::Read),
            Self::Edit(path) => moved(path).map(Self::Edit),
            _ => None,
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            // A command that starts like a rule must not be read back as that rule.
            Self::Run(Reach::Sandbox, script) if script.parse().as_ref() != Ok(self) => write!(f, "run:{script}"),
            Self::Run(Reach::Sandbox, script) => f.write_str(script),
            Self::Run(Reach::Network, script) => write!(f, "network:{script}"),
            Self::Run(Reach::Outside, script) => write!(f, "outside:{script}"),
            Self::Read(path) => write!(f, "read:{}", path.display()),
            Self::Edit(path) => write!(f, "edit:{}", path.display()),
            Self::Tool(name) => f.write_str(name),
            Self::Fetch(host) => write!(f, "fetch:{host}"),
            Self::Private(host) => write!(f, "private:{host}"),
        }
    }
}

ports::has_text_form!(Rule);

#[derive(Default)]
pub struct Rules {
    pub allow: Vec<Rule>,
    pub deny: Vec<Rule>,
}

impl Rules {
    /// The widest reach at which every part of the script is allowed.
    pub(super) fn reach_of(&self, script: &Script<'_>) -> Option<Reach> {
        let exact = commands(&self.allow).filter(|(_, text)| is_exactly(text, script)).map(|(reach, _)| reach).max();
        let by_parts =
            script.parts.iter().filter(|part| !is_filter(part)).map(|part| self.reach_of_part(part)).min().flatten();
        exact.max(by_parts.filter(|_| script.is_understood))
    }

    /// The rules that would allow the script at this reach.
    pub(super) fn lacking(&self, script: &Script<'_>, reach: Reach) -> Vec<Rule> {
        let uncovered = script.parts.iter().filter(|part| !is_filter(part) && self.reach_of_part(part) < Some(reach));
        let prefixes: Option<Vec<_>> = uncovered.map(|part| prefix_for(part, reach)).collect();
        let mut texts = prefixes.filter(|texts| script.is_understood && !texts.is_empty()).unwrap_or_else(|| {
            let whole = script.text.trim();
            vec![if prefix_of(whole).is_some() { format!("{whole};") } else { whole.to_owned() }]
        });
        texts.sort();
        texts.dedup();
        texts.into_iter().map(|text| Rule::Run(reach, text)).collect()
    }

    /// A deny rule errs the other way: its words may stand anywhere in a part, in their order.
    pub(super) fn denies_command(&self, script: &Script<'_>, reach: Reach) -> Option<&Rule> {
        self.deny.iter().find(|rule| match rule {
            Rule::Run(from, text) if *from <= reach => {
                let words = || prefix_of(text).or_else(|| prefix_of(text.trim_end_matches(['*', ';'])));
                is_exactly(text, script) || words().is_some_and(|words| mentions(script, &words, 0))
            }
            _ => false,
        })
    }

    fn reach_of_part(&self, part: &Part) -> Option<Reach> {
        let fits = |rule: &str| {
            let exact = rule.strip_suffix(';');
            exact.map_or_else(|| prefix_of(rule), plain_words).is_some_and(|words| {
                (words.len() == part.words.len() || (words.len() < part.words.len() && exact.is_none()))
                    && words.iter().zip(&part.words).all(|(wanted, word)| word.is_literal && word.text == *wanted)
            })
        };
        let fitting = commands(&self.allow).filter(|(_, text)| part.is_plain && fits(text));
        fitting.map(|(reach, _)| reach).max()
    }
}

fn commands(rules: &[Rule]) -> impl Iterator<Item = (Reach, &str)> {
    rules.iter().filter_map(|rule| if let Rule::Run(reach, text) = rule { Some((*reach, &**text)) } else { None })
}

fn is_exactly(rule: &str, script: &Script<'_>) -> bool {
    [Some(rule), rule.strip_suffix(';')].contains(&Some(script.text.trim()))
}

/// The words that a command must start with. People end rules with `*`, which is what a rule means anyway.
fn prefix_of(rule: &str) -> Option<Vec<String>> {
    plain_words(rule.strip_suffix(" *").or(rule.strip_suffix(":*")).unwrap_or(rule)).filter(|_| !rule.ends_with(';'))
}

/// The words of one plain command.
fn plain_words(text: &str) -> Option<Vec<String>> {
    let script = Script::parse(text);
    let [part] = &script.parts[..] else { return None };
    let is_plain = script.is_understood
        && part.is_plain
        && !part.words.is_empty()
        && part.words.iter().all(|word| word.is_literal);
    is_plain.then(|| part.words.iter().map(|word| word.text.clone()).collect())
}

fn mentions(script: &Script<'_>, rule: &[String], depth: usize) -> bool {
    let name = |word: &str| word.rsplit('/').next().unwrap_or_default().to_owned();
    let starts_at = |words: &[&str]| {
        let mut rest = words[1..].iter();
        name(words[0]) == name(&rule[0]) && rule[1..].iter().all(|wanted| rest.any(|word| word == wanted))
    };
    let anywhere = |words: &[&str]| (0..words.len()).any(|at| starts_at(&words[at..]));
    let in_part = |part: &Part| {
        let words: Vec<_> = part.words.iter().map(|word| &*word.text).collect();
        match words.first() {
            Some(program) if is_listed(RUNNERS, &name(program)) => {
                let nested = |word: &&str| depth == MAX_NESTING || mentions(&Script::parse(word), rule, depth + 1);
                anywhere(&words) || words[1..].iter().filter(|word| word.contains([' ', '\n', ';'])).any(nested)
            }
            Some(_) => starts_at(&words),
            None => false,
        }
    };
    let loose_words =
        || script.text.split(|c: char| c.is_whitespace() || "\"'`;&|(){}<>$".contains(c)).collect::<Vec<_>>();
    let feeds_a_runner =
        || script.parts.iter().any(|part| part.words.len() == 1 && is_listed(RUNNERS, &name(&part.words[0].text)));
    script.parts.iter().any(in_part) || ((!script.is_understood || feeds_a_runner()) && anywhere(&loose_words()))
}

/// The rule to offer for one part: as wide as is useful, and no wider than is safe.
fn prefix_for(part: &Part, reach: Reach) -> Option<String> {
    let words: Vec<_> = part.words.iter().map(|word| &*word.text).collect();
    let program = words.first()?.rsplit('/').next()?;
    let is_name = |at: usize| words.get(at).is_some_and(|word| word.starts_with(char::is_alphabetic));
    let length = if !is_listed(WITH_SUBCOMMANDS, program) {
        (reach == Reach::Sandbox && !is_listed(RUNNERS, program) && !is_listed(POWERFUL, program)).then_some(1)
    } else if !is_name(1) {
        None
    } else if program == "gh" || is_listed("run exec x dlx compose", words[1]) {
        is_name(2).then_some(3)
    } else {
        Some(2)
    };
    let (length, end) = length.map_or((words.len(), ";"), |length| (length, ""));
    let is_plain = part.is_plain && part.words[..length].iter().all(|word| word.is_literal);
    Some(shlex::try_join(words[..length].iter().copied()).ok().filter(|_| is_plain)? + end)
}
