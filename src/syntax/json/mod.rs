//! JSON that stays unread until asked for, and that answers `None` to a wrong guess about its shape.

mod cursor;

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::LazyLock;

use jiter::Jiter;
use memchr::memmem::Finder;
use smallvec::SmallVec;

pub use cursor::{Cursor, Flaw, Shape};

/// One value, borrowed from the text that holds it.
#[derive(Clone, Copy, Debug)]
pub struct Json<'a>(&'a str);

/// An object's members, in the order written. Most have a few, and a log has several objects for each call.
#[derive(Clone, Default)]
pub struct Object<'a>(pub SmallVec<[(Cow<'a, str>, Json<'a>); 5]>);

impl<'a> Json<'a> {
    pub const NULL: Self = Self("null");

    pub fn parse(text: &'a str) -> Option<Self> {
        Cursor::read_all(text, Cursor::value).ok()
    }

    pub fn raw(self) -> &'a str {
        self.0
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if memchr::memchr(b'\\', inner.as_bytes()).is_none() {
            return Some(inner.into());
        }
        // The parser decodes into a buffer. That of a huge string is handed on, and not copied.
        if inner.len() >= 1 << 20 {
            let mut decoder = Jiter::with_tape(self.0.as_bytes(), Vec::with_capacity(inner.len()));
            decoder.next_str().ok()?;
            return String::from_utf8(decoder.into_tape()).ok().map(Cow::Owned);
        }
        thread_local!(static SCRATCH: Cell<Vec<u8>> = Cell::default());
        let mut decoder = Jiter::with_tape(self.0.as_bytes(), SCRATCH.take());
        let text = decoder.next_str().ok()?.to_owned();
        SCRATCH.set(decoder.into_tape());
        Some(text.into())
    }

    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
    }

    /// The start of a string that goes on past `stored_bytes`. It is cut at a space, which no escape holds.
    pub fn opening(self, stored_bytes: usize) -> Option<String> {
        let rest = self.0.as_bytes().get(stored_bytes..)?;
        let kept = &self.0[..stored_bytes + memchr::memchr(b' ', rest)?];
        Json(&[kept, "\""].concat()).string()
    }

    /// A string as its text, and all else as JSON.
    pub fn plain(self) -> String {
        self.string().unwrap_or_else(|| self.raw().to_owned())
    }

    /// A number or a boolean.
    pub fn scalar<T: std::str::FromStr>(self) -> Option<T> {
        self.raw().parse().ok()
    }

    pub fn list(self) -> Option<Vec<Self>> {
        let mut items = Vec::new();
        let read = Cursor::new(self.0).items(|cursor| cursor.value().map(|item| items.push(item)));
        read.ok().map(|()| items)
    }

    /// A list's items, or any other value as the only one.
    pub fn items(self) -> Vec<Self> {
        self.list().unwrap_or_else(|| vec![self])
    }

    /// Empty for anything but an object.
    pub fn object(self) -> Object<'a> {
        Object::parse(self.raw())
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.object().get(key)
    }
}

impl<'a> Object<'a> {
    /// Empty for anything but an object.
    pub fn parse(text: &'a str) -> Self {
        Cursor::read_all(text, Cursor::object).unwrap_or_default()
    }

    /// A member that is null counts as absent.
    pub fn get(&self, key: &str) -> Option<Json<'a>> {
        let (_, value) = self.0.iter().rev().find(|(name, _)| name == key)?;
        (value.raw() != "null").then_some(*value)
    }

    pub fn first_of(&self, keys: &[&str]) -> Option<Json<'a>> {
        keys.iter().find_map(|key| self.get(key))
    }

    pub fn string(&self, key: &str) -> Option<String> {
        self.get(key)?.string()
    }

    pub fn scalar<T: std::str::FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.scalar()
    }

    pub fn object(&self, key: &str) -> Self {
        self.get(key).map(Json::object).unwrap_or_default()
    }
}

/// The objects of a list, as far as it is whole.
pub fn objects_so_far(text: &str) -> Vec<Object<'_>> {
    let mut items = Vec::new();
    let _ = Cursor::new(text).items(|cursor| cursor.object().map(|item| items.push(item)));
    items
}

/// Replaces each lone surrogate escape with U+FFFD, in place.
///
/// Cline cuts long text by UTF-16 units, which can leave half an emoji that JSON parsers refuse.
pub fn mend_half_emoji(json: &mut String) {
    const ESCAPE_LEN: usize = r"\ud83d".len();
    let unit_at = |json: &str, at: usize| {
        let digits = json.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    static ESCAPES: LazyLock<Finder> = LazyLock::new(|| Finder::new(br"\u"));
    let mut from = 0;
    while let Some(found) = ESCAPES.find(&json.as_bytes()[from..]) {
        let at = from + found;
        from = at + 2;
        let is_itself_escaped =
            json[..at].bytes().rev().take_while(|&b| b == b'\\').count() % 2 == 1;
        match (unit_at(json, at), unit_at(json, at + ESCAPE_LEN)) {
            _ if is_itself_escaped => {}
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => from = at + 2 * ESCAPE_LEN,
            (Some(0xD800..=0xDFFF), _) => json.replace_range(at..at + ESCAPE_LEN, r"\ufffd"),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mends_lone_halves_and_nothing_else() {
        let mut json =
            r#""\ud83d \ud83d\ude00 \uDE00 \\ud83d \u00e9 \ud83d\ud83d\ude00""#.to_owned();
        mend_half_emoji(&mut json);
        assert_eq!(
            Json::parse(&json).unwrap().text().unwrap(),
            "\u{fffd} 😀 \u{fffd} \\ud83d é \u{fffd}😀"
        );
    }

    #[test]
    fn a_huge_string_is_decoded_like_a_small_one() {
        let text = "start é\n\"".repeat(200_000) + "end";
        let stored = serde_json::to_string(&text).unwrap();
        assert!(Json::parse(&stored).unwrap().text().unwrap() == text);
    }

    #[test]
    fn an_opening_never_ends_inside_an_escape() {
        let json = Json::parse(r#""a\\\ud83d\ude00é\" b\n c""#).unwrap();
        let mut openings: Vec<_> = (0..30).map(|bytes| json.opening(bytes)).collect();
        openings.dedup();
        let expected = [Some("a\\😀é\""), Some("a\\😀é\" b\n"), None];
        assert_eq!(openings, expected.map(|it| it.map(String::from)));
    }

    #[test]
    fn a_key_may_have_escapes_and_a_value_any_depth() {
        let deep = "[".repeat(5000) + &"]".repeat(5000);
        let text = format!(r#"{{"a\"é" : {deep}, "\u0062":2}}"#);
        let object = Object::parse(&text);
        assert_eq!(
            (object.get("a\"é").unwrap().raw(), object.scalar("b")),
            (&*deep, Some(2))
        );
    }

    #[test]
    fn every_start_of_a_value_is_cut_off_and_no_worse() {
        let text = r#"{"a": [true, null, -1.5e+3, "\u00e9\ud83d\ude00\n"], "b": {}}"#;
        for end in 0..text.len() {
            assert_eq!(
                Cursor::read_all(&text[..end], Cursor::value).err(),
                Some(Flaw::CutOff),
                "{}",
                &text[..end]
            );
        }
    }

    #[test]
    fn a_wrong_guess_is_none() {
        let object = Object::parse(r#"{"a": [1], "b": null, "c": "x\ny", "d": 2}"#);
        assert!(object.string("a").is_none() && object.get("b").is_none());
        assert_eq!(
            (object.string("c").unwrap().as_str(), object.scalar("d")),
            ("x\ny", Some(2))
        );
    }
}
