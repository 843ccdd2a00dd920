//! `magi run` and `magi demo`: one turn with no screen.

mod input;
mod progress;

use std::path::PathBuf;
use std::time::Duration;

use futures::StreamExt;
use ports::{
    Command, Delivery, Engine, EngineError, Event, Flags, Numbered, Outcome, Prompt, SessionChoice, Subscription,
};
use present::TurnWatch;
use wiring::{Demo, StopSignals};

use crate::arguments::RunArguments;
use crate::failure::Failure;
use crate::output::{note, print, print_json};
use crate::questions::so_far;
pub use input::speaks_within;
use progress::Progress;

pub async fn run(mut arguments: RunArguments, root: Option<PathBuf>) -> Result<(), Failure> {
    arguments.prompt.splice(..0, arguments.session.swallowed_prompt());
    let mut printer = Printer::new(arguments.json);
    let running = async {
        let launch = wiring::launch(Flags { root, ..arguments.session.flags() })?;
        let attachments = arguments.attach.iter().map(|path| launch.folder.join(path)).collect();
        let (until, schema) = (arguments.until, arguments.schema.as_deref().map(input::schema).transpose()?);

        let prompt = Prompt {
            text: input::prompt(&arguments.prompt, until.is_some())?,
            attachments,
            mentions: Vec::new(),
            until,
            schema,
        };
        if arguments.detach {
            return detach(&*wiring::daemon::engine(launch).await?, arguments.session.choice(), prompt).await;
        }
        one_turn(&*wiring::local_engine(launch), arguments.session.choice(), prompt, &mut printer).await
    };
    let result = running.await;
    printer.finish(result)
}

async fn detach(engine: &dyn Engine, session: SessionChoice, prompt: Prompt) -> Result<(), Failure> {
    let mut events = engine.subscribe().await?.events;
    engine.send(Command::Open { session }).await?;
    engine.send(Command::Prompt { prompt, delivery: Delivery::FollowUp }).await?;
    for Numbered { event, .. } in so_far(&mut events) {
        if let Event::Notice { text, .. } = event {
            note(text);
        }
    }
    Ok(print(engine.subscribe().await?.snapshot.status.session)?)
}

pub async fn demo(json: bool) -> Result<(), Failure> {
    let (demo, mut printer) = (Demo::new(Duration::ZERO)?, Printer::new(json));
    note(format_args!("{}\n> {}", Demo::LABEL, Demo::PROMPT));
    let result = one_turn(&*demo.engine, SessionChoice::New, Demo::PROMPT.into(), &mut printer).await;
    printer.finish(result)
}

async fn one_turn(
    engine: &dyn Engine,
    session: SessionChoice,
    prompt: Prompt,
    printer: &mut Printer,
) -> Result<(), Failure> {
    let mut signals = StopSignals::listen()?;
    let Subscription { mut events, .. } = engine.subscribe().await?;
    let starting = async {
        engine.send(Command::Open { session }).await?;
        engine.send(Command::Prompt { prompt, delivery: Delivery::FollowUp }).await
    };
    let started = tokio::select! {
        started = starting => started,
        () = signals.next() => return Err(Failure::Interrupted),
    };
    if let Err(error) = started {
        so_far(&mut events).try_for_each(|event| printer.show(&event))?;
        return Err(error.into());
    }
    let following = async {
        let mut watch = TurnWatch::Awaited;
        loop {
            let numbered = tokio::select! {
                event = events.next() => event.ok_or_else(|| EngineError::failed("the engine has gone"))?,
                () = signals.next() => {
                    engine.send(Command::Interrupt).await?;
                    continue;
                }
            };
            printer.show(&numbered)?;
            if let Some(outcome) = watch.end_in(&numbered.event) {
                return Ok::<_, Failure>(outcome);
            }
        }
    };
    let outcome = following.await;
    engine.send(Command::Close).await?;
    // The last entry of the running summary comes after the turn's end, which must stay the last event.
    for late in so_far(&mut events) {
        if let Event::Notice { text, .. } = late.event {
            note(format_args!("warning: {text}"));
        }
    }
    conclude(outcome?)
}

pub fn conclude(outcome: Outcome) -> Result<(), Failure> {
    match outcome {
        Outcome::Done => Ok(()),
        Outcome::Interrupted => {
            note("The session is saved; `--continue` carries on.");
            Err(Failure::Interrupted)
        }
        Outcome::Failed { message } => Err(EngineError::failed(message).into()),
    }
}

enum Printer {
    Json { seq: u64 },
    Text(Progress),
}

impl Printer {
    fn new(json: bool) -> Self {
        if json { Self::Json { seq: 0 } } else { Self::Text(Progress::default()) }
    }

    fn show(&mut self, numbered: &Numbered) -> std::io::Result<()> {
        match self {
            Self::Json { seq } => {
                *seq = numbered.seq;
                if let Event::Notice { text, level: ports::Level::Warning } = &numbered.event {
                    note(format_args!("warning: {text}"));
                }
                print_json(numbered)
            }
            Self::Text(progress) => progress.show(&numbered.event),
        }
    }

    /// A script that reads events learns of every failure from the last one.
    fn finish(self, result: Result<(), Failure>) -> Result<(), Failure> {
        if let (Self::Json { seq }, Err(Failure::Error(error))) = (self, &result) {
            print_json(&Numbered { seq: seq + 1, event: Event::Error(error.clone()) })?;
        }
        result
    }
}
