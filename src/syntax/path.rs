//! Paths from a log, which may come from another system than the one that reads them.

use super::text::head;

/// No system takes a longer path, and the cut keeps work on a path's ancestors bounded.
pub const MAX_CHARS: usize = 4096;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Style {
    #[default]
    Unix,
    Windows,
}

impl Style {
    /// Windows, as soon as one of the paths could come from nowhere else.
    pub fn of<'a>(mut paths: impl Iterator<Item = &'a str>) -> Self {
        let is_windows =
            |path: &str| has_drive(path.trim_start_matches('/')) || path.starts_with(r"\\");
        if paths.any(is_windows) {
            Self::Windows
        } else {
            Self::Unix
        }
    }
}

fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\', '~']) || has_drive(path)
}

/// Absolute, and no network share: looking one up would connect to a host that a log chose.
pub fn is_local(path: &str) -> bool {
    is_absolute(path) && !matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..])
}

/// `path` as seen from `folder`, in whatever spelling they came.
pub fn join(folder: &str, path: &str) -> String {
    if folder.is_empty() || is_absolute(path) {
        path.to_owned()
    } else {
        format!("{folder}/{path}")
    }
}

/// The one spelling of a path: forward slashes, no `.` or inner `..`, and on Windows `c:/lower/case`.
pub fn normalise(path: &str, style: Style) -> String {
    let mut path = head(path.trim(), MAX_CHARS).replace('\\', "/");
    if style == Style::Windows {
        path = with_drive_letter(path.to_lowercase());
    }
    if !has_spare_parts(&path) {
        return path;
    }
    let mut parts: Vec<&str> = Vec::new();
    let absolute = is_absolute(&path);
    let root_parts = usize::from(absolute && !path.starts_with('/'));
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." if parts.len() > root_parts && parts.last() != Some(&"..") => drop(parts.pop()),
            ".." if absolute => {}
            _ => parts.push(part),
        }
    }
    let root = if path.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// Whether a component is empty, `.` or `..`.
fn has_spare_parts(path: &str) -> bool {
    let below_root = path.strip_prefix('/').unwrap_or(path);
    components_backwards(below_root).any(|part| matches!(part, "" | "." | ".."))
}

/// Git Bash, WSL, Cygwin and URIs each have their own way to write `c:/`.
fn with_drive_letter(path: String) -> String {
    let rest = ["//?/", "/mnt/", "/cygdrive/", "/"]
        .iter()
        .find_map(|prefix| path.strip_prefix(prefix));
    match rest.map(|rest| (rest, rest.as_bytes())) {
        Some((rest, _)) if has_drive(rest) => rest.to_owned(),
        Some((rest, [letter] | [letter, b'/', ..])) if letter.is_ascii_alphabetic() => {
            format!("{}:{}", &rest[..1], &rest[1..])
        }
        _ => path,
    }
}

pub fn file_name(path: &str) -> &str {
    components_backwards(path)
        .find(|part| !part.is_empty())
        .unwrap_or(path)
}

/// Like `rsplit` at either slash, without decoding each character: most checks ask this of every edit.
pub fn components_backwards(path: &str) -> impl Iterator<Item = &str> {
    let slashes = memchr::memrchr2_iter(b'/', b'\\', path.as_bytes());
    let starts = slashes.map(|at| at + 1).chain([0]);
    starts.scan(path.len(), |end, start| {
        Some(&path[start..std::mem::replace(end, start.saturating_sub(1))])
    })
}

/// Whether `path` is `folder` or lies below it.
pub fn is_within(path: &str, folder: &str) -> bool {
    below(path, folder).is_some()
}

/// What `path` adds to `folder`, in its normal spelling.
pub fn below(path: &str, folder: &str) -> Option<String> {
    let (path, folder) = normalise_both(path, folder);
    match path.strip_prefix(folder.trim_end_matches('/'))? {
        "" => Some(String::new()),
        rest => rest.strip_prefix('/').map(str::to_owned),
    }
}

/// Whether the last components of `path` are those of `ending`.
pub fn ends_with(path: &str, ending: &str) -> bool {
    let (path, ending) = normalise_both(path, ending);
    path.strip_suffix(&ending)
        .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
}

fn normalise_both(a: &str, b: &str) -> (String, String) {
    let style = Style::of([a, b].into_iter());
    (normalise(a, style), normalise(b, style))
}

/// Whether it lies in a system's folder for temporary files.
pub fn is_temporary(path: &str) -> bool {
    let folders = [
        "/tmp",
        "/private/tmp",
        "/var/tmp",
        "/var/folders",
        "/private/var/folders",
    ];
    let is_below = |folder: &&str| {
        path.strip_prefix(folder)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
    };
    let lower = path.to_ascii_lowercase().replace('\\', "/");
    folders.iter().any(is_below)
        || lower.contains("/appdata/local/temp/")
        || ["$tmpdir", "%temp%", "$env:temp"]
            .iter()
            .any(|it| lower.starts_with(it))
}

/// The home folder that the path lies in.
pub fn home_above(path: &str) -> Option<&str> {
    let start = ["/home/", "/Users/", "\\Users\\"]
        .iter()
        .find_map(|it| Some(path.find(it).filter(|at| *at <= 2)? + it.len()));
    match start {
        Some(start) => Some(
            &path[..path[start..]
                .find(['/', '\\'])
                .map_or(path.len(), |at| start + at)],
        ),
        None => is_within(path, "/root").then_some("/root"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn components_come_as_rsplit_gives_them() {
        for path in ["", "/", "a", r"C:\é/b//c.py", "a/", "/a"] {
            assert!(
                components_backwards(path).eq(path.rsplit(['/', '\\'])),
                "{path}"
            );
        }
    }

    #[test]
    fn windows_spellings_meet() {
        for path in [
            r"C:\Work\A.py",
            "/c/work/a.py",
            "/C:/work/x/../a.py",
            "/mnt/c/work/a.py",
            r"\\?\c:\..\work\a.py",
        ] {
            assert_eq!(normalise(path, Style::Windows), "c:/work/a.py", "{path}");
        }
    }

    #[test]
    fn unix_paths_keep_their_case_and_leading_parents() {
        for (path, normal) in [
            ("/c/./A//b/..", "/c/A"),
            ("../../a/../b", "../../b"),
            ("/..", "/"),
            ("./", ""),
        ] {
            assert_eq!(normalise(path, Style::Unix), normal);
        }
    }

    #[test]
    fn compares_whole_components() {
        assert!(ends_with(r"C:\w\Calc.py", "w/calc.py") && !ends_with("/w/calc.py", "alc.py"));
        assert!(
            is_within("/w/app/src", "/w/app/")
                && is_within("/w", "/")
                && !is_within("/w/app2", "/w/app")
        );
    }
}
