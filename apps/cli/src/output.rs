//! All printing goes through here, so that no text can send control codes to a terminal.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};

use present::{safe, safe_json, safe_line};

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// A result, on stdout.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", safe(&text.to_string()))
}

/// The same, with its CRLF endings, without which it would not apply.
pub fn print_patch(patch: &str) -> io::Result<()> {
    io::stdout().lock().write_all(patch.split("\r\n").map(safe).collect::<Vec<_>>().join("\r\n").as_bytes())
}

pub fn print_json(value: &impl serde::Serialize) -> io::Result<()> {
    writeln!(io::stdout().lock(), "{}", safe_json(value)?)
}

/// Progress, on stderr. Nobody may be listening, and that stops nothing.
pub fn note(text: impl Display) {
    let _ = io::stderr().write_all(format!("{}\n", safe(&text.to_string())).as_bytes());
}

/// Rows with their columns lined up.
pub fn print_table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> io::Result<()> {
    let rows: Vec<_> = rows.into_iter().map(|row| row.map(|cell| safe_line(&cell))).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0));
    let mut out = io::BufWriter::new(io::stdout().lock());
    for row in &rows {
        let line: String = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        writeln!(out, "{}", line.trim_end())?;
    }
    out.flush()
}
