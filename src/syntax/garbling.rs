//! Text that was read in one encoding and saved in another.

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

/// Whether `now` is `sound` with its letters beyond ASCII damaged.
pub fn is_garbled(sound: &str, now: &str) -> bool {
    let Some(start) = sound.find(|c: char| !c.is_ascii()) else {
        return false;
    };
    let (lead, rest) = sound.split_at(start);
    let Some(changed) = now.strip_prefix(lead) else {
        return false;
    };
    !sound.contains('\u{fffd}')
        && sound != now
        && (has_marks_for_letters(rest, changed) || is_misread(rest, changed))
}

fn has_marks_for_letters(sound: &str, now: &str) -> bool {
    let [ascii_before, ascii_now] =
        [sound, now].map(|it| it.replace(|c: char| !c.is_ascii() || c == '?', ""));
    let [marks_before, marks_now] = [sound, now].map(|it| it.matches(['?', '\u{fffd}']).count());
    // One more question mark may be meant.
    marks_now > marks_before + usize::from(!now.contains('\u{fffd}')) && ascii_before == ascii_now
}

fn is_misread(sound: &str, now: &str) -> bool {
    [WINDOWS_1252, WINDOWS_1251, GBK, BIG5, SHIFT_JIS, EUC_KR]
        .iter()
        .any(|encoding| {
            let (misread, _) = encoding.decode_without_bom_handling(sound.as_bytes());
            let opening: String = misread.chars().take(2).collect();
            !opening.contains('\u{fffd}') && now.starts_with(&opening)
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tells_damage_from_a_change_of_words() {
        for (sound, now) in [
            ("a = 'café'", "a = 'cafÃ©'"),
            ("// 订单状态", "// 璁㈠崟鐘舵??"),
            ("# 你好", "# ??"),
            ("über", "\u{fffd}ber"),
        ] {
            assert!(is_garbled(sound, now), "{now}");
        }
        for (sound, now) in [
            ("// 订单状态", "// 订单编号"),
            ("a = 'café'", "a = 'cafe'"),
            ("# 好吗", "# 好吗?"),
            ("plain", "pl??n"),
        ] {
            assert!(!is_garbled(sound, now), "{now}");
        }
    }
}
