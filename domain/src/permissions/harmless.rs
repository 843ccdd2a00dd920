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
/// No argument makes one of these write.
const NEVER_WRITERS: &str = "cd cat head tail echo nl cut stat ls du wc grep diff";
const FIND_ACTIONS: &[&str] = &["-exec", "-ok", "-delete", "-fprint", "-fls"];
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

/// Whether it changes nothing, and reads only what `is_open` lets it, of its words taken as paths.
pub fn only_reads(script: &Script<'_>, is_open: impl Fn(&str) -> bool) -> bool {
    script.is_understood && script.parts.iter().all(|part| is_reader(part, &is_open) == Some(true))
}

/// Whether it changes nothing, wherever it reads.
pub fn writes_nothing(script: &Script<'_>) -> bool {
    let only_looks = |part: &Part| {
        let words: Vec<_> = part.words.iter().map(|word| &*word.text).collect();
        let is_literal = part.words.iter().all(|word| word.is_literal);
        let is_range = |text: &str| {
            text.strip_suffix('p').is_some_and(|range| range.chars().all(|c| c.is_ascii_digit() || ",$".contains(c)))
        };
        let is_known = match words[..] {
            [program, ..] if is_listed(NEVER_WRITERS, program) => part.words[0].is_literal,
            ["find", ..] => {
                is_literal && !words.iter().any(|word| FIND_ACTIONS.iter().any(|action| word.starts_with(action)))
            }
            ["sed", "-n", range, ref files @ ..] => {
                is_literal && is_range(range) && files.iter().all(|file| !file.starts_with('-'))
            }
            ["sort" | "uniq", ref options @ ..] => {
                is_literal
                    && options.iter().all(|word| {
                        word.strip_prefix('-').is_some_and(|letters| letters.chars().all(|c| "cdhnruV".contains(c)))
                    })
            }
            _ => false,
        };
        (is_known && part.is_plain) || is_reader(part, &|_| true) == Some(true)
    };
    script.is_understood && script.parts.iter().all(only_looks)
}

fn is_reader(part: &Part, is_open: &dyn Fn(&str) -> bool) -> Option<bool> {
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
    Some(part.is_plain && is_reader && part.words.iter().all(|word| word.is_literal) && arguments.iter().all(is_tame))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_that_may_write_never_passes_for_one_that_looks() {
        for text in [
            "cat a >b",
            "ls $(rm a)",
            "find . -delete",
            "find . -exec rm {} +",
            "find . -fprint a",
            "find . $ACTION",
            "sed -n 1p -i a",
            "sed -n 'w b' a",
            "sed -n 1p *",
            "sort -o a",
            "uniq a b",
            "cd a && make",
        ] {
            assert!(!writes_nothing(&Script::parse(text)), "{text}");
        }
    }
}
