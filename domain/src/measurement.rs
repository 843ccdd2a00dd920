//! How many tokens stored tool output could have saved. It is a report only: nothing here touches a live session.

mod codecs;
mod report;
mod selection;

use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use ports::{EngineError, MeasureLimits, Measurement};

use crate::Outside;

const MAX_LINE_BYTES: usize = 4 << 20;
const JOBS: usize = 4;

pub async fn measure(outside: &Arc<Outside>, limits: MeasureLimits) -> Result<Measurement, EngineError> {
    let (logs, files) = outside
        .blocking(move |outside| outside.log_scanner.discover().map(|found| selection::select(found, limits)))
        .await?;
    let (mut total, mut logs, mut scans) =
        (Measurement { files, ..Measurement::default() }, logs.into_iter(), FuturesUnordered::new());
    loop {
        for log in logs.by_ref().take(JOBS - scans.len()) {
            scans.push(outside.blocking(move |outside| report::of_scan(log.scan(MAX_LINE_BYTES), &*outside.tokenizer)));
        }
        match scans.next().await {
            Some(part) => total = report::merge(total, part),
            None => return Ok(total),
        }
    }
}
