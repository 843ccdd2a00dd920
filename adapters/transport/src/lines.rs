use std::io;

use futures::{Stream, StreamExt};
use tokio::io::{AsyncWrite, AsyncWriteExt};

/// Lines that are ready together go out in one write.
pub async fn write_lines(
    lines: impl Stream<Item = Vec<u8>> + Unpin,
    mut writer: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    let mut batches = lines.ready_chunks(64);
    while let Some(batch) = batches.next().await {
        let mut bytes = batch.join(&b'\n');
        bytes.push(b'\n');
        writer.write_all(&bytes).await?;
        writer.flush().await?;
    }
    Ok(())
}
