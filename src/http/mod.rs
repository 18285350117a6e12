//! The only code that opens a socket: JSON to a server that the user named, and back.

#[cfg(feature = "network")]
mod exchange;
#[cfg(feature = "network")]
mod proxy;

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use anyhow::Result;
use serde_json::Value;

#[cfg(feature = "network")]
use self::exchange::exchange;
use crate::privacy::quote;
use crate::syntax::pattern;

/// With no final slash, no credentials, and nothing that a shell would act on.
#[derive(Clone, Debug, PartialEq)]
pub struct BaseUrl(String);

pub struct Server {
    pub url: BaseUrl,
    #[cfg_attr(not(feature = "network"), expect(dead_code))]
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
pub struct BadCertificate(String);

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

impl fmt::Display for BadCertificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}; if a proxy or your company signs its certificate, add that authority to the system's store, or name its file in SSL_CERT_FILE",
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
        exchange(self, method, path, body, timeout).map_err(|error| error.context(self.url.clone()))
    }
}

#[cfg(not(feature = "network"))]
fn exchange(_: &Server, _: &str, _: &str, _: Option<&Value>, _: Duration) -> Result<Reply> {
    anyhow::bail!("this clinescope was built without its `network` feature")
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
