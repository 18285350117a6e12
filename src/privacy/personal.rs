//! What gives a person away: the name of a home folder, and an e-mail address.

use std::ops::Range;

use crate::syntax::file_kind::is_among;
use crate::syntax::pattern;
use crate::syntax::text::{contains_any, head, starts_with_any, tail};

/// Folders beside the homes that are nobody's.
const SHARED_HOMES: &[&str] = &[
    "public",
    "shared",
    "default",
    "all users",
    "linuxbrew",
    "node",
];
/// Accounts that many machines have. Outside a home's path they are ordinary words.
#[rustfmt::skip]
const COMMON_ACCOUNTS: &[&str] = &[
    "admin", "administrator", "app", "appuser", "build", "builder", "codespace", "coder", "deploy", "dev", "developer",
    "docker", "ec2-user", "example", "git", "guest", "jenkins", "me", "myuser", "name", "owner", "postgres", "root",
    "runner", "server", "student", "test", "ubuntu", "user", "username", "vagrant", "vscode", "worker", "you",
    "yourname", "yourusername",
];
/// The folders that systems put their homes below.
#[rustfmt::skip]
const ABOVE_HOMES: &[&str] = &["@fs", "Data", "data", "export", "host", "mnt", "nfs", "private", "sysroot", "usr", "var"];
/// What only a real home holds.
#[rustfmt::skip]
const IN_HOMES: &[&str] = &[
    ".", "AppData", "Desktop", "Documents", "Downloads", "Library", "OneDrive", "anaconda", "miniconda",
];
/// Just before `/home/x`, these make it a page's address.
#[rustfmt::skip]
const ROUTING: &[&str] = &[
    "to=", "href", "route", "navigate", "redirect", "push(", "path=\"", "path: '", ".get(", ".post(", "get /",
    "post /", "url", "mapping", "link",
];
/// `logo@2x.png` is a file.
const FILE_ENDINGS: &[&str] = &[
    "gif", "jpeg", "jpg", "js", "png", "service", "svg", "ts", "webp",
];

/// The name of a home folder, in its path.
pub struct Home {
    /// Where its path starts.
    pub start: usize,
    pub name: Range<usize>,
    /// Whether it can be nothing but a person's home. If not, it may be a container's, or a route.
    pub is_sure: bool,
}

/// `/home/NAME`, `/Users/NAME` and `C:\Users\NAME`, however the slashes were escaped.
pub fn homes(text: &str) -> impl Iterator<Item = Home> {
    let places = ["home", "Users", "users", "USERS"].into_iter();
    let places = places.flat_map(|folder| text.match_indices(folder));
    places.filter_map(|(at, folder)| home_at(text, at, folder))
}

/// `text` with `~` for each home folder. `own` is this user's, which may be anywhere.
pub fn without_homes(text: &str, own: Option<&str>) -> String {
    let mut places: Vec<_> = homes(text).map(|it| it.start..it.name.end).collect();
    places.extend(own.into_iter().flat_map(|own| places_of(own, text)));
    places.sort_by_key(|at| at.start);
    let (mut shorter, mut from) = (String::new(), 0);
    for at in places {
        if at.start >= from {
            shorter.extend([&text[from..at.start], "~"]);
        }
        from = from.max(at.end);
    }
    shorter + &text[from..]
}

/// Where `text` names the folder, and not one whose name starts or ends the same.
pub fn places_of(folder: &str, text: &str) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    for (start, _) in text.match_indices(folder) {
        let end = start + folder.len();
        let is_whole =
            !text[..start].ends_with(is_in_a_name) && !text[end..].starts_with(is_in_a_name);
        if is_whole && folder.len() > 1 {
            places.push(start..end);
        }
    }
    places
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_a_common_account(name: &str) -> bool {
    is_among(name, COMMON_ACCOUNTS)
}

