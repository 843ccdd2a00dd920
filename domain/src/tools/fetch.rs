//! The `web_fetch` tool.

use std::net::IpAddr;
use std::time::Duration;

use ports::{WebReply, WebRequest};
use serde::Deserialize;
use url::{Host, Url};

use super::{Call, INTERRUPTED, MAX_RESULT_BYTES, Output};
use crate::permissions;
use crate::secrets::MASK;
use crate::text::head;

const MAX_BYTES: usize = 5 << 20;
const MAX_URL_BYTES: usize = 8 << 10;
const MAX_REDIRECTS: usize = 10;
const TIME: Duration = Duration::from_secs(30);
const TEXT_TYPES: [&str; 6] = ["text/", "json", "xml", "javascript", "yaml", "toml"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    url: String,
    offset: Option<usize>,
}

pub async fn run(call: &Call<'_>, arguments: Arguments) -> Result<Output, String> {
    let (outside, written) = (&call.session.outside, arguments.url.trim());
    if written.contains(MASK) || call.session.config().secrets.mask(written) != written {
        return Err("Refused: the address holds a secret.".to_owned());
    }
    let (mut parsed, mut cleared) = (Url::parse(written), Vec::new());
    for _ in 0..=MAX_REDIRECTS {
        let url =
            parsed.ok().filter(|url| matches!(url.scheme(), "http" | "https") && url.as_str().len() <= MAX_URL_BYTES);
        let url =
            url.ok_or("The address, or one that it redirects to, is not an http:// or https:// one of at most 8 KiB.")?;
        let addresses = clear(call, &url, &mut cleared).await?;
        let request = WebRequest { url: url.to_string(), only_at: Some(addresses), max_bytes: MAX_BYTES };
        let reply = in_time(call, outside.web.get(request))
            .await?
            .map_err(|cause| format!("{url} could not be fetched: {cause}"))?;
        match reply.location.as_ref().filter(|_| reply.status / 100 == 3) {
            Some(location) => parsed = url.join(location),
            None => return page(call, &url, reply, arguments.offset.unwrap_or(0)).await,
        }
    }
    Err(format!("It redirects more than {MAX_REDIRECTS} times."))
}

/// The addresses that it may be fetched from. A name is not looked up before it is cleared: a lookup is a message too.
async fn clear(call: &Call<'_>, url: &Url, cleared: &mut Vec<String>) -> Result<Vec<IpAddr>, String> {
    let host = url.host_str().unwrap_or_default().trim_end_matches('.');
    let literal = match url.host() {
        Some(Host::Ipv4(address)) => Some(IpAddr::V4(address)),
        Some(Host::Ipv6(address)) => Some(IpAddr::V6(address)),
        _ => None,
    };
    permissions::check_addresses(call.session, host, literal.as_slice())?;
    if !cleared.iter().any(|known| known == host) {
        permissions::clear_fetch(call, url.as_str(), host).await?;
        cleared.push(host.to_owned());
    }
    let addresses = match literal {
        Some(address) => vec![address],
        None => in_time(call, call.session.outside.web.resolve(host)).await?,
    };
    permissions::check_addresses(call.session, host, &addresses).map(|()| addresses)
}

async fn in_time<T>(call: &Call<'_>, work: impl Future<Output = T>) -> Result<T, String> {
    let ended = call.cancel.guard(call.session.outside.within(TIME, work)).await.ok_or(INTERRUPTED)?;
    ended.ok_or_else(|| format!("It took more than {} s.", TIME.as_secs()))
}

async fn page(call: &Call<'_>, url: &Url, reply: WebReply, offset: usize) -> Result<Output, String> {
    let WebReply { status, media_type, mut text, is_cut, .. } = reply;
    if media_type.contains("html") {
        text = in_time(call, call.session.outside.blocking(move |outside| outside.web.markdown(&text))).await??;
    } else if text.contains('\0') || !(media_type.is_empty() || TEXT_TYPES.iter().any(|kind| media_type.contains(kind)))
    {
        return Err(format!("{url} is not text ({media_type}). Download it with a command."));
    }
    // Before it is cut, or half a secret could survive.
    let text = call.session.config().secrets.mask(text).into_owned();
    let start = text.ceil_char_boundary(offset);
    let shown = head(&text[start..], MAX_RESULT_BYTES);
    let ending = match start + shown.len() {
        end if end < text.len() => format!("\n[Bytes {start} to {end} of {}. Go on with offset {end}.]", text.len()),
        _ if is_cut => format!("\n[The download broke off here, or passed {} MiB.]", MAX_BYTES >> 20),
        _ => String::new(),
    };
    Ok(Output { is_failure: status / 100 != 2, ..Output::text(format!("{url} (HTTP {status})\n\n{shown}{ending}")) })
}

#[cfg(test)]
mod tests;
