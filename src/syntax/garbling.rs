//! Text that was read in one encoding and saved in another.

use encoding_rs::{BIG5, EUC_KR, GBK, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252};

/// Whether `now` is `sound` with its letters beyond ASCII damaged.
pub fn is_garbled(sound: &str, now: &str) -> bool {
    let Some(start) = sound
        .find(|c: char| !c.is_ascii())
        .filter(|_| !sound.contains('\u{fffd}') && sound != now)
    else {
        return false;
    };
    let (lead, rest) = sound.split_at(start);
    let Some(changed) = now.strip_prefix(lead) else {
        return false;
    };
    let skeleton = |text: &str| text.replace(|c: char| !c.is_ascii() || c == '?', "");
    let marks = |text: &str| text.matches(['?', '\u{fffd}']).count();
    let is_blotted = marks(changed) > marks(rest) + usize::from(!changed.contains('\u{fffd}'))
        && skeleton(rest) == skeleton(changed);
    let is_misread = |encoding: &&'static encoding_rs::Encoding| {
        let (misread, _) = encoding.decode_without_bom_handling(rest.as_bytes());
        let opening: String = misread.chars().take(2).collect();
        !opening.contains('\u{fffd}') && changed.starts_with(&opening)
    };
    is_blotted
        || [WINDOWS_1252, WINDOWS_1251, GBK, BIG5, SHIFT_JIS, EUC_KR]
            .iter()
            .any(is_misread)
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
