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

/// The error for a server whose certificate was not accepted.
#[derive(Debug)]
pub struct Untrustworthy(String);

impl BaseUrl {
    pub fn is_this_machine(&self) -> bool {
        pattern!(r"^\w+://(?:localhost|127(?:\.\d+){3}|\[::1\])(?:[:/]|$)").is_match(&self.0)
    }
}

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

impl fmt::Display for Untrustworthy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}; if a proxy or your company signs its certificate, set SSL_CERT_FILE to that authority's",
            self.0
        )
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
            error if error.to_string().contains("certificate") => {
                anyhow!(Untrustworthy(error.to_string()))
            }
            ureq::Error::Io(error) => error.into(),
            error => error.into(),
        };
        let config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !self.url.is_this_machine()))
            .tls_config(
                ureq::tls::TlsConfig::builder()
                    .root_certs(authorities(url)?)
                    .build(),
            )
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
        let pause = retry_after.and_then(|it| pause_until(it.to_str().ok()?));
        let text = response.body_mut().read_to_string().map_err(explained)?;
        Ok((response.status().as_u16(), text, pause))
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

/// As in OpenSSL, `SSL_CERT_FILE` takes the place of the built-in ones.
#[cfg(feature = "network")]
fn authorities(url: &str) -> Result<ureq::tls::RootCerts> {
    use anyhow::Context;
    use ureq::tls::{PemItem, RootCerts, parse_pem};
    let Some(path) =
        std::env::var_os("SSL_CERT_FILE").filter(|it| !it.is_empty() && url.starts_with("https:"))
    else {
        return Ok(RootCerts::WebPki);
    };
    let pem = std::fs::read(path).context("cannot read the file that SSL_CERT_FILE names")?;
    let certificate = |item| match item {
        Ok(PemItem::Certificate(certificate)) => Some(certificate),
        _ => None,
    };
    Ok(parse_pem(&pem)
        .filter_map(certificate)
        .collect::<Vec<_>>()
        .into())
}

/// `Retry-After` is a number of seconds, or a date.
#[cfg(feature = "network")]
fn pause_until(value: &str) -> Option<Duration> {
    let until_then = || {
        let then = jiff::fmt::rfc2822::DateTimeParser::new()
            .parse_timestamp(value)
            .ok()?;
        Some(
            then.duration_since(jiff::Timestamp::now())
                .try_into()
                .unwrap_or_default(),
        )
    };
    value
        .parse()
        .ok()
        .map(Duration::from_secs)
        .or_else(until_then)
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

    #[test]
    #[cfg(feature = "network")]
    fn a_pause_is_given_in_seconds_or_as_a_date() {
        assert_eq!(pause_until("7"), Some(Duration::from_secs(7)));
        assert_eq!(
            pause_until("Wed, 21 Oct 2015 07:28:00 GMT"),
            Some(Duration::ZERO)
        );
        assert!(pause_until("Fri, 01 Jan 2100 00:00:00 GMT") > Some(Duration::from_secs(3600)));
    }
}
