//! Remembers the last commands of named clients, so that one which is sent again runs once.

use std::collections::VecDeque;
use std::sync::Mutex;

use futures::FutureExt;
use futures::channel::oneshot::{self, Receiver};
use futures::future::Shared;
use ports::EngineError;
use xxhash_rust::xxh3::xxh3_128;

use crate::outside::lock;

const KEPT: usize = 4096;

type Outcome = Shared<Receiver<Result<(), EngineError>>>;

#[derive(Default)]
pub struct Ledger(Mutex<VecDeque<((u128, u64), Outcome)>>);

impl Ledger {
    /// A repeat gets the result of the first, and waits for it if need be.
    pub async fn once(
        &self,
        client: &str,
        id: u64,
        work: impl Future<Output = Result<(), EngineError>>,
    ) -> Result<(), EngineError> {
        if client.is_empty() {
            return work.await;
        }
        let (key, (sender, receiver)) = ((xxh3_128(client.as_bytes()), id), oneshot::channel());
        let earlier = {
            let mut entries = lock(&self.0);
            let earlier = entries.iter().find(|(known, _)| *known == key).map(|(_, outcome)| outcome.clone());
            entries.extend(earlier.is_none().then(|| (key, receiver.shared())));
            let excess = entries.len().saturating_sub(KEPT);
            entries.drain(..excess);
            earlier
        };
        match earlier {
            Some(outcome) => outcome
                .await
                .unwrap_or_else(|_| Err(EngineError::failed("that command was cut short, and is not run again"))),
            None => work.inspect(|result| drop(sender.send(result.clone()))).await,
        }
    }
}
