//! The `read` tool, and files that the user attaches.

mod image;
mod lines;

use std::io::Read;
use std::path::Path;

use ports::{Attachment, Cancel, FileError, FileKind, FileView, Image};
use serde::Deserialize;

use super::{Call, Intent, Output};
use crate::session::Session;
use crate::text::nearest;
pub use image::prepare as prepare_image;
pub use lines::fingerprint;

const MAX_FOLDER_ENTRIES: usize = 500;
const SNIFF_BYTES: u64 = 8 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    pub path: String,
    offset: Option<usize>,
    limit: Option<usize>,
}

pub async fn run(call: &Call<'_>, arguments: Arguments) -> Result<Output, String> {
    let path = call.resolve(&arguments.path, Intent::Read).await?;
    let window = lines::Window::new(arguments.offset, arguments.limit);
    let seen = call.session.journal.context(|context| context.known.files.get(&path).cloned());
    call.look(move |session, cancel| read(session, &path, window, seen.as_ref(), cancel)).await
}

/// Reads a file for the user's prompt, as the tool would.
pub fn attach(session: &Session, written: &Path) -> Result<Attachment, String> {
    let path = session.outside.files.resolve(&session.project.locate(written));
    let path = path.map_err(|error| format!("{}: {error}", written.display()))?;
    let (output, name) =
        (read(session, &path, lines::Window::new(None, None), None, &Cancel::default())?, session.project.show(&path));
    let is_text = output.image.is_none() && session.outside.files.kind(&path) != Ok(FileKind::Folder);
    if is_text && !output.view.as_ref().is_some_and(|view| view.whole) {
        session.hub.inform(format!("{name} is long, so only a part of it is attached. The model can read the rest."));
    }
    Ok(match output.image {
        Some(image) => Attachment::Image { name, image },
        None => Attachment::File {
            name,
            text: session.config().secrets.mask(output.content).into_owned(),
            view: output.view,
        },
    })
}

fn read(
    session: &Session,
    path: &Path,
    window: lines::Window,
    seen: Option<&FileView>,
    cancel: &Cancel,
) -> Result<Output, String> {
    let (files, name) = (&session.outside.files, session.project.show(path));
    let mut file = match files.open(path) {
        Err(FileError::Folder) => return list(session, path),
        opened => opened.map_err(|error| explain(session, path, &error))?,
    };
    let mut start = Vec::new();
    file.by_ref().take(SNIFF_BYTES).read_to_end(&mut start).map_err(|error| format!("{name}: {error}"))?;
    if image::is_image(path, &start) {
        let bytes =
            files.read(path, Image::MAX_FILE_BYTES).map_err(|error| format!("{name}: {error}; make a smaller copy"))?;
        let (image, size) = image::prepare(&bytes).map_err(|problem| format!("{name} {problem}."))?;
        return Ok(Output { image: Some(image), ..Output::text(format!("Image {name}, {size}.")) });
    }
    if start.contains(&0) && encoding_rs::Encoding::for_bom(&start).is_none() {
        return Err(format!("{name} is a binary file. Inspect it with a command, such as `file` or `xxd`."));
    }
    lines::read(start.as_slice().chain(file), path, window, seen, cancel).map_err(|error| format!("{name}: {error}"))
}

fn list(session: &Session, folder: &Path) -> Result<Output, String> {
    let entries = session.outside.files.list(folder).map_err(|error| explain(session, folder, &error))?;
    let name = |entry: &ports::DirEntry| {
        format!("{}{}", entry.name.to_string_lossy(), if entry.kind == FileKind::Folder { "/" } else { "" })
    };
    let mut names: Vec<_> = entries.iter().map(name).collect();
    names.sort();
    if names.len() > MAX_FOLDER_ENTRIES {
        names.truncate(MAX_FOLDER_ENTRIES);
        names.push(format!("[{} more entries; use find]", entries.len() - MAX_FOLDER_ENTRIES));
    }
    Ok(Output::text(if names.is_empty() { "The folder is empty.".to_owned() } else { names.join("\n") }))
}

/// Words a file error, and suggests a neighbour for a file that is not there.
pub fn explain(session: &Session, path: &Path, error: &FileError) -> String {
    let suggestion = || {
        let (folder, wanted) = (path.parent()?, path.file_name()?.to_str()?);
        let entries = session.outside.files.list(folder).ok()?;
        let name = nearest(wanted, entries.iter().filter_map(|entry| entry.name.to_str()))?;
        let is_close = strsim::jaro_winkler(&wanted.to_lowercase(), &name.to_lowercase()) > 0.85;
        is_close.then(|| format!(" Did you mean {}?", session.project.show(&folder.join(name))))
    };
    let suggestion = (*error == FileError::NotFound).then(suggestion).flatten().unwrap_or_default();
    format!("{}: {error}.{suggestion}", session.project.show(path))
}
