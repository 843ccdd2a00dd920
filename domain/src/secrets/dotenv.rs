//! Commands may read a project's `.env` files, as its own programs must. What they print of them is masked.

use std::collections::BTreeSet;

use ports::{FileError, Files};

use super::in_variable;
use crate::hub::Hub;
use crate::permissions::is_dotenv;
use crate::project::Project;
use crate::text::read_text;

const MAX_BYTES: u64 = 1 << 20;

/// Blocks.
pub fn in_dotenv_files(files: &dyn Files, project: &Project, hub: &Hub) -> Vec<String> {
    let mut found = Vec::new();
    for folder in BTreeSet::from([&project.root, &project.origin, &project.folder]) {
        let names = files.list(folder).unwrap_or_default().into_iter().map(|entry| entry.name);
        for path in names.filter(|name| is_dotenv(name.as_ref())).map(|name| folder.join(name)) {
            let decoded = files.resolve(&path).and_then(|path| read_text(files, &path, MAX_BYTES));
            if let Err(error @ FileError::TooLarge { .. }) = &decoded {
                hub.warn(format!("the secrets in {} are not masked: {error}", project.show(&path)));
            }
            let variables = decoded.iter().flat_map(|decoded| variables(&decoded.text));
            found.extend(variables.flat_map(|(name, value)| in_variable(name, value)).map(str::to_owned));
        }
    }
    found
}

/// Each value as it is written, without its quotes. Loaders disagree on the rest, so no line is an error. One that is
/// commented out counts too: it is often the key for production.
fn variables(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let starts =
        text.split_inclusive('\n').scan(0, |end, line| Some((std::mem::replace(end, *end + line.len()), line)));
    starts.filter_map(|(start, line)| {
        let (name, value) = line.split_once('=')?;
        let value = value.trim_start_matches([' ', '\t']);
        let unquoted = || value.split(" #").next().unwrap_or_default().trim();
        Some((
            name.split(['#', ' ', '\t']).rfind(|word| !word.is_empty())?,
            quoted(&text[start + line.len() - value.len()..]).unwrap_or_else(unquoted),
        ))
    })
}

/// What stands between the quote that `text` starts with and its partner, which may be on a later line.
fn quoted(text: &str) -> Option<&str> {
    let (quote, rest) = text.split_at_checked(1).filter(|(quote, _)| ["\"", "'", "`"].contains(quote))?;
    let (end, _) = rest.match_indices(quote).find(|(at, _)| !rest[..*at].ends_with('\\'))?;
    Some(&rest[..end])
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn a_value_is_found_however_it_is_written(
            lead in "(|export |# )",
            (quote, value) in prop_oneof![("", "[a-z0-9é=#]{1,9}"), ("\"", r#"([a-z é\n'#]|\\"){0,9}"#), ("'", "[a-z é\n\"]{0,9}")],
            remark in "(| # why)",
            noise in "[a-z=\"' é\n]{0,20}",
        ) {
            let text = format!("{noise}\n{lead}KEY = {quote}{value}{quote}{remark}\n{noise}");
            prop_assert!(variables(&text).any(|found| found == ("KEY", &value)));
        }
    }
}