fn home_at(text: &str, at: usize, folder: &str) -> Option<Home> {
    let before = without_last_slash(tail(&text[..at], 200))?;
    let path = before
        .rsplit(|c: char| c.is_whitespace() || "\"'`(=,;".contains(c))
        .next()?;
    let parent = path.rsplit(['/', '\\']).next()?;
    let is_drive =
        pattern!(r"(?i)(?:^|[^a-z]|%5C|%2F|\\[nr])[a-z](?::|%3A)$|^[a-z]$").is_match(parent);
    let is_root = parent.is_empty()
        || !parent.ends_with(|c: char| c.is_alphanumeric() || "_.@)]}".contains(c))
        || pattern!(r"^-[A-Za-z]+$|\[[\d;]*[mK]$|\\[nrt]$|(?i:%2[027]|%3[AD])$").is_match(parent);
    let is_on_a_machine = is_root
        || ABOVE_HOMES.contains(&parent) && path.starts_with(['/', 'f', 'h'])
        || parent == ".." && folder == "Users"
        || contains_any(
            &path.to_lowercase(),
            &["wsl", "vscode-remote", "ssh-remote"],
        ) && path.matches(['/', '\\']).count() <= 6;
    // `/users/7` is a route, and `src/home/page` a part of the project.
    if !is_drive && (!is_on_a_machine || !["home", "Users"].contains(&folder)) {
        return None;
    }
    let rest = without_first_slash(&text[at + folder.len()..])?;
    let start = text.len() - rest.len();
    let name = name_at_start(head(rest, 80), folder != "home");
    let inside = without_first_slash(&rest[name.len()..]).unwrap_or_default();
    let is_sure = is_drive || starts_with_any(inside, IN_HOMES);
    let lead = tail(&text[..at], 24).rsplit('\n').next()?.to_lowercase();
    let is_a_route =
        !is_sure && parent.is_empty() && !path.contains(':') && contains_any(&lead, ROUTING);
    // A single letter is what follows the backslash of a line break.
    let is_a_name = name.len() > 1 && !is_among(name, SHARED_HOMES);
    let above = match parent.as_bytes() {
        [.., b':'] if is_drive => "C:".len(),
        _ if is_root => 0,
        _ => path.len(),
    };
    (is_a_name && !is_a_route).then(|| Home {
        start: at - tail(&text[..at], 200).len() + before.len() - above,
        name: start..start + name.len(),
        is_sure,
    })
}

