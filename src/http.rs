//! The only code that opens a socket: JSON to a server that the user named, and back.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Result, anyhow};
use serde_json::Value;

use crate::privacy::{quote, secrets};
use crate::syntax::pattern;

/// With no final slash, no credentials, and nothing that a shell would act on.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseUrl(String);

pub struct Server {
    pub url: BaseUrl,
    pub token: Option<String>,
}

pub struct Reply {
    pub status: u16,
    /// A string, if it was no JSON.
    pub body: Value,
    pub retry_after: Option<Duration>,
}

/// The error for a server that was reached, and took too long.
#[derive(Debug)]
pub struct TimedOut;

impl FromStr for BaseUrl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let url = pattern!(r"^https?://(?:[\w.-]+|\[[0-9a-fA-F:]+\])(?::\d+)?(?:/[\w./~%-]*)?$");
        match url.is_match(text) {
            true => Ok(Self(text.trim_end_matches('/').into())),
            false => {
                Err("expected a URL such as http://localhost:8888, with no password or query in it")
            }
        }
    }
}

impl fmt::Display for BaseUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Display for TimedOut {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("no answer came in time")
    }
}

impl Server {
    /// A redirect is not followed, so neither the token nor the text goes anywhere else.
    pub fn send(
        &self,
        method: &str,
        path: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<Reply> {
        let sent = self.exchange(method, &format!("{}{path}", self.url), body, timeout);
        let (status, mut text, retry_after) =
            sent.map_err(|error| error.context(self.url.clone()))?;
        if let Some(token) = self.token.as_ref().filter(|_| status >= 300) {
            // Some servers repeat the key that they reject.
            text = text.replace(token, secrets::MASK);
        }
        let body = serde_json::from_str(&text).unwrap_or(text.into());
        Ok(Reply {
            status,
            body,
            retry_after,
        })
    }

    #[cfg(feature = "network")]
    fn exchange(
        &self,
        method: &str,
        url: &str,
        body: Option<&Value>,
        timeout: Duration,
    ) -> Result<(u16, String, Option<Duration>)> {
        let explained = |error| match error {
            ureq::Error::Timeout(_) => anyhow!(TimedOut),
            ureq::Error::Io(error) => error.into(),
            error => error.into(),
        };
        let is_this_machine =
            pattern!(r"^\w+://(?:localhost|127(?:\.\d+){3}|\[::1\])[:/]").is_match(url);
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_this_machine))
            .timeout_global(Some(timeout))
            .user_agent(concat!("clinescope/", env!("CARGO_PKG_VERSION")));
        let mut request = ureq::http::Request::builder().method(method).uri(url);
        request = request.header("Content-Type", "application/json");
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        let request = request.body(body.map(Value::to_string).unwrap_or_default())?;
        let mut response = config.build().new_agent().run(request).map_err(explained)?;
        let retry_after = response.headers().get("retry-after");
        let seconds = retry_after.and_then(|it| it.to_str().ok()?.parse().ok());
        let text = response.body_mut().read_to_string().map_err(explained)?;
        Ok((
            response.status().as_u16(),
            text,
            seconds.map(Duration::from_secs),
        ))
    }

    #[cfg(not(feature = "network"))]
    fn exchange(
        &self,
        _: &str,
        _: &str,
        _: Option<&Value>,
        _: Duration,
    ) -> Result<(u16, String, Option<Duration>)> {
        Err(anyhow!(
            "this clinescope was built without its `network` feature"
        ))
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// What the server objected to, safe to show.
    pub fn complaint(&self) -> String {
        let places = ["/error/message", "/error", "/detail/0/msg", "/detail", ""];
        let words = places.iter().find_map(|it| self.body.pointer(it)?.as_str());
        match words.filter(|it| !it.trim().is_empty()) {
            _ if (300..400).contains(&self.status) => {
                format!(
                    "HTTP {}, a redirect, which is not followed; give the final URL",
                    self.status
                )
            }
            Some(words) => format!("HTTP {}: {}", self.status, quote(words)),
            None => format!("HTTP {}", self.status),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_holds_no_secret_and_needs_no_quotes() {
        for good in [
            "http://localhost",
            "https://a.example:8443/api/v1",
            "http://[::1]:9077",
        ] {
            assert_eq!(format!("{good}/").parse(), Ok(BaseUrl(good.into())));
        }
        for bad in [
            "localhost:1",
            "ftp://a",
            "http://",
            "http://u:p@a",
            "http://a/?key=1",
            "http://a/$(x)",
            "http://a\n",
        ] {
            assert!(bad.parse::<BaseUrl>().is_err(), "{bad}");
        }
    }
}
