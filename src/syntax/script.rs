//! Whether a script may write files, as far as its text tells.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::{path, pattern, text};

/// The pattern is slow, so it is tried only on lines with one of these.
#[rustfmt::skip]
static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| text::search_for([
    "write", "Write", "File", "rename", "replace", "remove", ".rm", "unlink", "open", "shutil", "inplace",
    "file_put_contents", "-Content", "sed -", "perl -",
]));

/// A script that names a temporary file is taken to write only there, unless it also reads a file that it could write back.
pub fn may_write(text: &str) -> bool {
    let writes = pattern!(
        r#"\.write_(?:text|bytes)\(|\b(?:write|append|copy)File(?:Sync)?\(|\b(?:File|IO|fs|os|ioutil)\.(?:[Ww]rite|rename|replace|remove|rm|unlink)"#,
        r#"|\bopen[ (][^\n]*, ?(?:mode ?= ?)?["'](?:[wax][bt+]*|r\+b?|\+?>>?[^"'\n]*)["']|\.open\(["'][wa]b?["']\)|\bshutil\.(?:move|copy|rmtree)|inplace ?= ?(?:True|1)"#,
        r"|\.(?:unlink|rename)\(|file_put_contents|\b(?:Set|Add)-Content|Out-File|\b(?:sed|perl) -p?i",
    );
    if !text::lines(text).any(|line| WORDS.is_match(line) && writes.is_match(line)) {
        return false;
    }
    let names_a_scratch_file = text.split(['"', '\'', ' ']).any(path::is_temporary)
        || text::contains_any(text, &["tempfile", "tmpdir", "mkdtemp"]);
    !names_a_scratch_file || text.contains(".replace(")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_a_script_that_writes_from_one_that_looks() {
        for text in [
            "p.write_text(p.read_text().upper())",
            "with open(name, mode='a') as f: pass",
            "fs.promises.writeFile(name, text)",
            "open F, '>', $name",
            "File.write('a.rb', text)",
            "os.remove(name)",
        ] {
            assert!(may_write(text), "{text}");
        }
        for text in [
            "print(open('a').read())",
            "sys.stdout.write('a')",
            "open('/tmp/out', 'w')",
        ] {
            assert!(!may_write(text), "{text}");
        }
    }
}
