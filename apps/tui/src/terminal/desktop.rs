//! The clipboard, notifications, the user's editor and job control.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine as _};
use ports::Image;
use present::safe_line;
use rustix::process::{Signal, getpgrp, getpid, kill_process, kill_process_group};
use tokio::io::AsyncReadExt;
use tokio::process::Command;

use super::Terminal;
use crate::app::App;
use crate::outbox::Desktop;

/// Each prints the clipboard's image as a PNG.
const IMAGE_READERS: &[&[&str]] = &[
    &["wl-paste", "--type", "image/png"],
    &["xclip", "-selection", "clipboard", "-t", "image/png", "-o"],
    &["pngpaste", "-"],
];
const CLIPBOARD_TIME: Duration = Duration::from_secs(2);

impl Terminal {
    pub async fn carry_out(&mut self, job: Desktop, app: &mut App) -> io::Result<()> {
        match job {
            Desktop::Copy(text) => self.write(&format!("\x1b]52;c;{}\x07", BASE64_STANDARD.encode(text)))?,
            // The bell is for terminals that know no notifications.
            Desktop::Notify(text) => self.write(&format!("\x1b]9;{}\x07\x07", safe_line(&text)))?,
            Desktop::Edit(text, then) => {
                self.leave();
                let edited = edit(&text).await;
                self.enter()?;
                then(app, edited.map_err(|error| format!("{error}; the draft is unchanged")));
            }
            Desktop::Open(path, line, then) => {
                self.leave();
                let opened = run_editor(&path, Some(line)).await;
                self.enter()?;
                then(app, opened.map_err(|error| error.to_string()));
            }
            Desktop::Save(path, text, then) => {
                let in_home = path.strip_prefix("~").ok().zip(std::env::home_dir()).map(|(rest, home)| home.join(rest));
                let saved = fs_err::File::create_new(in_home.unwrap_or(path))
                    .and_then(|mut file| file.write_all(text.as_bytes()));
                then(app, saved.map_err(|error| error.to_string()));
            }
            Desktop::PasteImage(then) => then(app, self.save_image().await.map_err(|error| error.to_string())),
            Desktop::Suspend => {
                self.leave();
                // The shell waits for the group's leader to stop. If that is us, our children are spared: one that is
                // stopped half started holds its thread, and the shell would then wait for ever.
                let stop = if getpgrp() == getpid() { kill_process } else { kill_process_group };
                stop(getpgrp(), Signal::TSTP)?;
                self.enter()?;
            }
            Desktop::Redraw => self.forget(),
        }
        Ok(())
    }

    async fn save_image(&mut self) -> io::Result<String> {
        for reader in IMAGE_READERS {
            let Ok(Ok(image)) = tokio::time::timeout(CLIPBOARD_TIME, output_of(reader)).await else { continue };
            if image.len() as u64 > Image::MAX_FILE_BYTES {
                return Err(io::Error::other("the clipboard's image is over the limit of 64 MiB"));
            } else if image.starts_with(b"\x89PNG") {
                let folder = self.scratch.take().map_or_else(|| tempfile::TempDir::with_prefix("magi-"), Ok)?;
                let folder = self.scratch.insert(folder).path();
                let path = folder.join(format!("image{}.png", fs_err::read_dir(folder)?.count() + 1));
                fs_err::write(&path, image)?;
                return Ok(path.display().to_string());
            }
        }
        Err(io::Error::other("no image in the clipboard (it takes wl-paste, xclip or pngpaste)"))
    }
}

async fn output_of(words: &[&str]) -> io::Result<Vec<u8>> {
    let mut command = Command::new(words[0]);
    command.args(&words[1..]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let (mut child, mut output) = (command.kill_on_drop(true).spawn()?, Vec::new());
    child
        .stdout
        .take()
        .expect("it is piped")
        .take(Image::MAX_FILE_BYTES + 1)
        .read_to_end(&mut output)
        .await
        .map(|_| output)
}

async fn edit(text: &str) -> io::Result<String> {
    let file = tempfile::Builder::new().prefix("magi-").suffix(".md").tempfile()?;
    fs_err::write(file.path(), text)?;
    run_editor(file.path(), None).await?;
    let edited = fs_err::read(file.path())?;
    Ok(encoding_rs::UTF_8.decode(&edited).0.replace("\r\n", "\n"))
}

async fn run_editor(path: &Path, line: Option<usize>) -> io::Result<()> {
    let chosen =
        ["VISUAL", "EDITOR"].iter().filter_map(|name| std::env::var(name).ok()).find(|value| !value.is_empty());
    let editor = chosen.unwrap_or_else(|| "vi".to_owned());
    let name = editor.split(' ').next().and_then(|program| program.rsplit('/').next()).unwrap_or_default();
    let with_line = |line| OsString::from_iter([path.as_os_str(), format!(":{line}").as_ref()]);
    let arguments = match (line, name) {
        (None, _) => vec![path.into()],
        (Some(line), "code" | "codium" | "cursor") => vec!["--goto".into(), with_line(line)],
        (Some(line), "zed" | "subl" | "hx") => vec![with_line(line)],
        (Some(line), _) => vec![format!("+{line}").into(), path.into()],
    };
    // The variable may hold arguments, as in `code --wait`. The path never passes through the shell's parser.
    let status = Command::new("sh").args(["-c", &format!("{editor} \"$@\""), "sh"]).args(arguments).status().await?;
    if status.success() {
        Ok(())
    } else {
        Err(io::Error::other(format!("the editor failed ({status}); check $VISUAL and $EDITOR")))
    }
}