/// Windows and macOS allow a space in it, which shows only if a slash or a quote ends the name.
fn name_at_start(text: &str, may_have_spaces: bool) -> &str {
    let plain = text.find(|c: char| !c.is_alphanumeric() && !"._-~".contains(c));
    let plain = text[..plain.unwrap_or(text.len())].trim_end_matches('.');
    let spaced =
        pattern!(r#"^(?:(?: |%20|\\ )[^\s/\\"'%:;,.()<>|-]+\.?){1,2}(?:[/"']|\\[^ ]|%5C|%2F)"#);
    let Some(more) = spaced
        .find(&text[plain.len()..])
        .filter(|_| may_have_spaces)
    else {
        return plain;
    };
    let more = more.as_str();
    let end = more.rfind(['/', '"', '\'', '\\', '%']).unwrap_or(0);
    let words = more[..end].trim_end_matches('\\');
    let is_a_surname = !words
        .split(' ')
        .any(|word| word.starts_with(char::is_lowercase))
        || more[end..].starts_with('\\') && words.matches(' ').count() == 1 && !more.ends_with('"');
    if is_a_surname {
        &text[..plain.len() + words.len()]
    } else {
        plain
    }
}

const SLASHES: [&str; 7] = [r"\x5c", "%5C", "%5c", "%2F", "%2f", "/", "\\"];

pub fn without_last_slash(text: &str) -> Option<&str> {
    fn shorter(text: &str) -> Option<&str> {
        SLASHES.iter().find_map(|slash| text.strip_suffix(slash))
    }
    std::iter::successors(shorter(text), |text| shorter(text))
        .take(64)
        .last()
}

pub fn without_first_slash(text: &str) -> Option<&str> {
    fn shorter(text: &str) -> Option<&str> {
        SLASHES.iter().find_map(|slash| text.strip_prefix(slash))
    }
    std::iter::successors(shorter(text), |text| shorter(text))
        .take(64)
        .last()
}

pub fn email_addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_latin = |c: char| c.is_alphanumeric() && c < '\u{250}';
    text.match_indices('@').filter_map(move |(at, _)| {
        let before = tail(&text[..at], 64);
        let lead = before.trim_end_matches(|c| is_latin(c) || "._+-".contains(c));
        let mut local = before[lead.len()..].trim_start_matches(['.', '+', '-']);
        if lead.ends_with('\\') {
            local = local.strip_prefix(['n', 'r', 't']).unwrap_or(local);
        }
        let after = head(&text[at + 1..], 100);
        let rest = after.trim_start_matches(|c| is_latin(c) || ".-".contains(c));
        let domain = after[..after.len() - rest.len()].trim_end_matches(['.', '-']);
        let (_, ending) = domain.rsplit_once('.')?;
        let is_a_domain = ending.len() > 1
            && ending.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !is_among(ending, FILE_ENDINGS);
        // `A@B.mT`, and the host after a URL's password.
        let is_code = rest.starts_with(['(', '[', '_']) && domain.len() + rest.len() == after.len()
            || starts_with_any(domain, &["self.", "np.", "torch."])
            || local.len() == 1 && domain.find('.') == Some(1)
            || lead.ends_with(':') && lead.rsplit(' ').next()?.contains("://");
        let is_nobodys = ["", "git"].contains(&local);
        let is_an_address = is_a_domain && !is_code && !is_nobodys;
        is_an_address.then(|| at - local.len()..at + 1 + domain.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(text: &str) -> Vec<&str> {
        homes(text).map(|home| &text[home.name]).collect()
    }

    #[test]
    fn finds_the_name_in_a_home_of_any_system() {
        for (text, name) in [
            ("cd /home/ann.", "ann"),
            (r"C:\\Users\\Bo Li\\x", "Bo Li"),
            (r#""C:\Users\Bo Li""#, "Bo Li"),
            ("file:///c%3A/Users/Bo%20Li/x", "Bo%20Li"),
            (r"/Users/Bo\ Li/x", r"Bo\ Li"),
            ("/mnt/c/Users/cy", "cy"),
            ("../../Users/di/x", "di"),
            ("c:/users/ed and so/on", "ed"),
            ("cc -I/home/flo/include", "flo"),
            (r"\u001b[32m/home/gus", "gus"),
            ("/var/home/hal/src", "hal"),
            (r"\\wsl$\Ubuntu\home\ida\src", "ida"),
            ("vscode://file/c%3A%5CUsers%5Cjo%5Csrc", "jo"),
            ("http://localhost:5173/@fs/home/kim/app", "kim"),
            ("?file=%2Fhome%2Flee%2Fa", "lee"),
        ] {
            assert_eq!(names(text), [name], "{text}");
        }
    }

    #[test]
    fn a_home_becomes_a_tilde() {
        let text = r"'/home/ann/a' D:\Users\Bo Li\b /mnt/c/Users/cy/c -I/Users/di /srv/ed/d /srv/eddy src/home/page";
        let expected = r"'~/a' ~\b ~/c -I~ ~/d /srv/eddy src/home/page";
        assert_eq!(without_homes(text, Some("/srv/ed")), expected);
    }

    #[test]
    fn a_route_or_a_folder_of_the_project_is_no_home() {
        for text in [
            "src/home/page.tsx ./home/Hero @/pages/Users/List",
            r"GET /users/7 C:\Users\Public WORKDIR /home/node/app",
            r#"<Link to="/home/settings"> http://localhost:3000/home/feed"#,
        ] {
            assert_eq!(names(text), [""; 0], "{text}");
        }
    }

    #[test]
    fn an_address_is_no_package_picture_remote_or_product() {
        let text = "+a.b@mail.example.org. josé@correo.es react@18.2.0 logo@2x.png git@example.com \
                    @app.route A@B.transpose() A@B.mT x@self.wq db://me:pw@host.com";
        let found: Vec<&str> = email_addresses(text).map(|at| &text[at]).collect();
        assert_eq!(found, ["a.b@mail.example.org", "josé@correo.es"]);
    }
}
