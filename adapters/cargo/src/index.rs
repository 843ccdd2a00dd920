//! A registry's sparse index.

use ports::Release;
use serde::Deserialize;
use support::{Http, read_up_to, root_cause};

const MAX_BYTES: usize = 4 << 20;
/// A line of a later format may mean something else.
const KNOWN_FORMAT: u32 = 2;

#[derive(Deserialize)]
struct Line {
    vers: String,
    #[serde(default)]
    yanked: bool,
    rust_version: Option<String>,
    v: Option<u32>,
}

pub async fn releases(http: &Http, index: &str, package: &str) -> Result<Vec<Release>, String> {
    let url = format!(
        "{}/{}",
        index.trim_end_matches('/'),
        path(&package.to_ascii_lowercase()).ok_or("the package's name is odd")?
    );
    let sent = async { http.client_for(&url).await?.get(&url).send().await };
    let response = sent.await.map_err(|error| root_cause(&error.without_url()))?;
    if !response.status().is_success() {
        return Err(format!("the registry answers {}", response.status()));
    }
    let (body, true) = read_up_to(response, MAX_BYTES).await else {
        return Err("the registry's answer broke off, or is over 4 MiB".to_owned());
    };
    let lines = body.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Line>(line).ok());
    let known = lines.filter(|line| line.v.is_none_or(|format| format <= KNOWN_FORMAT));
    Ok(known
        .map(|line| Release { version: line.vers, is_yanked: line.yanked, rust_version: line.rust_version })
        .collect())
}

fn path(name: &str) -> Option<String> {
    Some(match name.len() {
        length @ ..3 => format!("{length}/{name}"),
        3 => format!("3/{}/{name}", name.get(..1)?),
        _ => format!("{}/{}/{name}", name.get(..2)?, name.get(2..4)?),
    })
}
