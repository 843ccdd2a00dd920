//! `.crates2.json`, in the folder above the executable's.

use std::collections::BTreeMap;
use std::path::Path;

use ports::{Installed, Source};
use serde::Deserialize;
use url::Url;

const MAX_BYTES: u64 = 16 << 20;

#[derive(Deserialize)]
struct Record {
    installs: BTreeMap<String, Install>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Install {
    bins: Vec<String>,
    version_req: Option<String>,
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    profile: Option<String>,
    target: Option<String>,
}

pub fn of(executable: &Path) -> Option<Installed> {
    let (name, root) =
        (executable.file_name()?, executable.parent().filter(|folder| folder.ends_with("bin"))?.parent()?);
    let bytes = support::read_bounded(std::fs::File::open(root.join(".crates2.json")).ok()?, MAX_BYTES).ok()?;
    let record: Record = serde_json::from_slice(&bytes).ok()?;
    let (id, install) =
        record.installs.into_iter().find(|(_, install)| install.bins.iter().any(|bin| name == bin.as_str()))?;
    let (package, version, source) = parse_id(&id)?;
    let flags = [
        (!install.features.is_empty()).then(|| format!("--features={}", install.features.join(","))),
        install.all_features.then(|| "--all-features".to_owned()),
        install.no_default_features.then(|| "--no-default-features".to_owned()),
        install.profile.filter(|profile| profile != "release").map(|profile| format!("--profile={profile}")),
        install.target.map(|target| format!("--target={target}")),
    ];
    let build_flags = flags.into_iter().flatten().collect();
    Some(Installed { package, version, source, root: root.to_owned(), requirement: install.version_req, build_flags })
}

/// From `NAME VERSION (KIND+ADDRESS)`.
pub fn parse_id(id: &str) -> Option<(String, String, Source)> {
    let (package, rest) = id.split_once(' ')?;
    let (version, source) = rest.strip_suffix(')')?.split_once(" (")?;
    let (kind, address) = source.split_once('+')?;
    let mut url = Url::parse(address).ok()?;
    let source = match kind {
        "registry" if address == "https://github.com/rust-lang/crates.io-index" => Source::CratesIo,
        "sparse" => Source::Sparse(address.to_owned()),
        "path" => Source::Path(url.to_file_path().ok()?),
        "git" => {
            let value = |keys: &[&str]| {
                url.query_pairs().find(|(key, _)| keys.contains(&&**key)).map(|(_, value)| value.into_owned())
            };
            let (branch, pin, commit) = (value(&["branch"]), value(&["tag", "rev"]), url.fragment()?.to_owned());
            url.set_query(None);
            url.set_fragment(None);
            Source::Git { url: url.into(), branch, pin, commit }
        }
        _ => Source::Other,
    };
    Some((package.to_owned(), version.to_owned(), source))
}
