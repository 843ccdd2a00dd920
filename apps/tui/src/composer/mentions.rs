//! `@path` in a draft. The engine decides which of them name files.

const IMAGE_ENDINGS: &[&str] = &[".png", ".jpg", ".jpeg", ".gif", ".webp"];

/// Whether an `@` after `before` starts a mention. In an e-mail address it does not, but Chinese has no spaces.
pub fn may_start(before: &str) -> bool {
    !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "._-/".contains(c))
}

pub fn mention(path: &str) -> String {
    if path.contains(char::is_whitespace) { format!("@\"{path}\"") } else { format!("@{path}") }
}

pub fn mentions(text: &str) -> Vec<String> {
    let starts = text.match_indices('@').filter(|(at, _)| may_start(&text[..*at]));
    let names = starts.filter_map(|(at, _)| {
        let rest = &text[at + 1..text.floor_char_boundary(at + 4096)];
        rest.strip_prefix('"').map_or(rest.split(char::is_whitespace).next(), |quoted| quoted.split('"').next())
    });
    names.filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

/// The path, if a paste is what a terminal sends when an image is dropped on it.
pub fn dropped_image(paste: &str) -> Option<String> {
    let written = paste.trim().trim_matches(['\'', '"']);
    let path = match written.strip_prefix("file://") {
        Some(address) => percent_encoding::percent_decode_str(address).decode_utf8().ok()?.into_owned(),
        None => written.replace("\\ ", " ").replace("\\(", "(").replace("\\)", ")"),
    };
    let is_path =
        !path.contains(['\n', '\r']) && !path.contains("://") && (path.starts_with(['/', '~']) || !path.contains(' '));
    (is_path && IMAGE_ENDINGS.iter().any(|ending| path.to_lowercase().ends_with(ending))).then_some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mentions_are_found_after_any_text_but_an_address() {
        assert_eq!(mentions("看@a.rs and me@b.c (@\"c d.txt\") @"), ["a.rs", "c d.txt"]);
    }

    proptest::proptest! {
        #[test]
        fn a_completed_path_is_found_again(path in "[a-z/. 这]{1,12}", before in "([a-z]+ |看)?") {
            assert_eq!(mentions(&format!("{before}{} and more", mention(&path))), [path]);
        }
    }

    #[test]
    fn a_dropped_image_is_known_in_each_spelling() {
        for paste in ["/a/b\\ c.PNG ", "'/a/b c.PNG'", "file:///a/b%20c.PNG\n"] {
            assert_eq!(dropped_image(paste).as_deref(), Some("/a/b c.PNG"));
        }
        assert_eq!(dropped_image("see the logo.png").or(dropped_image("http://a/b.png")), None);
    }
}
