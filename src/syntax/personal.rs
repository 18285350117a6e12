//! What gives a person away: a home folder, and an e-mail address.

use std::ops::Range;

use super::text::head;

/// Folders beside the homes that are nobody's.
const SHARED_HOMES: [&str; 5] = ["public", "shared", "default", "all users", "linuxbrew"];
/// `logo@2x.png` is a file.
const FILE_ENDINGS: [&str; 8] = ["png", "jpg", "jpeg", "svg", "webp", "gif", "js", "service"];

/// The names in `/home/NAME`, `/Users/NAME` and `C:\Users\NAME`, however the slashes were escaped.
pub fn home_names(text: &str) -> Vec<&str> {
    let is_slash = |c| c == '/' || c == '\\';
    let name_after = |(at, folder): (usize, &str)| {
        let before = text[..at]
            .strip_suffix(is_slash)?
            .trim_end_matches(is_slash);
        let above = before
            .rsplit(|c: char| !c.is_alphanumeric() && !"%:_-".contains(c))
            .next()?;
        let is_drive = above.len() == 1 || above.ends_with(':') || above.ends_with("%3A");
        // `/users/7` is a route, and `src/home/page` a part of the project.
        if !(is_drive || above.is_empty() && folder != "users") {
            return None;
        }
        let rest = head(
            text[at + folder.len()..]
                .strip_prefix(is_slash)?
                .trim_start_matches(is_slash),
            60,
        );
        let length = |also: &str| {
            rest.find(|c: char| !c.is_alphanumeric() && !also.contains(c))
                .unwrap_or(rest.len())
        };
        // A Windows name may have a space, which shows only if the path goes on.
        let spaced = length("._- ");
        let is_spaced = is_drive
            && rest[spaced..].starts_with(is_slash)
            && rest[..spaced]
                .split(' ')
                .skip(1)
                .all(|word| word.starts_with(char::is_uppercase));
        let name =
            rest[..if is_spaced { spaced } else { length("._-") }].trim_end_matches(['.', ' ']);
        // A single letter is what follows the backslash of a line break.
        (name.len() > 1 && !SHARED_HOMES.contains(&&*name.to_lowercase())).then_some(name)
    };
    let places = ["home", "Users", "users"]
        .into_iter()
        .flat_map(|folder| text.match_indices(folder));
    places.filter_map(name_after).collect()
}

pub fn email_addresses(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices('@').filter_map(|(at, _)| {
        let local = text[..at]
            .bytes()
            .rev()
            .take_while(|b| b.is_ascii_alphanumeric() || b"._+-".contains(b))
            .count();
        let local = text[at - local..at].trim_start_matches(['.', '+', '-']);
        let domain = text[at + 1..]
            .bytes()
            .take_while(|b| b.is_ascii_alphanumeric() || b".-".contains(b))
            .count();
        let domain = text[at + 1..][..domain].trim_end_matches(['.', '-']);
        let (_, ending) = domain.rsplit_once('.')?;
        let is_domain = ending.len() > 1
            && ending.bytes().all(|b| b.is_ascii_alphabetic())
            && !FILE_ENDINGS.contains(&ending);
        (is_domain && !local.is_empty() && local != "git")
            .then(|| at - local.len()..at + 1 + domain.len())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_name_in_a_home_of_any_system() {
        let text = r"cd /home/ann. C:\\Users\\Bo Li\\x /mnt/c/Users/cy ../../Users/di/x c:/users/ed and so/on";
        assert_eq!(home_names(text), ["ann", "Bo Li", "cy", "di", "ed"]);
        assert!(home_names(r"src/home/page.tsx GET /users/7 C:\Users\Public").is_empty());
    }

    #[test]
    fn an_address_is_no_package_picture_or_remote() {
        let text = "+a.b@mail.example.org. react@18.2.0 logo@2x.png git@example.com @app.route";
        let found: Vec<&str> = email_addresses(text).map(|at| &text[at]).collect();
        assert_eq!(found, ["a.b@mail.example.org"]);
    }
}
