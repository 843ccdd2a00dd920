use std::path::Path;

use ports::{EngineError, SessionChoice, SessionHeader, SessionId, Sessions};

use crate::project::Project;

pub fn check_root(header: &SessionHeader, project: &Project) -> Result<(), EngineError> {
    let elsewhere =
        || EngineError::usage(format!("session {} belongs to {}; use it there", header.id, header.root.display()));
    if header.root == project.root { Ok(()) } else { Err(elsewhere()) }
}

/// The stored session that the user means, or `None` for a new one.
pub fn find(sessions: &dyn Sessions, root: &Path, choice: &SessionChoice) -> Result<Option<SessionId>, EngineError> {
    match choice {
        SessionChoice::New => Ok(None),
        SessionChoice::Latest => match sessions.recent(root, 1)?.pop() {
            Some(latest) => Ok(Some(latest.header.id)),
            None => Err(EngineError::usage(format!("there is no session yet in {}", root.display()))),
        },
        SessionChoice::Id(written) => {
            let wanted = written.trim().to_lowercase();
            let fits = |id: &SessionId| !wanted.is_empty() && (id.0.starts_with(&wanted) || id.0.ends_with(&wanted));
            let mut ids: Vec<_> = sessions.ids()?.into_iter().filter(|id| fits(id) || id.0 == *written).collect();
            if ids.iter().any(|id| id.0 == *written) {
                ids.retain(|id| id.0 == *written);
            }
            match ids.len() {
                0 => Err(EngineError::usage(format!("there is no session `{written}`; see `magi sessions list`"))),
                1 => Ok(ids.pop()),
                many => Err(EngineError::usage(format!("`{written}` fits {many} sessions; give more of the id"))),
            }
        }
    }
}
