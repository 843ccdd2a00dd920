//! `GET /models`, through all its pages.

use ports::{Api, Fault, ModelInfo, ProviderError};
use serde_json::Value;

use crate::client::Client;

const MAX_PAGES: usize = 100;

pub async fn list(client: &Client, api: Api) -> Result<Vec<ModelInfo>, ProviderError> {
    let mut models: Vec<ModelInfo> = Vec::new();
    let mut cursor = None;
    for _ in 0..MAX_PAGES {
        let page_size = match api {
            Api::Messages => Some(("limit", "1000".to_owned())),
            Api::Gemini => Some(("pageSize", "1000".to_owned())),
            Api::Chat | Api::Responses => None,
        };
        let page = client.get("/models", &page_size.into_iter().chain(cursor).collect::<Vec<_>>()).await?;
        let known = models.len();
        let entries = page["data"].as_array().or(page["models"].as_array()).or(page.as_array()).into_iter().flatten();
        for model in entries.filter_map(model_info) {
            if !models[..known].contains(&model) {
                models.push(model);
            }
        }
        cursor = match models[known..].last() {
            Some(last) if page["has_more"] == true => {
                Some(("after_id", page["last_id"].as_str().unwrap_or(&last.name).to_owned()))
            }
            // The link itself is not followed: it could name another host, which must not get the key.
            Some(_) if page["links"]["next"].is_string() => Some(("offset", models.len().to_string())),
            _ => match page["nextPageToken"].as_str().filter(|token| !token.is_empty()) {
                Some(token) => Some(("pageToken", token.to_owned())),
                None => return Ok(models),
            },
        };
    }
    Err(ProviderError::new(Fault::Rejected, format!("the list of models is over the limit of {MAX_PAGES} pages")))
}

fn model_info(entry: &Value) -> Option<ModelInfo> {
    if let Some(methods) = entry["supportedGenerationMethods"].as_array() {
        let name = entry["name"].as_str()?.trim_start_matches("models/").to_owned();
        let info = ModelInfo { name, context_window: entry["inputTokenLimit"].as_u64() };
        return methods.contains(&"generateContent".into()).then_some(info);
    }
    let windows = ["/context_length", "/max_input_tokens", "/max_model_len", "/context_window", "/meta/n_ctx"];
    let context_window = windows.iter().find_map(|pointer| entry.pointer(pointer)?.as_u64());
    Some(ModelInfo { name: entry["id"].as_str()?.to_owned(), context_window })
}
