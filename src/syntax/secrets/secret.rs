//! A secret that was found.

use std::ops::Range;

#[derive(Debug, PartialEq)]
pub struct Secret {
    pub range: Range<usize>,
    pub kind: SecretKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SecretKind {
    /// A key with its issuer's prefix, such as "a GitHub token".
    Issued(&'static str),
    PrivateKey,
    UrlPassword,
    /// The value of something called a password, a token or a key.
    Named,
    /// Random-looking text, which may as well be an id.
    Opaque,
}
