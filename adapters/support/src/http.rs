use std::error::Error;
use std::time::Duration;

use ports::Environment;
use reqwest::{Client, ClientBuilder, NoProxy, Proxy, Response, redirect};
use tokio::sync::OnceCell;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(15);

/// HTTP clients, built on first use with the launch's proxy variables.
pub struct Http {
    proxies: Proxies,
    /// Reading the system's trust roots takes longer than a whole local request, so plain HTTP does without.
    plain: OnceCell<Client>,
    secure: OnceCell<Client>,
}

#[derive(Clone)]
struct Proxies {
    http: Option<String>,
    https: Option<String>,
    except: String,
}

impl Http {
    pub fn new(environment: &Environment) -> Self {
        let variable = |name: &str| environment.get(name).or_else(|| environment.get(&name.to_uppercase()));
        let proxy = |name| variable(name).or_else(|| variable("all_proxy")).map(str::to_owned);
        let except = format!("localhost,127.0.0.0/8,::1,{}", variable("no_proxy").unwrap_or_default());
        let proxies = Proxies { http: proxy("http_proxy"), https: proxy("https_proxy"), except };
        Self { proxies, plain: OnceCell::new(), secure: OnceCell::new() }
    }

    pub async fn client_for(&self, url: &str) -> reqwest::Result<&Client> {
        let kept = if self.needs_tls(url) { &self.secure } else { &self.plain };
        kept.get_or_try_init(|| self.build(url, |builder| builder)).await
    }

    /// A client that is not shared.
    pub async fn build(
        &self,
        url: &str,
        adjust: impl FnOnce(ClientBuilder) -> ClientBuilder,
    ) -> reqwest::Result<Client> {
        let builder = adjust(self.proxies.builder()?);
        if !self.needs_tls(url) {
            return builder.tls_certs_only([]).build();
        }
        let built = tokio::task::spawn_blocking(|| builder.build()).await;
        built.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
    }

    fn needs_tls(&self, url: &str) -> bool {
        let is_secure = |url: &str| url.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:"));
        is_secure(url) || self.proxies.http.as_deref().is_some_and(is_secure)
    }
}

/// A library that builds a client of its own needs this first.
pub fn install_cryptography() {
    // An error only means that it is installed already.
    #[expect(deprecated, reason = "ring has no post-quantum key exchange, but spares every install a long C build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// At most `limit` bytes of the body, and whether that is all of it.
pub async fn read_up_to(mut response: Response, limit: usize) -> (Vec<u8>, bool) {
    let mut body = Vec::new();
    while body.len() <= limit {
        match response.chunk().await {
            Ok(Some(chunk)) => body.extend_from_slice(&chunk),
            end => return (body, end.is_ok()),
        }
    }
    body.truncate(limit);
    (body, false)
}

pub fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error).to_string()
}

impl Proxies {
    fn builder(&self) -> reqwest::Result<ClientBuilder> {
        install_cryptography();
        let mut builder = Client::builder()
            .user_agent(concat!("magi/", env!("CARGO_PKG_VERSION")))
            .connect_timeout(CONNECT_TIMEOUT)
            // A redirect to another host would carry `x-api-key` along.
            .redirect(redirect::Policy::none())
            .no_proxy();
        for proxy in [self.http.as_ref().map(Proxy::http), self.https.as_ref().map(Proxy::https)].into_iter().flatten()
        {
            builder = builder.proxy(proxy?.no_proxy(NoProxy::from_string(&self.except)));
        }
        Ok(builder)
    }
}
