//! Which proxy a URL goes through, by curl's rules.
//!
//! ureq has rules of its own, which ignore the URL's scheme and pass over a proxy that they cannot read.

use std::net::IpAddr;

use anyhow::{Result, bail};
use ipnet::IpNet;
use ureq::ProxyProtocol;
use ureq::http::Uri;

/// `HTTP_PROXY` is left out, since a web server lets its clients set that one.
const FOR_HTTP: &[&str] = &["http_proxy", "all_proxy", "ALL_PROXY"];
const FOR_HTTPS: &[&str] = &["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"];

/// For an HTTP proxy that names none.
const DEFAULT_PORT: u16 = 1080;

pub struct Proxy {
    /// The one that names it. Errors show this, since its value may hold a password.
    pub variable: &'static str,
    pub address: ureq::Proxy,
}

impl Proxy {
    /// `None` for a direct connection. `read` gives the value of an environment variable.
    pub fn for_url(url: &Uri, read: impl Fn(&str) -> Option<String>) -> Result<Option<Self>> {
        let exceptions = read("no_proxy").or_else(|| read("NO_PROXY"));
        if exceptions.is_some_and(|list| is_excepted(url.host().unwrap_or_default(), &list)) {
            return Ok(None);
        }
        let variables = match url.scheme_str() {
            Some("https") => FOR_HTTPS,
            _ => FOR_HTTP,
        };
        for &variable in variables {
            let Some(value) = read(variable) else {
                continue;
            };
            let Some(address) = address(&value) else {
                bail!(
                    "{variable} names no proxy that can be used; expected a URL such as \
                     http://proxy:3128 or socks5h://proxy:1080"
                );
            };
            return Ok(Some(Self { variable, address }));
        }
        Ok(None)
    }
}

fn address(value: &str) -> Option<ureq::Proxy> {
    let proxy = ureq::Proxy::new(value).ok()?;
    let (url, authority) = (proxy.uri(), proxy.uri().authority()?);
    if authority.port().is_some() {
        return Some(proxy);
    }
    // What follows the host is then no port.
    if proxy.host().is_empty() || !authority.as_str().ends_with(proxy.host()) {
        return None;
    }
    let port = match proxy.protocol() {
        ProxyProtocol::Http => DEFAULT_PORT,
        _ => proxy.port(),
    };
    ureq::Proxy::new(&format!("{}://{authority}:{port}", url.scheme_str()?)).ok()
}

/// `list` is `*`, or names, addresses and ranges, with commas or spaces between them.
fn is_excepted(host: &str, list: &str) -> bool {
    if list == "*" {
        return true;
    }
    let mut entries = list.split([',', ' ', '\t']).filter(|it| !it.is_empty());
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => entries.any(|entry| covers_address(entry, address)),
        Err(_) => entries.any(|entry| covers_name(entry, host)),
    }
}

fn covers_address(entry: &str, address: IpAddr) -> bool {
    match entry.parse::<IpNet>() {
        Ok(range) => range.contains(&address),
        Err(_) => entry.parse() == Ok(address),
    }
}

/// A name covers itself and all names below it.
fn covers_name(entry: &str, host: &str) -> bool {
    dotted(host).ends_with(&dotted(entry))
}

fn dotted(name: &str) -> String {
    format!(".{}", name.trim_matches('.').to_lowercase())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The chosen proxy's host and port, or else `direct` or the error.
    fn route(url: &str, variables: &[(&str, &str)]) -> String {
        let read = |name: &str| {
            let (_, value) = variables.iter().find(|(it, _)| *it == name)?;
            Some(value.to_string())
        };
        match Proxy::for_url(&url.parse().unwrap(), read) {
            Ok(Some(proxy)) => format!("{}:{}", proxy.address.host(), proxy.address.port()),
            Ok(None) => "direct".into(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_scheme_chooses_and_all_proxy_comes_last() {
        let all = [
            ("http_proxy", "plain:1"),
            ("https_proxy", "http://u:p@secure:2/"),
            ("HTTPS_PROXY", "upper:3"),
            ("all_proxy", "socks5h://any"),
        ];
        assert_eq!(route("http://a.example", &all), "plain:1");
        assert_eq!(route("https://a.example", &all), "secure:2");
        assert_eq!(route("https://a.example", &all[2..]), "upper:3");
        assert_eq!(route("http://a.example", &all[1..]), "any:1080");
        assert_eq!(route("https://a.example", &all[..1]), "direct");
        assert_eq!(
            route("http://a.example", &[("HTTP_PROXY", "p:1")]),
            "direct"
        );
        assert_eq!(route("http://a.example", &[("http_proxy", "p")]), "p:1080");
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_an_error_that_hides_its_value() {
        for value in [
            "ftp://u:hunter2@p:1",
            "http://",
            "a b",
            "http://p:port",
            "p:99999",
        ] {
            let variables = [("https_proxy", value), ("all_proxy", "other:1")];
            let error = route("https://a.example", &variables);
            assert!(
                error.starts_with("https_proxy names no proxy"),
                "{value}: {error}"
            );
            assert!(!error.contains("hunter2"));
        }
    }

    #[test]
    fn no_proxy_holds_names_addresses_and_ranges() {
        for (host, list, is_direct) in [
            ("a.example", "*", true),
            ("a.example", "b.example, A.Example", true),
            ("x.a.example", "a.example", true),
            ("a.example", ".a.example.", true),
            ("ba.example", "a.example", false),
            ("a.example", "*.example", false),
            ("a.example", " , ", false),
            ("192.0.2.7", "localhost, 192.0.2.0/24", true),
            ("192.0.2.7", "192.0.2.7", true),
            ("192.0.2.7", "192.0.2.128/25, 2.7", false),
            ("[2001:db8::1]", "2001:db8::/32", true),
            ("[2001:db8::1]", "0.0.0.0/0", false),
        ] {
            let variables = [("all_proxy", "p:1"), ("NO_PROXY", list)];
            let route = route(&format!("http://{host}:8"), &variables);
            assert_eq!(route == "direct", is_direct, "{host} {list}");
        }
    }
}
