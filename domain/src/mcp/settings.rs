//! What an entry of `mcpServers` means.

use std::collections::BTreeMap;

use ports::{Environment, McpEndpoint, McpServer, OAuthSettings, Secret};

use crate::secrets::in_headers;
use crate::settings::BaseUrl;

pub enum Target {
    Program { script: String, variables: BTreeMap<String, Secret> },
    Remote(McpEndpoint),
}

/// Whether it could ever work.
pub fn check(server: &McpServer) -> Result<(), String> {
    match (&server.command, &server.url) {
        _ if server.kind.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case("sse")) => {
            Err("the old `sse` transport is not supported; use the server's Streamable HTTP address".to_owned())
        }
        (None, Some(url)) if !BaseUrl::is_valid(url) && !url.starts_with("${") => {
            Err("its `url` must start with http:// or https://".to_owned())
        }
        (Some(_), None) | (None, Some(_)) => Ok(()),
        _ => Err("it needs a `command` or a `url`, and not both".to_owned()),
    }
}

pub fn target(server: &McpServer, environment: &Environment) -> Result<Target, String> {
    check(server)?;
    let secret = |value: &Secret| expand(value.expose(), environment).map(Secret::new);
    let all = |map: &BTreeMap<String, Secret>| {
        map.iter().map(|(name, value)| Ok((name.clone(), secret(value)?))).collect::<Result<_, String>>()
    };
    if let Some(url) = &server.url {
        let oauth = OAuthSettings {
            client_id: server.oauth.client_id.as_ref().map(|id| expand(id, environment)).transpose()?,
            client_secret: server.oauth.client_secret.as_ref().map(secret).transpose()?,
            client_metadata_url: server
                .oauth
                .client_metadata_url
                .as_ref()
                .map(|url| expand(url, environment))
                .transpose()?,
            ..server.oauth.clone()
        };
        return Ok(Target::Remote(McpEndpoint {
            url: expand(url, environment)?,
            headers: all(&server.headers)?,
            oauth,
        }));
    }
    let words = server.command.iter().chain(&server.args).map(|word| expand(word, environment));
    let words = words.collect::<Result<Vec<_>, _>>()?;
    let line = shlex::try_join(words.iter().map(String::as_str)).map_err(|error| error.to_string())?;
    Ok(Target::Program { script: format!("exec {line}"), variables: all(&server.env)? })
}

/// The tokens that are written into its settings.
pub fn secrets(server: &McpServer) -> impl Iterator<Item = &str> {
    let tokens = in_headers(&server.env).chain(in_headers(&server.headers));
    let tokens = tokens.chain(server.oauth.client_secret.iter().map(Secret::expose));
    tokens.filter(|token| !token.contains("${"))
}

/// `${NAME}` and `${NAME:-default}`.
pub fn expand(text: &str, environment: &Environment) -> Result<String, String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once("${")
        && let Some((inside, after)) = after.split_once('}')
    {
        let (name, default) = inside.split_once(":-").map_or((inside, None), |(name, default)| (name, Some(default)));
        let value = environment.get(name).or(default).ok_or_else(|| format!("the variable {name} is not set"))?;
        expanded.extend([before, value]);
        rest = after;
    }
    Ok(expanded + rest)
}
