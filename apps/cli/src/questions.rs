//! Gets answers from the engine.

use futures::stream::BoxStream;
use futures::{FutureExt, StreamExt};
use ports::{Command, Engine, EngineError, Event, Numbered};

/// The events that have come already.
pub fn so_far(events: &mut BoxStream<'static, Numbered>) -> impl Iterator<Item = Numbered> {
    std::iter::from_fn(|| events.next().now_or_never().flatten())
}

/// What happened by the time that a command returned.
pub async fn results_of(engine: &dyn Engine, command: Command) -> Result<Vec<Event>, EngineError> {
    let mut events = engine.subscribe().await?.events;
    engine.send(command).await?;
    Ok(so_far(&mut events).map(|numbered| numbered.event).collect())
}

/// Asks the engine, and takes the reply of the same name apart.
macro_rules! ask {
    ($engine:expr, $name:ident $($fields:tt)?) => {
        match $engine.query(ports::Query::$name $($fields)?).await? {
            ports::Reply::$name(value) => value,
            _ => return Err(ports::EngineError::failed("the engine answered another question").into()),
        }
    };
}
pub(crate) use ask;
