//! JSON that stays unread until asked for, and that answers `None` to a wrong guess about its shape.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

/// One value, borrowed from the text that holds it.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(transparent)]
pub struct Json<'a>(#[serde(borrow)] pub &'a RawValue);

/// An object's members, in the order written.
#[derive(Default)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, Json<'a>)>);

/// A string that is borrowed unless it holds escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Str<'a>(#[serde(borrow)] pub Cow<'a, str>);

impl<'a> Json<'a> {
    pub const NULL: Self = Self(RawValue::NULL);

    pub fn parse(text: &'a str) -> Option<Self> {
        serde_json::from_str(text).ok()
    }

    pub fn raw(self) -> &'a str {
        self.0.get()
    }

    pub fn text(self) -> Option<Cow<'a, str>> {
        let Str(text) = self
            .raw()
            .starts_with('"')
            .then(|| serde_json::from_str(self.raw()).ok())??;
        Some(text)
    }

    pub fn string(self) -> Option<String> {
        self.text().map(Cow::into_owned)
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
        self.raw()
            .starts_with('[')
            .then(|| serde_json::from_str(self.raw()).ok())?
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
        let parsed = text
            .trim_start()
            .starts_with('{')
            .then(|| serde_json::from_str(text).ok());
        parsed.flatten().unwrap_or_default()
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

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Members;

        impl<'de> Visitor<'de> for Members {
            type Value = Object<'de>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
                let mut members = Vec::new();
                while let Some((Str(key), value)) = map.next_entry()? {
                    members.push((key, value));
                }
                Ok(Object(members))
            }
        }

        deserializer.deserialize_map(Members)
    }
}

/// The objects of a list, as far as it is whole.
pub fn objects_so_far(text: &str) -> Vec<Object<'_>> {
    struct Items<'list, 'de>(&'list mut Vec<Object<'de>>);

    impl<'de> Visitor<'de> for Items<'_, 'de> {
        type Value = ();

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
            while let Some(item) = list.next_element()? {
                self.0.push(item);
            }
            Ok(())
        }
    }

    let mut items = Vec::new();
    let _ = serde_json::Deserializer::from_str(text).deserialize_seq(Items(&mut items));
    items
}

/// Replaces each lone surrogate escape with U+FFFD, in place.
///
/// Cline cuts long text by UTF-16 units, which can leave half an emoji that serde_json refuses.
pub fn mend_half_emoji(json: &mut String) {
    const ESCAPE_LEN: usize = r"\ud83d".len();
    let unit_at = |json: &str, at: usize| {
        let digits = json.get(at..at + ESCAPE_LEN)?.strip_prefix(r"\u")?;
        u16::from_str_radix(digits, 16).ok()
    };
    let mut from = 0;
    while let Some(found) = memchr::memmem::find(&json.as_bytes()[from..], br"\u") {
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
    fn a_wrong_guess_is_none() {
        let object = Object::parse(r#"{"a": [1], "b": null, "c": "x\ny", "d": 2}"#);
        assert!(object.string("a").is_none() && object.get("b").is_none());
        assert_eq!(
            (object.string("c").unwrap().as_str(), object.scalar("d")),
            ("x\ny", Some(2))
        );
    }
}
