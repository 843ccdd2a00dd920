//! Decides whether this install can be updated, and to what. It follows cargo's record, and nothing else.

use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::join;
use ports::{Built, Destination, Installed, Order, Release, Source, Timestamp, UpdateState};
use semver::Version;
use serde_json::json;

use crate::Outside;
use crate::text::head;

const CRATES_IO: &str = "https://index.crates.io/";
const CHECK_TIME: Duration = Duration::from_secs(20);
const INSTALL_TIME: Duration = Duration::from_secs(3600);
const CHECK_EVERY: Duration = Duration::from_secs(24 * 3600);
const LAST_CHECK: &str = "update-check";
const UNRECORDED: &str =
    "cargo has no record of this executable. Replace it the way that you got it, as from a release archive";

enum Finding {
    Newer { name: String, order: Box<Order> },
    Otherwise(UpdateState),
}

pub async fn check(outside: &Arc<Outside>) -> UpdateState {
    match find(outside).await {
        Finding::Newer { name, .. } => UpdateState::Available { name },
        Finding::Otherwise(state) => state,
    }
}

/// The name of a newer version, if there is one and nobody has looked for a day.
pub async fn check_daily(outside: &Arc<Outside>) -> Option<String> {
    let now = outside.clock.now();
    let claiming = outside.blocking(move |outside| {
        let last = outside.profile.cached(LAST_CHECK).and_then(|time| time.as_i64()).map(Timestamp);
        let is_due = last.is_none_or(|last| now.since(last) >= CHECK_EVERY || last > now)
            && outside.installer.installed().is_some();
        is_due.then(|| outside.profile.cache(LAST_CHECK, &json!(now)))
    });
    claiming.await?;
    if let UpdateState::Available { name } = check(outside).await { Some(name) } else { None }
}

/// Gives how it ended. The old executable is replaced only by one that has been seen to run.
pub async fn install(outside: &Arc<Outside>, show: impl Fn(UpdateState)) -> UpdateState {
    let (name, order) = match find(outside).await {
        Finding::Newer { name, order } => (name, order),
        Finding::Otherwise(state) => return state,
    };
    show(UpdateState::Installing { line: format!("Building {name}") });
    let (progress, lines) = unbounded();
    let installing = async move {
        let like = order.like.clone();
        let _reserved = outside.blocking(move |outside| outside.installer.reserve(&like)).await?;
        verified(outside.installer.install(&order, Destination::Trial, progress.clone()).await?)?;
        verified(outside.installer.install(&order, Destination::Real, progress).await?)
    };
    let showing = lines.map(|line| show(UpdateState::Installing { line })).collect::<()>();
    match outside.within(INSTALL_TIME, join(installing, showing)).await {
        Some((Ok(version), ())) => UpdateState::Installed { version },
        Some((Err(cause), ())) => UpdateState::Failed { cause },
        None => UpdateState::Failed { cause: "cargo took more than an hour".to_owned() },
    }
}

fn verified(Built { version, answer }: Built) -> Result<String, String> {
    match answer.map_err(|cause| format!("the new executable does not run: {cause}"))? {
        said if said.split_whitespace().any(|word| word == version) => Ok(version),
        said => Err(format!("the new executable should be {version}, but says `{}`", head(said.trim(), 100))),
    }
}

async fn find(outside: &Arc<Outside>) -> Finding {
    let Some(installed) = outside.blocking(|outside| outside.installer.installed()).await else {
        return Finding::Otherwise(UpdateState::ByHand { advice: UNRECORDED.to_owned() });
    };
    // Another process has updated it since this one started.
    if outside.installer.is_replaced() {
        return Finding::Otherwise(UpdateState::Installed { version: installed.version });
    }
    if let Some(advice) = advice_by_hand(&installed) {
        return Finding::Otherwise(UpdateState::ByHand { advice });
    }
    let failed = |cause| {
        Finding::Otherwise(UpdateState::Failed { cause: format!("the check for a newer version failed: {cause}") })
    };
    match outside.within(CHECK_TIME, newer(outside, &installed)).await {
        Some(Ok(Some((name, requirement)))) => {
            Finding::Newer { name, order: Box::new(Order { like: installed, requirement }) }
        }
        Some(Ok(None)) => Finding::Otherwise(UpdateState::Current),
        Some(Err(cause)) => failed(cause),
        None => failed("there was no answer in time".to_owned()),
    }
}

fn advice_by_hand(Installed { package, source, root, requirement, build_flags, .. }: &Installed) -> Option<String> {
    let (cause, place) = match source {
        Source::Path(path) => {
            ("from a folder. Update that folder", format!("--path {}", quoted(&path.to_string_lossy())))
        }
        Source::Git { url, pin: Some(_), .. } => {
            ("at a fixed tag or revision. To follow the main branch", format!("--git {} {package}", quoted(url)))
        }
        Source::Other => {
            ("from a registry with no sparse index. Name that registry", format!("--registry NAME {package}"))
        }
        _ if requirement.as_deref().is_none_or(is_our_requirement) => return None,
        Source::Sparse(index) => (
            "at a fixed version. To follow the newest",
            format!("--index {} {package}", quoted(&format!("sparse+{index}"))),
        ),
        Source::CratesIo | Source::Git { .. } => ("at a fixed version. To follow the newest", package.clone()),
    };
    let flags: String = build_flags.iter().map(|flag| format!(" {}", quoted(flag))).collect();
    Some(format!(
        "magi was installed {cause}, and run:\n  cargo install --locked --root {} {place}{flags}",
        quoted(&root.to_string_lossy())
    ))
}

fn quoted(word: &str) -> String {
    shlex::try_quote(word).unwrap_or_default().into_owned()
}

/// cargo records what we ask for too, so ours has a shape by which it is told from a pin of the user's.
fn our_requirement(old: &Version, new: &Version) -> String {
    format!(">{old}, <={new}")
}

fn is_our_requirement(requirement: &str) -> bool {
    requirement.starts_with('>') && requirement.contains(", <=")
}

/// Its name, and the requirement that selects it.
async fn newer(outside: &Outside, installed: &Installed) -> Result<Option<(String, Option<String>)>, String> {
    let index = match &installed.source {
        Source::Git { url, branch, commit, .. } => {
            let newest = outside.installer.commit(url, branch).await?;
            return Ok((newest != *commit).then(|| (format!("commit {}", head(&newest, 8)), None)));
        }
        Source::Sparse(index) => index,
        _ => CRATES_IO,
    };
    let (releases, rust) =
        join(outside.installer.releases(index, &installed.package), outside.installer.rust_version()).await;
    let old = Version::parse(&installed.version).map_err(|error| error.to_string())?;
    let usable = releases?.into_iter().filter_map(|release| usable(&release, rust.as_deref()));
    Ok(usable.max().filter(|new| *new > old).map(|new| (format!("version {new}"), Some(our_requirement(&old, &new)))))
}

fn usable(release: &Release, rust: Option<&str>) -> Option<Version> {
    // `1.95`, `1.95.0` and `1.95.0-nightly` are the same to cargo.
    let numbers = |version: &str| -> [u64; 3] {
        let mut parts = version.split(['.', '-']).map(|part| part.parse().unwrap_or(0));
        std::array::from_fn(|_| parts.next().unwrap_or(0))
    };
    let compiles =
        release.rust_version.as_deref().zip(rust).is_none_or(|(needed, rust)| numbers(needed) <= numbers(rust));
    Version::parse(&release.version).ok().filter(|version| compiles && !release.is_yanked && version.pre.is_empty())
}

#[cfg(test)]
mod tests;
