//! Spelling out the variables and substitutions in a command line whose values are plain without running it.

use std::path::Path;

use crate::sessions;
use crate::syntax::pattern;

/// Each takes a pass over the line.
const MAX_VARIABLES: usize = 16;
/// A longer value is no path, and could blow the line up.
const MAX_VALUE_BYTES: usize = 512;
const MAX_LINE_BYTES: usize = 64 << 10;

/// `folder` is where the line starts.
pub fn spelled_out(line: &str, folder: &Path) -> String {
    let root = sessions::git_root(folder).unwrap_or(folder);
    let line = with_places(line, &slashed(root));
    let line = with_variables(&line, &slashed(folder));
    let line = pattern!(r"\$PWD\b").replace_all(&line, ".");
    with_braces(&line)
}

fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

/// The many ways to say "home", "here" and "the repository" become one each.
fn with_places(line: &str, root: &str) -> String {
    let rows = [
        (
            pattern!(r"(?i)\$HOME\b|\$\{HOME(?::\?[^}]*)?\}|\$env:USERPROFILE\b|%USERPROFILE%"),
            "~",
        ),
        (
            pattern!(
                r"(?i)\$\{PWD(?::\?[^}]*)?\}|\$pwd\b|\$\((?:pwd(?: -[LP])?|Get-Location)\)|`pwd`|%CD%"
            ),
            "$$PWD",
        ),
        (
            pattern!(r#"\$\((?:realpath|readlink -f) "?([^()"]+)"?\)"#),
            "$$PWD/$1",
        ),
        (pattern!(r#"\$\(dirname "?\$PWD"?\)"#), "$$PWD/.."),
        (pattern!(r#"\.\./"?\$\(basename "?\$PWD"?\)"?"#), "$$PWD"),
        // `realpath` was given an absolute path.
        (pattern!(r"\$PWD/(~|/|\$PWD)"), "$1"),
    ];
    let mut line = line.to_owned();
    for (pattern, plain) in rows {
        line = pattern.replace_all(&line, plain).into_owned();
    }
    line.replace("$(git rev-parse --show-toplevel)", root)
}

/// A variable that the line itself sets to plain text stands for that from there on.
fn with_variables(line: &str, folder: &str) -> String {
    let assignment = pattern!(
        r#"(?:^|[;&(\n])\s*(?:export )?(\w+)=(?:"([^"`(]*)"|'([^']*)'|([^\s;&|`("']*))\s*(?:;|&&|\n)"#
    );
    let (mut done, mut rest) = (String::new(), line.to_owned());
    for _ in 0..MAX_VARIABLES {
        let Some(parts) = assignment
            .captures(&rest)
            .filter(|it| it[0].len() <= MAX_VALUE_BYTES)
        else {
            break;
        };
        let value = parts
            .iter()
            .skip(2)
            .flatten()
            .next()
            .map_or("", |it| it.as_str());
        let (name, end) = (&parts[1], parts.get(0).map_or(0, |it| it.end()));
        let has_moved = pattern!(r"\b(?:cd|pushd)\b").is_match(&format!("{done}{}", &rest[..end]));
        let value = value.replace("$PWD", if has_moved { "$UNKNOWN" } else { folder });
        // The next assignment of the name ends this one's reach.
        let until = rest[end..]
            .find(&format!("{name}="))
            .map_or(rest.len(), |at| end + at);
        let Ok(uses) = regex_lite::Regex::new(&format!(r"\${name}\b|\$\{{{name}(?::\?[^}}]*)?\}}"))
        else {
            break;
        };
        let spelled = uses.replace_all(&rest[end..until], regex_lite::NoExpand(&value));
        let next = format!("{spelled}{}", &rest[until..]);
        done += &rest[..end];
        rest = next;
        if rest.len() > MAX_LINE_BYTES {
            break;
        }
    }
    done + &rest
}

/// `src/{a,b}` is two words.
fn with_braces(line: &str) -> String {
    let word =
        pattern!(r#"([\w./~*-]{0,256})\{([\w./*-]*(?:,[\w./*-]*){1,16})\}([\w./*-]{0,256})"#);
    if !line.contains('{') || line.len() > MAX_LINE_BYTES {
        return line.into();
    }
    let spelled = word.replace_all(line, |parts: &regex_lite::Captures| {
        let words = parts[2]
            .split(',')
            .map(|it| format!("{}{it}{}", &parts[1], &parts[3]));
        words.collect::<Vec<_>>().join(" ")
    });
    spelled.into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spells_out_what_is_plain() {
        for (line, plain) in [
            (r#"rm "${HOME:?}/a" $HOMEWORK"#, r#"rm "~/a" $HOMEWORK"#),
            ("cd ..; rm $(pwd -P)/a `pwd` ${PWD}", "cd ..; rm ./a . ."),
            (
                r#"rm $(realpath ../a) $(readlink -f "$PWD")"#,
                "rm ./../a .",
            ),
            (r#"rm $(dirname "$PWD") ../$(basename $PWD)"#, "rm ./.. ."),
            ("cd $(git rev-parse --show-toplevel)", "cd /no/such"),
            ("D=$PWD; cd ..; rm $D $DD", "D=.; cd ..; rm /no/such $DD"),
            ("A=x; B=\"$A/y\" && rm ${B}", "A=x; B=\"x/y\" && rm x/y"),
            ("A=x; A=$(mktemp); rm $A", "A=x; A=$(mktemp); rm $A"),
            ("A=x rm $A", "A=x rm $A"),
            ("rm ./{*,.*} {}", "rm ./* ./.* {}"),
        ] {
            let spelled = spelled_out(line, Path::new("/no/such"));
            assert_eq!(spelled, plain);
        }
    }
}
