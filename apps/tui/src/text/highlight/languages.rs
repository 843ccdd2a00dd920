pub struct Language {
    /// Names and file extensions.
    pub names: &'static str,
    keywords: &'static str,
    pub comment: Option<&'static str>,
    /// The start and the end of what may span lines. Where both are the same it is a string.
    pub blocks: &'static [(&'static str, &'static str)],
    pub quotes: &'static str,
}

impl Language {
    pub fn has_keyword(&self, word: &str) -> bool {
        word.len() > 1 && self.keywords.split(' ').any(|keyword| keyword == word)
    }
}

const C: Language = Language { names: "", keywords: "", comment: Some("//"), blocks: &[("/*", "*/")], quotes: "\"" };
const SCRIPT: Language = Language { comment: Some("#"), blocks: &[], quotes: "\"'", ..C };

pub const LANGUAGES: &[Language] = &[
    Language {
        names: "rust rs",
        keywords: "as async await break const continue crate dyn else enum false fn for if impl in let loop match mod \
                   move mut pub ref return self Self static struct super trait true type unsafe use where while",
        ..C
    },
    Language {
        names: "python py pyi",
        keywords: "and as assert async await break case class continue def del elif else except False finally for from \
                   global if import in is lambda match None nonlocal not or pass raise return True try while with yield",
        blocks: &[("\"\"\"", "\"\"\""), ("'''", "'''")],
        ..SCRIPT
    },
    Language {
        names: "javascript typescript js ts jsx tsx mjs cjs vue svelte",
        keywords: "as async await break case catch class const continue default delete do else enum export extends false \
                   finally for from function if implements import in instanceof interface let new null of private \
                   readonly return static switch this throw true try type typeof undefined var void while yield",
        blocks: &[("/*", "*/"), ("`", "`")],
        quotes: "\"'",
        ..C
    },
    Language {
        names: "go golang",
        keywords: "break case chan const continue default defer else false for func go goto if import interface map nil \
                   package range return select struct switch true type var",
        blocks: &[("/*", "*/"), ("`", "`")],
        ..C
    },
    Language {
        names: "c h cpp c++ cc cxx hpp java cs csharp kotlin kt kts swift scala dart zig php proto",
        keywords: "abstract auto bool boolean break case catch char class const continue def default define delete do \
                   double else enum extends extern false final finally float fn for fun func function if implements \
                   import include int interface let long namespace new null nullptr override package private protected \
                   public return sizeof static struct switch template this throw true try typedef unsigned using val \
                   var virtual void while",
        ..C
    },
    Language {
        names: "sh bash zsh shell console fish makefile make dockerfile",
        keywords: "case do done elif else esac exit export fi for function if in local return then until while \
                   ARG CMD COPY ENTRYPOINT ENV FROM RUN WORKDIR",
        ..SCRIPT
    },
    Language {
        names: "ruby rb elixir ex exs perl pl",
        keywords: "begin case class def defmodule defp do else elsif end ensure false fn if module my nil require rescue \
                   return self sub true unless use when while yield",
        ..SCRIPT
    },
    Language {
        names: "sql",
        keywords: "ALTER AND AS BY CREATE DELETE DROP FROM GROUP HAVING IN INDEX INSERT INTO JOIN LEFT LIMIT NOT NULL ON \
                   OR ORDER SELECT SET TABLE UPDATE VALUES WHERE WITH and as by create delete from group insert into \
                   join limit not null on or order select set table update values where with",
        comment: Some("--"),
        quotes: "\"'",
        ..C
    },
    Language {
        names: "lua haskell hs",
        keywords: "and case data do else elseif end false for function if import in let local module nil not of or return \
                   then true where while",
        comment: Some("--"),
        blocks: &[],
        ..C
    },
    Language { names: "json jsonc jsonl", keywords: "false null true", ..C },
    Language { names: "toml yaml yml ini conf tf hcl nix", keywords: "false null true", ..SCRIPT },
    Language { names: "css scss less", comment: None, quotes: "\"'", ..C },
    Language { names: "html xml svg", comment: None, blocks: &[("<!--", "-->")], ..C },
];
