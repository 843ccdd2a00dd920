//! The `skill` tool.

use serde::Deserialize;

use super::{Call, Output, bounded};
use crate::{permissions, skills};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    name: String,
    file: Option<String>,
}

pub async fn run(call: &Call<'_>, Arguments { name, file }: Arguments) -> Result<Output, String> {
    let Some(file) = file.filter(|file| !file.is_empty()) else {
        // Instructions with their middle cut out would mislead.
        return call
            .look(move |session, _| session.family.skills.load(&*session.outside.files, &name))
            .await
            .map(Output::text);
    };
    let path = call.look(move |session, _| session.family.skills.locate(&*session.outside.files, &name, &file)).await?;
    permissions::clear_read(call, &path).await?;
    let text = call.look(move |session, _| skills::read(&*session.outside.files, &path)).await?;
    Ok(Output::text(bounded(call.session, &text)))
}
