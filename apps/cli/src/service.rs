//! The daemon's clients: `magi daemon start|stop|status` and `magi attach` in a script.

use futures::StreamExt;
use ports::wire::Call;
use ports::{
    Command, Engine, EngineError, Entry, Event, Launch, LiveSession, Numbered, Outcome, Page, SessionChoice,
    Subscription,
};
use present::{TurnWatch, live_word};
use wiring::daemon;

use crate::failure::Failure;
use crate::output::{note, print, print_json, print_table};
use crate::questions::ask;

pub async fn start(launch: Launch) -> Result<(), Failure> {
    let welcome = daemon::remote(daemon::connect_or_start(&launch).await.map_err(daemon::failed)?).hello().await?;
    note(format_args!("The daemon is running, as process {}.", welcome.process));
    Ok(())
}

pub async fn stop(launch: Launch, force: bool) -> Result<(), Failure> {
    match daemon::find(&launch).await? {
        Some(engine) => {
            engine.call(Call::Stop { force }).await?;
            // It has let its socket go by the time that it hangs up.
            let _ = engine.hello().await;
            note("The daemon has stopped.");
        }
        None => note("No daemon is running."),
    }
    Ok(())
}

pub async fn status(launch: Launch, json: bool) -> Result<(), Failure> {
    let engine = daemon::find(&launch).await?.ok_or_else(|| EngineError::failed("no daemon is running"))?;
    let welcome = engine.hello().await?;
    if !json {
        print(format_args!("magi {} is running, as process {}.", welcome.version, welcome.process))?;
    }
    list(&engine, json).await
}

pub async fn list(engine: &dyn Engine, json: bool) -> Result<(), Failure> {
    let sessions = ask!(engine, Live);
    let row = |live: &LiveSession| {
        [
            live.session.to_string(),
            live_word(live.state).to_owned(),
            live.title.clone(),
            live.root.display().to_string(),
        ]
    };
    Ok(if json { print_json(&sessions) } else { print_table(sessions.iter().map(row)) }?)
}

/// Prints the running turn from its start to its end, or else the last one.
pub async fn follow(engine: &dyn Engine, id: String) -> Result<(), Failure> {
    engine.send(Command::Open { session: SessionChoice::Id(id) }).await?;
    let Subscription { snapshot, mut events } = engine.subscribe().await?;
    let is_running = snapshot.live.iter().any(|event| matches!(event, Event::TurnStarted { .. }));
    let entries = last_turn(engine, snapshot.history).await?;
    let earlier_outcome = entries.iter().find_map(Entry::outcome).cloned();
    // What comes from the log has no number, so the whole stream is numbered here.
    let mut seq = 0;
    let mut print = |event| {
        seq += 1;
        print_json(&Numbered { seq, event })
    };
    entries.into_iter().map(Event::Entry).chain(snapshot.live).try_for_each(&mut print)?;
    let outcome = match (is_running, earlier_outcome) {
        (false, Some(outcome)) => outcome,
        // A crash cut it short. The log gets this entry with the next prompt.
        (false, None) => {
            let (usage, elapsed_ms) = Default::default();
            print(Event::Entry(Entry::TurnEnded { outcome: Outcome::Interrupted, usage, elapsed_ms }))?;
            Outcome::Interrupted
        }
        (true, _) => {
            let mut watch = TurnWatch::Running;
            loop {
                let Numbered { event, .. } = events.next().await.ok_or_else(wiring::connection_lost)?;
                let end = watch.end_in(&event);
                print(event)?;
                if let Some(outcome) = end {
                    break outcome;
                }
            }
        }
    };
    crate::run::conclude(outcome)
}

async fn last_turn(engine: &dyn Engine, mut page: Page) -> Result<Vec<Entry>, Failure> {
    loop {
        let prompt = page.entries.iter().rposition(|entry| matches!(entry, Entry::User(_)));
        let earlier_end =
            prompt.and_then(|prompt| page.entries[..prompt].iter().rposition(|entry| entry.outcome().is_some()));
        if earlier_end.is_some() || page.start == 0 {
            return Ok(page.entries.split_off(earlier_end.map_or(0, |end| end + 1)));
        }
        let earlier = ask!(engine, History { before: page.start });
        page = Page { entries: [earlier.entries, page.entries].concat(), ..earlier };
    }
}
