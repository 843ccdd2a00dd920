//! Splits a shell script into the simple commands that it runs.
//!
//! It knows the everyday part of bash. Anything else leaves the script "not understood", and no allow rule then fits it.

use std::iter::Peekable;
use std::str::Chars;

const MAX_DEPTH: usize = 16;
/// What follows one of these is a command of its own.
const OPENERS: &[&str] = &["if", "then", "elif", "else", "fi", "while", "until", "do", "done", "!", "{", "}"];
const UNKNOWN: &[&str] = &["for", "case", "select", "function", "coproc", "[["];

#[derive(Debug)]
pub struct Script<'a> {
    pub text: &'a str,
    /// Those inside substitutions too.
    pub parts: Vec<Part>,
    pub is_understood: bool,
}

#[derive(Debug, PartialEq)]
pub struct Part {
    pub words: Vec<Word>,
    /// It sets no variable, and redirects to or from no file.
    pub is_plain: bool,
}

#[derive(Debug, PartialEq)]
pub struct Word {
    /// Without its quotes.
    pub text: String,
    /// The shell will not expand it into something else.
    pub is_literal: bool,
    is_quoted: bool,
}

impl<'a> Script<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parser =
            Parser { chars: text.chars().peekable(), parts: Vec::new(), is_understood: true, documents: Vec::new() };
        parser.list(0);
        Self { text, parts: parser.parts, is_understood: parser.is_understood && parser.documents.is_empty() }
    }
}

struct Parser<'a> {
    chars: Peekable<Chars<'a>>,
    parts: Vec<Part>,
    is_understood: bool,
    /// The end markers of here-documents that start on the next line.
    documents: Vec<Word>,
}

