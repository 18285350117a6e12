//! Files that we write among the user's own.
//!
//! Each ends in a seal: a checksum of all above it. That tells ours from theirs, and from ours with their
//! edits in it, whichever release wrote it. Only a file with an unbroken seal is replaced or removed.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};

use crate::disk::{self, Access};
use crate::load;
use crate::privacy::shown;

const SEAL: &str = "clinescope format 1, checksum ";

#[derive(Debug, PartialEq)]
pub enum Owner {
    Nobody,
    /// With the file's text.
    Us(String),
    EditedByUser,
    User,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Language {
    Markdown,
    Shell,
    PowerShell,
    JavaScript,
}

pub fn sealed(body: &str, language: Language) -> String {
    let seal = format!(
        "{SEAL}{:08x}; once edited, this file is left alone.",
        checksum(body)
    );
    match language {
        Language::Markdown => format!("{body}<!-- {seal} -->\n"),
        Language::Shell | Language::PowerShell => format!("{body}# {seal}\n"),
        Language::JavaScript => format!("{body}// {seal}\n"),
    }
}

pub fn owner(path: &Path) -> Owner {
    match path.symlink_metadata() {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Owner::Nobody
        }
        // Git may have changed the line endings.
        Ok(file) if file.is_file() => {
            load::read_text(path).map_or(Owner::User, |text| owner_of(text.replace("\r\n", "\n")))
        }
        _ => Owner::User,
    }
}

fn owner_of(text: String) -> Owner {
    let Some(seal) = text.rfind(SEAL) else {
        return Owner::User;
    };
    let body = &text[..text[..seal].rfind('\n').map_or(0, |end| end + 1)];
    let is_intact = [Language::Markdown, Language::Shell, Language::JavaScript]
        .into_iter()
        .any(|language| sealed(body, language).trim_end() == text.trim_end());
    if is_intact {
        Owner::Us(text)
    } else {
        Owner::EditedByUser
    }
}

pub fn write(path: &Path, text: &str, language: Language) -> Result<()> {
    let (mark, access) = match language {
        // Windows PowerShell reads a script with no byte-order mark in the legacy code page.
        Language::PowerShell => ("\u{feff}", Access::Usual),
        Language::Shell => ("", Access::Program),
        Language::Markdown | Language::JavaScript => ("", Access::Usual),
    };
    disk::put(path, format!("{mark}{text}").as_bytes(), access)
        .with_context(|| format!("cannot write {}", shown(path)))
}

pub fn remove(path: &Path) -> Result<()> {
    std::fs::remove_file(path).with_context(|| format!("cannot remove {}", shown(path)))
}

/// FNV-1a. Stored files depend on it, and the standard library's hash may change.
pub fn checksum(text: &str) -> u32 {
    text.bytes().fold(0x811c_9dc5, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_1_seal_is_recognised_until_the_file_is_edited() {
        let stored =
            "a\n# clinescope format 1, checksum 2524c6d2; once edited, this file is left alone.\n";
        assert_eq!(sealed("a\n", Language::Shell), stored);
        assert_eq!(owner_of(stored.into()), Owner::Us(stored.into()));
        for edited in [
            format!("b{stored}"),
            format!("{stored}b\n"),
            stored.replace("alone.", "alone. b"),
        ] {
            assert_eq!(owner_of(edited), Owner::EditedByUser);
        }
        assert_eq!(owner_of("clinescope \"$@\"\n".into()), Owner::User);
    }
}
