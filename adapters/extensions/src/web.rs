use std::net::{IpAddr, SocketAddr};

use async_trait::async_trait;
use htmd::HtmlToMarkdown;
use htmd::options::{BulletListMarker, NestingDepthLimit, Options};
use ports::{Environment, Web, WebReply, WebRequest};
use reqwest::Url;
use reqwest::header::{ACCEPT, CONTENT_TYPE, LOCATION};
use support::{Http, read_up_to, root_cause};

const UNREAD_TAGS: [&str; 8] = ["script", "style", "noscript", "svg", "nav", "iframe", "template", "head"];

/// The conversion recurses.
const MAX_DEPTH: usize = 200;

pub struct HttpWeb {
    http: Http,
}

impl HttpWeb {
    pub fn new(environment: &Environment) -> Self {
        Self { http: Http::new(environment) }
    }
}

#[async_trait]
impl Web for HttpWeb {
    async fn resolve(&self, host: &str) -> Vec<IpAddr> {
        tokio::net::lookup_host((host, 0)).await.into_iter().flatten().map(|address| address.ip()).collect()
    }

    async fn get(&self, WebRequest { url, only_at, max_bytes }: WebRequest) -> Result<WebReply, String> {
        let url = Url::parse(&url).map_err(|error| error.to_string())?;
        let pinned = url.domain().map(str::to_owned).zip(only_at);
        let client = self.http.build(url.as_str(), |builder| match pinned {
            Some((host, addresses)) => {
                let addresses: Vec<_> = addresses.into_iter().map(|address| SocketAddr::new(address, 0)).collect();
                builder.resolve_to_addrs(&host, &addresses)
            }
            None => builder,
        });
        let request = client.await.map_err(|error| root_cause(&error))?.get(url.clone());
        let sent = request.header(ACCEPT, "text/markdown, text/html;q=0.9, */*;q=0.8").send().await;
        let response = sent.map_err(|error| root_cause(&error.without_url()))?;

        let header = |name| Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).into_owned());
        let (status, location) = (response.status().as_u16(), header(LOCATION));
        let content_type = header(CONTENT_TYPE).unwrap_or_default().to_lowercase();
        let label = content_type.split_once("charset=").map_or("", |(_, label)| label.trim_matches(['"', ';', ' ']));
        let encoding = encoding_rs::Encoding::for_label(label.as_bytes()).unwrap_or(encoding_rs::UTF_8);
        let (body, is_whole) = read_up_to(response, max_bytes).await;
        let media_type = content_type.split(';').next().unwrap_or_default().trim().to_owned();
        Ok(WebReply { status, location, media_type, text: encoding.decode(&body).0.into_owned(), is_cut: !is_whole })
    }

    fn markdown(&self, html: &str) -> Result<String, String> {
        let options = Options {
            bullet_list_marker: BulletListMarker::Dash,
            ul_bullet_spacing: 1,
            nesting_depth_limit: NestingDepthLimit::Error(MAX_DEPTH),
            ..Options::default()
        };
        let converter = HtmlToMarkdown::builder().options(options).skip_tags(UNREAD_TAGS.into()).build();
        converter.convert(html).map_err(|error| error.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_loses_its_scripts_and_deep_nesting_does_not_overflow_the_stack() {
        let web = HttpWeb::new(&Environment::default());
        let page =
            "<head><style>p{}</style></head><h1>Hi</h1><script>x()</script><ul><li><a href=/a>Caf&eacute;</a></ul>";
        assert_eq!(web.markdown(page).unwrap(), "# Hi\n\n- [Café](/a)");
        assert!(web.markdown(&"<span>".repeat(20_000)).unwrap_err().contains("depth"));
    }
}