impl Parser<'_> {
    /// Reads commands up to the end, or inside brackets up to the `)`.
    fn list(&mut self, depth: usize) {
        let fresh = || Part { words: Vec::new(), is_plain: true };
        let mut part = fresh();
        loop {
            match self.chars.peek().copied() {
                Some(' ' | '\t') => drop(self.chars.next()),
                Some('#') => while self.chars.next_if(|c| *c != '\n').is_some() {},
                Some('<' | '>') => part.is_plain &= self.redirect(depth),
                end @ (None | Some(';' | '&' | '|' | '\n' | '(' | ')')) => {
                    self.chars.next();
                    if end == Some('&') && self.chars.peek() == Some(&'>') {
                        continue;
                    }
                    // After a word, a bracket defines a function or an array. Two of them are arithmetic.
                    self.is_understood &= end != Some('(') || (part == fresh() && self.chars.peek() != Some(&'('));
                    self.parts.extend(Some(std::mem::replace(&mut part, fresh())).filter(|part| *part != fresh()));
                    match end {
                        Some('\n') => self.skip_documents(),
                        Some('(') => self.nested(depth),
                        Some(')') if depth == 0 => self.is_understood = false,
                        Some(')') => return,
                        None => return self.is_understood &= depth == 0,
                        _ => {}
                    }
                }
                Some(_) => self.add_word(&mut part, depth),
            }
        }
    }

    fn nested(&mut self, depth: usize) {
        self.is_understood &= depth < MAX_DEPTH && self.documents.is_empty();
        if depth < MAX_DEPTH {
            self.list(depth + 1);
        }
    }

    fn add_word(&mut self, part: &mut Part, depth: usize) {
        let word = self.word(depth);
        let is_keyword = |list: &[&str]| part.words.is_empty() && !word.is_quoted && list.contains(&&*word.text);
        let is_name =
            |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "_+[]".contains(c));
        let is_handle = !word.is_quoted
            && word.text.chars().all(|c| c.is_ascii_digit())
            && matches!(self.chars.peek(), Some('<' | '>'));
        self.is_understood &= !is_keyword(UNKNOWN);
        if part.words.is_empty() && word.text.split_once('=').is_some_and(|(name, _)| is_name(name)) {
            part.is_plain = false;
        } else if !is_keyword(OPENERS) && !is_handle && (word.is_quoted || !word.text.is_empty()) {
            part.words.push(word);
        }
    }

    /// Whether it touches no file.
    fn redirect(&mut self, depth: usize) -> bool {
        let mut operator: String = std::iter::from_fn(|| self.chars.next_if(|c| matches!(c, '<' | '>'))).collect();
        if self.chars.next_if_eq(&'(').is_some() {
            self.nested(depth);
            return false;
        }
        operator.extend(self.chars.next_if(|c| matches!(c, '&' | '|' | '-')));
        while self.chars.next_if(|c| matches!(c, ' ' | '\t')).is_some() {}
        let target = self.word(depth);
        match operator.as_str() {
            "<<" => {
                self.is_understood &= target.is_literal;
                self.documents.push(target);
                true
            }
            "<<-" => {
                self.is_understood = false;
                false
            }
            "<<<" => true,
            ">&" | "<&" => matches!(&*target.text, "0" | "1" | "2" | "-"),
            _ => target.text == "/dev/null",
        }
    }

    fn skip_documents(&mut self) {
        for marker in std::mem::take(&mut self.documents) {
            loop {
                let line: String = self.chars.by_ref().take_while(|c| *c != '\n').collect();
                if line == marker.text {
                    break;
                }
                // Inside `$(`, bash also ends one at a line that only starts with the marker.
                let is_inert =
                    (marker.is_quoted || !line.contains(['$', '`', '\\'])) && !line.starts_with(&marker.text);
                self.is_understood &= is_inert && self.chars.peek().is_some();
                if self.chars.peek().is_none() {
                    break;
                }
            }
        }
    }

    fn word(&mut self, depth: usize) -> Word {
        let mut word = Word { text: String::new(), is_literal: true, is_quoted: false };
        while let Some(c) = self.chars.next_if(|c| !" \t\n;&|()<>".contains(*c)) {
            match c {
                '\\' => {
                    let escaped = self.chars.next().filter(|c| *c != '\n');
                    word.is_quoted |= escaped.is_some();
                    word.text.extend(escaped);
                }
                '\'' => {
                    word.is_quoted = true;
                    word.text.extend(std::iter::from_fn(|| self.chars.next_if(|c| *c != '\'')));
                    self.is_understood &= self.chars.next().is_some();
                }
                '"' => self.double_quoted(&mut word, depth),
                '$' | '`' => self.expansion(c, &mut word, depth),
                _ => {
                    word.is_literal &= !("*?[{".contains(c)
                        || (c == '~' && (word.text.is_empty() || word.text.ends_with(['=', ':']))));
                    word.text.push(c);
                }
            }
        }
        word
    }

    fn double_quoted(&mut self, word: &mut Word, depth: usize) {
        word.is_quoted = true;
        loop {
            match self.chars.next() {
                None => return self.is_understood = false,
                Some('"') => return,
                Some('\\') => match self.chars.next_if(|c| "\"\\$`\n".contains(*c)) {
                    Some('\n') => {}
                    escaped => word.text.push(escaped.unwrap_or('\\')),
                },
                Some(c @ ('$' | '`')) => self.expansion(c, word, depth),
                Some(c) => word.text.push(c),
            }
        }
    }

    fn expansion(&mut self, start: char, word: &mut Word, depth: usize) {
        word.is_literal = false;
        word.text.push(start);
        if start == '$' && self.chars.next_if_eq(&'(').is_some() {
            self.is_understood &= self.chars.peek() != Some(&'(');
            self.nested(depth);
        } else {
            // Each of these can hide a command, or quotes by other rules.
            self.is_understood &= start == '$' && !matches!(self.chars.peek(), Some('{' | '[' | '\'' | '\\'));
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// Each part's words, after a `*` if it is not plain.
    fn parts(text: &str) -> Option<Vec<String>> {
        let script = Script::parse(text);
        let show = |part: &Part| {
            let words = part.words.iter().map(|word| &*word.text);
            (!part.is_plain).then_some("*").into_iter().chain(words).collect::<Vec<_>>().join(",")
        };
        script.is_understood.then(|| script.parts.iter().map(show).collect())
    }

    #[test]
    fn every_command_is_found() {
        for (text, expected) in [
            ("git log|head -3 && a 'b c'; d\\ e & f # g", &["git,log", "head,-3", "a,b c", "d e", "f"][..]),
            ("(A=1 rm x)", &["*,rm,x"]),
            ("a \"$(b \")\") c\" <(d)", &["b,)", "d", "*,a,$ c"]),
            ("a 2>&1 >/dev/null; b > f; c &>f; <f d; e >&f", &["a", "*,b", "*,c", "*,d", "*,e"]),
            ("if a; then { b; }; fi", &["a", "b"]),
            ("a \\\n b#c\nd", &["a,b#c", "d"]),
            ("git commit -m \"$(cat <<'EOF'\nrm $(x) isn't run\nEOF\n)\"", &["cat", "git,commit,-m,$"]),
        ] {
            assert_eq!(parts(text).unwrap_or_default(), expected, "{text}");
        }
    }

    #[test]
    fn what_could_hide_a_command_is_not_understood() {
        let deep = "$(".repeat(10_000);
        for text in [
            "a `b`",
            "a ${b:=c}",
            "a $((b))",
            "a $'b'",
            "a() { b; }",
            "a 'b",
            "a $(b",
            "a <<E\n$(b)\nE",
            "((a))",
            &deep,
        ] {
            assert_eq!(parts(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn quoted_words_read_back(words in prop::collection::vec("[ -~这\n]{0,6}", 0..5)) {
            let text = format!("a {}", shlex::try_join(words.iter().map(String::as_str)).unwrap());
            let script = Script::parse(&text);
            prop_assert!(script.is_understood && script.parts.len() == 1 && script.parts[0].is_plain);
            prop_assert_eq!(script.parts[0].words[1..].iter().map(|word| word.text.clone()).collect::<Vec<_>>(), words);
        }

        #[test]
        fn any_text_parses(text in "[a $(){}<>|&;'\"`\\\\#=\n-]{0,30}") {
            prop_assert!(Script::parse(&text).parts.len() <= text.len());
        }
    }
}
