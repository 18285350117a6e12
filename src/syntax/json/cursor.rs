//! One pass through JSON, in which a value that is not wanted yet is skipped at little cost.

use std::borrow::Cow;

use jiter::{Jiter, JiterError, JiterErrorType, JsonErrorType, LinePosition, Peek};
use serde::de::IgnoredAny;

use super::{Json, Object};

pub struct Cursor<'a> {
    /// From where the parser started.
    text: &'a str,
    parser: Jiter<'a>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Object,
    List,
    Other,
}

#[derive(Debug, PartialEq)]
pub enum Flaw {
    CutOff,
    /// It may be JSON, but is not what the reader wants.
    Unwanted,
    /// With how many bytes follow the place.
    Syntax(JsonErrorType, usize),
}

type Parsed<T> = Result<T, Flaw>;

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self {
            text,
            parser: Jiter::new(text.as_bytes()),
        }
    }

    /// Nothing but white space may follow what `read` takes.
    pub fn read_all<T>(text: &'a str, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let mut cursor = Self::new(text);
        let value = read(&mut cursor)?;
        cursor.step(Jiter::finish).map(|()| value)
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.parser.current_index()..]
    }

    pub fn shape(&mut self) -> Parsed<Shape> {
        Ok(match self.step(Jiter::peek)? {
            Peek::Object => Shape::Object,
            Peek::Array => Shape::List,
            _ => Shape::Other,
        })
    }

    pub fn value(&mut self) -> Parsed<Json<'a>> {
        let peek = self.step(Jiter::peek)?;
        let from = self.rest();
        match self.step(|parser| parser.known_skip(peek)) {
            // One odd tool input must not cost a whole log, and serde_json skips to any depth.
            Err(flaw @ Flaw::Syntax(JsonErrorType::RecursionLimitExceeded, _)) => {
                let mut values = serde_json::Deserializer::from_str(from).into_iter::<IgnoredAny>();
                values
                    .next()
                    .transpose()
                    .map_err(|error| if error.is_eof() { Flaw::CutOff } else { flaw })?;
                *self = Self::new(&from[values.byte_offset()..]);
            }
            skipped => skipped?,
        }
        Ok(self.since(from))
    }

    /// `None` for null.
    pub fn optional(&mut self) -> Parsed<Option<Json<'a>>> {
        Ok(Some(self.value()?).filter(|value| value.raw() != "null"))
    }

    pub fn object(&mut self) -> Parsed<Object<'a>> {
        let mut object = Object::default();
        self.members(|cursor, key| cursor.value().map(|value| object.0.push((key, value))))?;
        Ok(object)
    }

    /// Any value, with its members if it is an object.
    pub fn opened(&mut self) -> Parsed<(Json<'a>, Object<'a>)> {
        if self.shape()? != Shape::Object {
            return Ok((self.value()?, Object::default()));
        }
        let from = self.rest();
        let members = self.object()?;
        Ok((self.since(from), members))
    }

    fn since(&self, earlier_rest: &'a str) -> Json<'a> {
        Json(&earlier_rest[..earlier_rest.len() - self.rest().len()])
    }

    /// `read` gets each key, and must take its value.
    pub fn members(
        &mut self,
        mut read: impl FnMut(&mut Self, Cow<'a, str>) -> Parsed<()>,
    ) -> Parsed<()> {
        self.expect(Shape::Object)?;
        let mut next = self.key(Jiter::known_object)?;
        while let Some(key) = next {
            read(self, key)?;
            next = self.key(Jiter::next_key)?;
        }
        Ok(())
    }

    /// `read` must take one value each time.
    pub fn items(&mut self, mut read: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(Shape::List)?;
        let mut next = self.step(Jiter::known_array)?;
        while next.is_some() {
            read(self)?;
            next = self.step(Jiter::array_step)?;
        }
        Ok(())
    }

    /// The parser only lends a key. Unless it had escapes to decode, what it lends is a part of the text.
    fn key(
        &mut self,
        next: impl for<'p> FnOnce(&'p mut Jiter<'a>) -> Result<Option<&'p str>, JiterError>,
    ) -> Parsed<Option<Cow<'a, str>>> {
        let text = self.text;
        let kept = |key: &str| {
            let start = key.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
            let in_text = text.get(start..start.wrapping_add(key.len()));
            in_text.map_or_else(|| key.to_owned().into(), Cow::Borrowed)
        };
        self.step(|parser| Ok(next(parser)?.map(kept)))
    }

    fn expect(&mut self, shape: Shape) -> Parsed<()> {
        if self.shape()? == shape {
            Ok(())
        } else {
            Err(Flaw::Unwanted)
        }
    }

    fn step<T>(&mut self, step: impl FnOnce(&mut Jiter<'a>) -> Result<T, JiterError>) -> Parsed<T> {
        use JsonErrorType::*;
        step(&mut self.parser).map_err(|error| match error.error_type {
            JiterErrorType::JsonError(
                EofWhileParsingList
                | EofWhileParsingObject
                | EofWhileParsingString
                | EofWhileParsingValue,
            ) => Flaw::CutOff,
            JiterErrorType::JsonError(kind) => {
                Flaw::Syntax(kind, self.text.len().saturating_sub(error.index))
            }
            JiterErrorType::WrongType { .. } => Flaw::Unwanted,
        })
    }
}

impl Flaw {
    /// What is wrong with the syntax of `text`, and where.
    pub fn in_syntax_of(&self, text: &str) -> Option<String> {
        let Self::Syntax(kind, bytes_after) = self else {
            return None;
        };
        Some(format!(
            "{kind} at {}",
            LinePosition::find(text.as_bytes(), text.len() - bytes_after)
        ))
    }
}
