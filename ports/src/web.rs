use std::net::IpAddr;

use async_trait::async_trait;

#[cfg_attr(feature = "mock", mockall::automock)]
#[async_trait]
pub trait Web: Send + Sync {
    /// Empty if the name is not known here. A proxy may still know it.
    async fn resolve(&self, host: &str) -> Vec<IpAddr>;

    /// One request, with no cookie and no key. A redirect is not followed.
    async fn get(&self, request: WebRequest) -> Result<WebReply, String>;

    /// Blocks.
    fn markdown(&self, html: &str) -> Result<String, String>;
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebRequest {
    pub url: String,
    /// The host is not looked up again, so it cannot answer with another address than the one that was checked.
    pub only_at: Option<Vec<IpAddr>>,
    pub max_bytes: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct WebReply {
    pub status: u16,
    pub location: Option<String>,
    /// In lower case, without its parameters.
    pub media_type: String,
    pub text: String,
    pub is_cut: bool,
}
