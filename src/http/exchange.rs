//! One request and its reply, by the route and with the trust that the user's environment asks for.

use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use serde_json::Value;
use ureq::http::{Request, Uri};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, ProxyProtocol};

use super::proxy::Proxy;
use super::{BadCertificate, Reply, Server, TimedOut};
use crate::privacy::secrets::MASK;

pub(super) fn exchange(
    server: &Server,
    method: &str,
    path: &str,
    body: Option<&Value>,
    timeout: Duration,
) -> Result<Reply> {
    let url: Uri = format!("{}{path}", server.url).parse()?;
    // To a proxy, `localhost` is another machine than the one that the user meant.
    let proxy = match server.url.is_this_machine() {
        true => None,
        false => Proxy::for_url(&url, variable)?,
    };
    let agent = agent(&url, proxy.as_ref(), timeout)?;
    let mut request = Request::builder().method(method).uri(url);
    request = request.header("Content-Type", "application/json");
    if let Some(token) = &server.token {
        request = request.header("Authorization", format!("Bearer {token}"));
    }
    let request = request.body(body.map(Value::to_string).unwrap_or_default())?;
    send(&agent, request, server.token.as_deref()).map_err(|error| match proxy {
        Some(proxy) => explained(error).context(format!("through the proxy in {}", proxy.variable)),
        None => explained(error),
    })
}

/// An empty variable counts as one that is not set.
fn variable(name: &str) -> Option<String> {
    let value = std::env::var_os(name).filter(|it| !it.is_empty())?;
    Some(value.to_string_lossy().into())
}

fn agent(url: &Uri, proxy: Option<&Proxy>, timeout: Duration) -> Result<Agent> {
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .proxy(proxy.map(|it| it.address.clone()))
        .timeout_global(Some(timeout))
        .user_agent(concat!("clinescope/", env!("CARGO_PKG_VERSION")));
    if url.scheme_str() == Some("https")
        || proxy.is_some_and(|it| it.address.protocol() == ProxyProtocol::Https)
    {
        config = config.tls_config(TlsConfig::builder().root_certs(authorities()?).build());
    }
    Ok(config.build().new_agent())
}

/// The system's store, or what `SSL_CERT_FILE` and `SSL_CERT_DIR` name in its place.
fn authorities() -> Result<RootCerts> {
    let found = rustls_native_certs::load_native_certs().certs;
    if !found.is_empty() {
        return Ok(found
            .iter()
            .map(|it| Certificate::from_der(it).to_owned())
            .into());
    }
    for name in ["SSL_CERT_FILE", "SSL_CERT_DIR"] {
        if variable(name).is_some() {
            bail!("no certificate can be read from what {name} names");
        }
    }
    // A small container often has no store.
    Ok(RootCerts::WebPki)
}

fn send(
    agent: &Agent,
    request: Request<String>,
    token: Option<&str>,
) -> Result<Reply, ureq::Error> {
    let mut response = agent.run(request)?;
    let status = response.status().as_u16();
    let mut text = response.body_mut().read_to_string()?;
    // Some servers repeat the key that they reject.
    if status >= 300
        && let Some(token) = token
    {
        text = text.replace(token, MASK);
    }
    let retry_after = response.headers().get("retry-after");
    Ok(Reply {
        status,
        body: serde_json::from_str(&text).unwrap_or(text.into()),
        retry_after: retry_after.and_then(|it| pause_until(it.to_str().ok()?)),
    })
}

fn explained(error: ureq::Error) -> anyhow::Error {
    match error {
        ureq::Error::Timeout(_) => anyhow!(TimedOut),
        error if error.to_string().contains("certificate") => {
            anyhow!(BadCertificate(error.to_string()))
        }
        ureq::Error::Io(error) => error.into(),
        error => error.into(),
    }
}

/// `Retry-After` is a number of seconds, or a date.
fn pause_until(value: &str) -> Option<Duration> {
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let then = jiff::fmt::rfc2822::DateTimeParser::new()
        .parse_timestamp(value)
        .ok()?;
    let pause = then.duration_since(jiff::Timestamp::now());
    Some(pause.try_into().unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pause_is_given_in_seconds_or_as_a_date() {
        assert_eq!(pause_until("7"), Some(Duration::from_secs(7)));
        assert_eq!(
            pause_until("Wed, 21 Oct 2015 07:28:00 GMT"),
            Some(Duration::ZERO)
        );
        assert!(pause_until("Fri, 01 Jan 2100 00:00:00 GMT") > Some(Duration::from_secs(3600)));
    }
}
