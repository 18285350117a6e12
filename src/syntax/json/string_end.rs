//! Finds where a string ends, for the strings that a log is mostly made of.
//!
//! A JSON parser stops at each escape, and code has one every few bytes. This goes on past the common ones.

use wide::u8x16;

const LANES: usize = 16;

/// The length, with its quotes, of the valid string that starts `json`. `None` leaves it to the parser.
pub fn length(json: &[u8]) -> Option<usize> {
    // Starts with the byte before the next one to look at. If that is a backslash, it starts an escape.
    let mut rest = json;
    loop {
        rest = &rest[first_stop(rest)?..];
        match rest {
            [b'\\', b'\\', b'"', ..] => return Some(json.len() - rest.len() + 3),
            [b'\\', b'\\', b' '..=u8::MAX, ..] => rest = &rest[2..],
            [_, b'"', ..] => return Some(json.len() - rest.len() + 2),
            _ => return None,
        }
    }
}

/// The position before the first closing quote, control character or rarer escape. The last few bytes are not searched.
fn first_stop(bytes: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        let window = bytes.get(at..=at + LANES)?;
        let (before, these) = (*window.first_chunk()?, *window.last_chunk()?);
        match stops(u8x16::new(before), u8x16::new(these)) {
            0 => at += LANES,
            bits => return Some(at + bits.trailing_zeros() as usize),
        }
    }
}

/// One bit for each of the `bytes`.
fn stops(before: u8x16, bytes: u8x16) -> i32 {
    let is = |byte| bytes.cmp_eq(u8x16::splat(byte));
    let escaped = before.cmp_eq(u8x16::splat(b'\\')).move_mask();
    let common = (is(b'n') | is(b'"') | is(b't') | is(b'r')).move_mask();
    let control = bytes.min(u8x16::splat(b' ' - 1)).cmp_eq(bytes).move_mask();
    escaped & !common | !escaped & is(b'"').move_mask() | control
}

#[cfg(test)]
mod tests {
    use super::*;

    const PADDING: &str = "                  ";

    #[test]
    fn passes_common_escapes_and_leaves_the_others() {
        for string in [r#""""#, r#""a\n\t\r\"b\" é""#, r#""C:\\a\\\\b\\\"\\""#] {
            let json = format!("{string}{PADDING}");
            assert_eq!(length(json.as_bytes()), Some(string.len()), "{string}");
        }
        for string in [
            r#""\u00e9""#,
            r#""\x""#,
            "\"\n\"",
            "\"\\\\\n\"",
            r#""open\""#,
        ] {
            let json = format!("{string}{PADDING}");
            assert_eq!(length(json.as_bytes()), None, "{string}");
        }
    }

    #[test]
    fn never_disagrees_with_the_parser() {
        let pieces = [
            "\\",
            "\\\\",
            "\\n",
            "\"",
            "n",
            "u",
            "é",
            "\n",
            "code ",
            "more code ",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut answered = 0;
        for _ in 0..20_000 {
            let inside: String = (0..random.usize(..12))
                .filter_map(|_| random.choice(pieces))
                .collect();
            let json = format!("\"{inside}\"{PADDING}");
            let Some(length) = length(json.as_bytes()) else {
                continue;
            };
            let mut parser = jiter::Jiter::new(json.as_bytes());
            let parsed = parser.next_skip().map(|()| parser.current_index());
            assert_eq!(parsed.ok(), Some(length), "{json}");
            answered += 1;
        }
        assert!(answered > 5000, "{answered}");
    }
}
