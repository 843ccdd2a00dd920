//! The `plan` tool: a checklist for a long task.

use ports::{Detail, PlanStep, StepState};
use serde::Deserialize;

use super::Output;
use crate::text::one_line;

const MAX_STEPS: usize = 40;
const MAX_STEP_CHARS: usize = 200;
const MARKS: [(&str, StepState); 4] = [
    ("[x]", StepState::Completed),
    ("[X]", StepState::Completed),
    ("[>]", StepState::InProgress),
    ("[ ]", StepState::Pending),
];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    steps: String,
}

pub fn run(arguments: &Arguments) -> Result<Output, String> {
    let steps: Vec<_> = arguments.steps.lines().filter_map(step).collect();
    if steps.len() > MAX_STEPS {
        return Err(format!("A plan has at most {MAX_STEPS} steps."));
    }
    let done = steps.iter().filter(|step| step.state == StepState::Completed).count();
    let text = format!("{done} of {} steps are done.", steps.len());
    Ok(Output { detail: Some(Detail::Plan { steps }), ..Output::text(text) })
}

fn step(line: &str) -> Option<PlanStep> {
    let bare = line.trim_start_matches(|c: char| c.is_ascii_digit() || "-*.) \t".contains(c));
    let marked = MARKS.iter().find_map(|(mark, state)| Some((bare.strip_prefix(mark)?, *state)));
    let (text, state) = marked.unwrap_or((line.trim_start().trim_start_matches("- "), StepState::Pending));
    Some(PlanStep { text: one_line(text, MAX_STEP_CHARS), state }).filter(|step| !step.text.is_empty())
}

/// As the model writes it.
pub fn plan_text(steps: &[PlanStep]) -> String {
    let mark = |step: &PlanStep| MARKS.iter().find(|(_, state)| *state == step.state).map_or("", |(mark, _)| mark);
    steps.iter().map(|step| format!("{} {}\n", mark(step), step.text)).collect()
}
