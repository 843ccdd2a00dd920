//! A scratch project with a failing test, and a replay that fixes it with the real tools.

use std::sync::Arc;
use std::time::Duration;

use ports::{Engine, EngineError, Flags, Launch};
use providers::Replay;
use tempfile::TempDir;

const FILES: &[(&str, &str)] = &[
    ("cart/cart.sh", include_str!("demo/cart.sh")),
    ("cart/test.sh", include_str!("demo/test.sh")),
    (
        "home/settings.json",
        r#"{"titles": {"enabled": false}, "providers": {"replay": {"base_url": "http://replay.invalid"}}}"#,
    ),
];

/// The project and its sessions go when this is dropped.
pub struct Demo {
    pub engine: Arc<dyn Engine>,
    _folder: TempDir,
}

impl Demo {
    pub const PROMPT: &str = "The test fails. Find out why, and fix it.";
    pub const LABEL: &str =
        "This is a replay: no model is involved. The tools are real, and work in a scratch project.";

    /// `pace` is the pause before each word.
    pub fn new(pace: Duration) -> Result<Self, EngineError> {
        let folder = scratch().map_err(|error| EngineError::failed(format!("the scratch project: {error}")))?;
        // Where there is no sandbox, its one command would need approval.
        let allow = vec![". ./test.sh".to_owned()];
        let flags = Flags { model: "replay/no-model".parse().ok(), allow, ..Flags::default() };
        let environment = std::env::vars_os().filter(|(name, _)| !name.to_string_lossy().starts_with("MC_")).collect();
        let launch =
            Launch { folder: folder.path().join("cart"), home: folder.path().join("home"), environment, flags };
        let launch = Launch { flags: Flags { root: Some(launch.folder.clone()), ..launch.flags }, ..launch };
        let steps = serde_json::from_str(include_str!("demo/script.json")).expect("the script is valid");
        Ok(Self { engine: crate::engine::with_providers(Arc::new(Replay::new(steps, pace)), launch), _folder: folder })
    }
}

fn scratch() -> std::io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("magi-demo-").tempdir()?;
    for (name, text) in FILES {
        let path = folder.path().join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(&path))?;
        fs_err::write(path, text)?;
    }
    Ok(folder)
}
