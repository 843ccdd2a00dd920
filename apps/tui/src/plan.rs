//! The model's checklist, which stands above the draft until all of it is done.

use ports::{PlanStep, StepState};
use present::step_mark;
use ratatui::text::Span;

use crate::text::{Rows, theme};

/// Of a longer plan, the steps around the first that is open.
pub fn write(steps: &[PlanStep], limit: usize, rows: &mut Rows) {
    let Some(first_open) = steps.iter().position(|step| step.state != StepState::Completed) else { return };
    let start = first_open.saturating_sub(usize::from(limit > 2)).min(steps.len().saturating_sub(limit));
    let done = steps.iter().filter(|step| step.state == StepState::Completed).count();
    for (index, step) in steps[start..].iter().take(limit).enumerate() {
        let style = match step.state {
            StepState::Pending => theme::PLAIN,
            StepState::InProgress => theme::ACCENT,
            StepState::Completed => theme::DIM,
        };
        let progress = if index == 0 { format!("{done} of {} done", steps.len()) } else { String::new() };
        rows.single(
            &[Span::raw("  "), Span::styled(step_mark(step.state), style)],
            Span::styled(&step.text, style),
            &progress,
        );
    }
}
