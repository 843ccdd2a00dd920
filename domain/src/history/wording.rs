//! How an entry that is no message is put to the model.

use ports::{Attachment, Change, ShellRun};

use crate::tools::describe_exit;

pub fn attachment_text(attachment: &Attachment) -> String {
    match attachment {
        Attachment::File { name, text, .. } => {
            format!("<file path=\"{name}\">\n{text}\n</file>")
        }
        Attachment::Image { name, .. } => {
            format!("<image path=\"{name}\"/>")
        }
        Attachment::Comments { text, .. } => {
            format!("The user's review comments. A stale one's code has since changed.\n{text}")
        }
        Attachment::Hook { text } => format!("<note>A hook of the user's adds this.</note>\n{text}"),
        Attachment::Until { command } => format!(
            "<note>Work until this command passes. It is run whenever you stop. Never weaken it.</note>\n$ {command}"
        ),
        Attachment::Schema { schema } => {
            format!("<note>Your last message must be JSON alone, and fit this JSON Schema.</note>\n{schema}")
        }
        Attachment::Skill { name, text } => format!("<instructions skill=\"{name}\">\n{text}\n</instructions>"),
    }
}

pub fn rewind_text(files: &[Change]) -> String {
    let names: Vec<_> = files
        .iter()
        .filter(|change| !change.is_of_folder())
        .take(50)
        .map(|change| change.path.display().to_string())
        .collect();
    format!("<note>The user put back the files of your last turns, as they were before: {}.</note>", names.join(", "))
}

pub fn shell_text(run: &ShellRun) -> String {
    format!(
        "<note>The user ran a command.</note>\n$ {}\n{}\n{}",
        run.command,
        run.output.trim_end(),
        describe_exit(run.exit)
    )
}
