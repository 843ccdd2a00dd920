use std::io;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ports::Prompt;
use serde_json::Value;
use tempfile::NamedTempFile;

/// A prompt from the protocol's content blocks, with the files that hold its images until it has been sent.
pub fn read(blocks: &Value) -> io::Result<(Prompt, Vec<NamedTempFile>)> {
    let (mut prompt, mut images) = (Prompt::default(), Vec::new());
    for block in blocks.as_array().into_iter().flatten() {
        let text = |pointer| block.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        match text("/type") {
            "text" => prompt.text.push_str(text("/text")),
            "resource" if text("/resource/blob").is_empty() => prompt.text.push_str(&format!(
                "\n<file path=\"{}\">\n{}\n</file>\n",
                text("/resource/uri"),
                text("/resource/text")
            )),
            "resource_link" => {
                let path = text("/uri").strip_prefix("file://").and_then(|path| path.split('#').next());
                let path = path.map(|path| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned());
                prompt.text.push_str(&format!(" {} ", path.as_deref().unwrap_or(text("/uri"))));
                prompt.mentions.extend(path);
            }
            // The engine says so if it is no image.
            "image" | "resource" => {
                let file = images.push_mut(NamedTempFile::with_prefix("image-")?);
                fs_err::write(
                    file.path(),
                    BASE64_STANDARD
                        .decode([text("/data"), text("/resource/blob")].concat())
                        .map_err(io::Error::other)?,
                )?;
                prompt.attachments.push(file.path().to_owned());
            }
            other => return Err(io::Error::other(format!("a prompt cannot hold {other} content"))),
        }
    }
    Ok((prompt, images))
}
