use std::time::Duration;

use ports::Environment;
use reqwest::{Client, NoProxy, Proxy, redirect};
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
        let is_plain = |url: &str| !url.get(..6).is_some_and(|scheme| scheme.eq_ignore_ascii_case("https:"));
        if is_plain(url) && self.proxies.http.as_deref().is_none_or(is_plain) {
            return self.plain.get_or_try_init(async || self.proxies.builder()?.tls_certs_only([]).build()).await;
        }
        let build = async || {
            let builder = self.proxies.builder()?;
            let built = tokio::task::spawn_blocking(|| builder.build()).await;
            built.unwrap_or_else(|failure| std::panic::resume_unwind(failure.into_panic()))
        };
        self.secure.get_or_try_init(build).await
    }
}

impl Proxies {
    fn builder(&self) -> reqwest::Result<reqwest::ClientBuilder> {
        // An error only means that it is installed already.
        #[expect(deprecated, reason = "ring has no post-quantum key exchange, but spares every install a long C build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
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
