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
    /// Near such a name, but as likely to be something else. It is masked where it stands, and no more.
    Doubtful,
    /// Random-looking text, which may as well be an id.
    Opaque,
}

impl SecretKind {
    /// Whether something says that it is a credential.
    pub fn is_vouched_for(self) -> bool {
        !matches!(self, Self::Doubtful | Self::Opaque)
    }
}

impl Secret {
    pub(super) fn new(range: Range<usize>, kind: SecretKind) -> Self {
        Self { range, kind }
    }
}
