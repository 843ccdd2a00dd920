//! Commands that are known to change nothing.

use super::rules::is_listed;
use super::script::{Part, Script};

/// Programs that only read, each with the letters and the long options that would make it do more or follow links.
const READERS: &[(&str, &str, &str)] = &[
    ("cat head tail pwd echo true nl cut tr basename dirname stat which", "", ""),
    ("ls du wc", "L", "--dereference --files0-from"),
    ("grep", "rRdf", "--recursive --dereference-recursive --directories --file"),
    ("rg", "Lzfu.", "--pre --hostname-bin --follow --search-zip --file --hidden --unrestricted"),
    ("git", "O", "--output --ext-diff --textconv --no-index --show-signature --contents"),
];
const GIT_READERS: &str = "status diff log show ls-files rev-parse blame";

/// Whether it only passes its input on, so that it needs no rule of its own beside a command that has one.
pub fn is_filter(part: &Part) -> bool {
    let [program, arguments @ ..] = &part.words[..] else { return false };
    let is_count = |text: &str| {
        text.len() <= 6 && text.trim_start_matches(['-', 'n', 'l', 'c']).chars().all(|c| c.is_ascii_digit())
    };
    let has_no_file =
        || arguments.iter().all(|word| is_count(&word.text) && !word.text.starts_with(char::is_alphabetic));
    let is_known =
        is_listed("echo true", &program.text) || (is_listed("cat head tail wc", &program.text) && has_no_file());
    part.is_plain && is_known && part.words.iter().all(|word| word.is_literal)
}

/// `is_open` says whether a word, taken as a path, may be read.
pub fn only_reads(script: &Script<'_>, is_open: impl Fn(&str) -> bool) -> bool {
    let only_reads = |part: &Part| {
        let words: Vec<_> = part.words.iter().map(|word| &*word.text).collect();
        let (program, arguments) = words.split_first()?;
        let (_, letters, long) = READERS.iter().find(|(programs, ..)| is_listed(programs, program))?;
        let is_tame = |word: &&str| match (word.strip_prefix("--"), word.strip_prefix('-')) {
            (Some(""), _) => true,
            // A long option can be shortened.
            (Some(_), _) => {
                word.split('=').next().is_some_and(|name| !long.split(' ').any(|option| option.starts_with(name)))
            }
            (_, Some(short)) => !short.contains(|c| letters.contains(c)),
            _ => is_open(word),
        };
        let is_reader = *program != "git" || arguments.first().is_some_and(|word| is_listed(GIT_READERS, word));
        Some(
            part.is_plain
                && is_reader
                && part.words.iter().all(|word| word.is_literal)
                && arguments.iter().all(is_tame),
        )
    };
    script.is_understood && script.parts.iter().all(|part| only_reads(part) == Some(true))
}
