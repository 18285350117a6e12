//! Taking one change out of a file that has changed again since.

use similar::TextMergeConfig;

use crate::workspace::{Provenance, State};

/// `present`, less the change from `before` to `after`. `None` if a later change is in the way.
pub fn without(present: &State, before: &State, after: &State) -> Option<State> {
    if present.is_same_as(after) || present.is_same_as(before) {
        return Some(before.clone());
    }
    let (now, old, new) = (present.version()?, before.version()?, after.version()?);
    if now.is_link() || old.is_link() || new.is_link() {
        return None;
    }
    let [ours, theirs, base] = [present.text()?, before.text()?, after.text()?];
    let merge = TextMergeConfig::default().merge_lines(&base[..], &ours[..], &theirs[..]);
    if merge.is_conflicted() {
        return None;
    }
    let mut bytes = Vec::new();
    merge.to_writer(&mut bytes).ok()?;
    let mode = if now.mode == new.mode {
        old.mode
    } else {
        now.mode
    };
    Some(State::of_bytes(bytes, mode, Provenance::Merge))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workspace::Mode;

    fn merged(texts: [&str; 3]) -> Option<String> {
        let [present, before, after] =
            texts.map(|it| State::of_bytes(it.into(), Mode::Plain, Provenance::Disk));
        String::from_utf8(without(&present, &before, &after)?.text()?).ok()
    }

    #[test]
    fn a_later_line_stays_unless_it_is_the_runs_own_line_changed() {
        let (before, after) = ("a\r\nb\r\nc\r\n", "A\r\nb\r\nc\r\n");
        assert_eq!(
            merged(["A\r\nb\r\nc\r\nd", before, after]).unwrap(),
            "a\r\nb\r\nc\r\nd"
        );
        assert_eq!(merged(["A!\r\nb\r\nc\r\n", before, after]), None);
    }
}
