//! Our own words: numbers with their units, and the name that was probably meant.

/// "1 call", "2 calls".
pub fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}

pub fn times(n: usize) -> String {
    match n {
        1 => "once".into(),
        2 => "twice".into(),
        n => format!("{n} times"),
    }
}

pub fn dollars(cost: f64) -> String {
    if cost > 0.0 && cost < 0.005 {
        return "<$0.01".into();
    }
    format!("${cost:.2}")
}

/// The known name that `given` is most likely a misspelling of.
pub fn nearest<'a>(given: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_lowercase();
    let likeness = |name: &str| {
        rapidfuzz::distance::damerau_levenshtein::normalized_similarity(
            given.chars(),
            name.to_lowercase().chars(),
        )
    };
    let candidates = known.into_iter().map(|name| (likeness(name), name));
    let (likeness, name) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= 0.5).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn suggests_only_a_near_name() {
        let tools = ["editor", "read_files"];
        assert_eq!(nearest("read_fils", tools), Some("read_files"));
        assert_eq!(nearest("zzz", tools), None);
    }
}
