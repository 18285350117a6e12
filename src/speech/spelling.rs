//! One spelling for a text and for the phrases that are looked for in it.

#[derive(Clone, Copy, Debug, PartialEq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Script {
    Latin,
    Cyrillic,
    Han,
    Kana,
    Hangul,
}

impl Script {
    /// `None` for a letter that none of our languages has. The letter is folded.
    pub fn of(letter: char) -> Option<Self> {
        Some(match letter {
            'a'..='z' | 'ß' | 'œ' | 'º' | 'ª' => Self::Latin,
            'а'..='я' => Self::Cyrillic,
            '\u{3040}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}' => Self::Kana,
            '\u{3400}'..='\u{9fff}' | '々' => Self::Han,
            '\u{3130}'..='\u{318f}' | '\u{ac00}'..='\u{d7af}' => Self::Hangul,
            _ => return None,
        })
    }
}

/// Whether words are found without regard to spaces in the letter's script.
pub fn is_unspaced(letter: char) -> bool {
    letter >= '\u{3000}' && Script::of(letter).is_some()
}

pub fn is_in_a_word(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

/// In lower case, without accents or Markdown's stars, and with single spaces. People leave accents out.
pub fn folded(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut has_gap = false;
    for c in text.chars().filter(|c| *c != '*').map(plain) {
        if c.is_whitespace() {
            has_gap = true;
            continue;
        }
        let is_spaced = |last: char| !is_unspaced(last) && !is_unspaced(c);
        if std::mem::take(&mut has_gap) && result.chars().next_back().is_some_and(is_spaced) {
            result.push(' ');
        }
        result.push(c);
    }
    result
}

fn plain(c: char) -> char {
    if c.is_ascii() {
        return c.to_ascii_lowercase();
    }
    match c.to_lowercase().next().unwrap_or(c) {
        'à'..='ä' => 'a',
        'ç' => 'c',
        'è'..='ë' => 'e',
        'ì'..='ï' => 'i',
        'ñ' => 'n',
        'ò'..='ö' => 'o',
        'ù'..='ü' => 'u',
        'ё' => 'е',
        '’' | '´' => '\'',
        '“' | '”' | '„' | '«' | '»' | '「' | '」' => '"',
        lower => lower,
    }
}
