//! The last line of the screen.

use ports::{Mode, SandboxLevel, Status, SummaryState};
use present::{amount, count, dollars, safe_line};
use ratatui::text::Span;

use crate::text::theme;

const SEPARATOR: &str = " · ";
const HINT: &str = "? keys";

/// When it is too long, whole fields go, the least important first.
pub fn status_line(status: &Status, width: usize) -> Vec<Span<'static>> {
    let dim = |text: String| Span::styled(safe_line(&text), theme::DIM);
    let model = status.model.as_ref().map(|model| match status.effort {
        Some(effort) => format!("{model} {effort}"),
        None => model.to_string(),
    });
    let mode = match (status.mode, status.sandbox) {
        (Mode::Full, _) => Span::styled("full access", theme::ALARM),
        (mode, Some(SandboxLevel::None)) => Span::styled(format!("{mode}, no sandbox"), theme::WARNING),
        (mode, Some(SandboxLevel::Landlock)) => dim(format!("{mode}, weaker sandbox")),
        (Mode::Workspace, _) => dim(Mode::Workspace.to_string()),
        (mode, _) => Span::styled(mode.as_str(), theme::ACCENT),
    };
    let context = match status.context_window {
        _ if status.context_tokens == 0 => None,
        Some(window) => Some(format!("context {}%", status.context_tokens * 100 / window.max(1))),
        None => Some(format!("context {}", amount(status.context_tokens))),
    };
    let model = model.map(dim).or(status.root.is_absolute().then(|| Span::styled("no model: /login", theme::WARNING)));
    let comments = Some(status.waiting_comments).filter(|waiting| *waiting > 0);
    let comments =
        comments.map(|waiting| Span::styled(format!("{} to send", count(waiting, "comment")), theme::ACCENT));
    let paused = (status.summaries == SummaryState::Paused).then(|| Span::styled("summaries paused", theme::WARNING));
    let ranked = [
        (2, model),
        (3, Some(mode)),
        (0, status.branch.clone().map(dim)),
        (1, context.map(dim)),
        (1, status.usage.cost_usd.map(dollars).map(dim)),
        (1, (status.jobs > 0).then(|| Span::styled(count(status.jobs, "job"), theme::ACCENT))),
        (1, comments),
        (1, paused),
    ];
    let mut fields: Vec<_> = ranked.into_iter().filter_map(|(rank, span)| Some((rank, span?))).collect();
    let needed =
        |fields: &[(u8, Span<'_>)]| fields.iter().map(|(_, span)| span.width() + 3).sum::<usize>().saturating_sub(3);
    while let Some(least) = fields.iter().map(|(rank, _)| *rank).min().filter(|_| needed(&fields) > width) {
        fields.retain(|(rank, _)| *rank != least);
    }
    let spare = width - needed(&fields);
    let separated = fields.into_iter().flat_map(|(_, span)| [dim(SEPARATOR.to_owned()), span]).skip(1);
    separated.chain((spare > HINT.len() + 1).then(|| dim(format!("{HINT:>spare$}")))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn whole_fields_go_and_the_mode_goes_last() {
        let (model, branch) = ("local/coder".parse().ok(), Some("main".to_owned()));
        let status = Status { model, branch, context_tokens: 31, context_window: Some(100), ..Status::default() };
        let line = |width| status_line(&status, width).iter().map(|span| &*span.content).collect::<String>();
        assert_eq!(
            [53, 44, 43, 30, 12, 3].map(line),
            [
                "local/coder · workspace · main · context 31%   ? keys",
                "local/coder · workspace · main · context 31%",
                "local/coder · workspace · context 31%",
                "local/coder · workspace",
                "workspace",
                ""
            ]
        );
    }
}
