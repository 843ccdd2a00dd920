//! The window that a server really runs a model with, which is often far below the model's own.

use futures::future::join4;
use ports::Endpoint;
use serde_json::Value;

use crate::catalog;
use crate::client::Client;

/// `origin` is the same server without its `/v1`.
pub async fn find(client: &Client, origin: &Client, endpoint: &Endpoint, model: &str) -> Option<u64> {
    // A hosted service has none of these routes.
    let native = async |route| {
        if endpoint.base_url.starts_with("http:") {
            origin.get(route, &[]).await.unwrap_or_default()
        } else {
            Value::Null
        }
    };
    let (llama, ollama, studio, listed) =
        join4(native("/props"), native("/api/ps"), native("/api/v1/models"), catalog::list(client, endpoint.api)).await;
    let listed =
        listed.unwrap_or_default().into_iter().find(|info| info.name == model).and_then(|info| info.context_window);
    live_window(&llama, &ollama, &studio, model).or(listed).filter(|window| *window > 0)
}

fn live_window(llama: &Value, ollama: &Value, studio: &Value, model: &str) -> Option<u64> {
    let is_it = |name: &Value| {
        name.as_str().is_some_and(|name| name.trim_end_matches(":latest") == model.trim_end_matches(":latest"))
    };
    let of_ollama =
        || ollama["models"].as_array()?.iter().find(|loaded| is_it(&loaded["name"]))?["context_length"].as_u64();
    let of_studio = || {
        let mut instances =
            studio["models"].as_array()?.iter().filter_map(|known| known["loaded_instances"].as_array()).flatten();
        let instance = instances.find(|instance| is_it(&instance["id"]))?;
        instance["config"]["context_length"].as_u64().or(instance["context_length"].as_u64())
    };
    llama["default_generation_settings"]["n_ctx"].as_u64().or_else(of_ollama).or_else(of_studio)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_server_tells_it_in_its_own_place() {
        let (none, llama) = (Value::Null, json!({"default_generation_settings": {"n_ctx": 1}}));
        let ollama =
            json!({"models": [{"name": "other", "context_length": 9}, {"name": "m:latest", "context_length": 2}]});
        let studio = json!({"models": [{"max_context_length": 9, "loaded_instances": [{"id": "m", "config": {"context_length": 3}}]}]});
        let found = [[&llama, &none, &none], [&none, &ollama, &none], [&none, &none, &studio], [&none; 3]]
            .map(|[a, b, c]| live_window(a, b, c, "m"));
        assert_eq!(found, [Some(1), Some(2), Some(3), None]);
    }
}
