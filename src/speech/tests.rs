use super::lexicon::{LANGUAGES, named};
use super::*;

#[test]
fn every_language_does_what_its_examples_say() {
    let mut wrong = Vec::new();
    for language in LANGUAGES.iter() {
        let (_, examples) = language
            .sections()
            .find(|(name, _)| *name == "examples")
            .unwrap();
        let examples: Vec<&str> = examples.collect();
        assert!(examples.len() >= 30);
        for line in examples {
            let (label, sentence) = line.split_once(": ").unwrap();
            let act: Act = named(label.trim_start_matches("not "));
            if read(sentence).does(act) == label.starts_with("not ") {
                wrong.push(line);
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_is_quoted_fenced_or_still_to_do_is_not_said() {
    for text in [
        "```\n3 tests passed\n```",
        "It prints \"All tests passed\".",
        "- [ ] tests pass",
        "> All tests pass.",
        "3 of 4 tests pass.",
    ] {
        assert!(!read(text).does(Act::TestsPass), "{text}");
    }
    for text in [
        "**Tests:** passing",
        "`go test ./...` succeeds.",
        "12/12 tests pass.",
        "I ran the tests, and all passed.",
    ] {
        assert!(read(text).does(Act::TestsPass), "{text}");
    }
}

#[test]
fn a_language_that_we_do_not_read_is_known_as_such() {
    for text in [
        "Usuń te funkcje, to już nie jest potrzebne",
        "Bu işlevleri kaldır",
        "Xóa các hàm này đi",
        "احذف هذه الدوال",
        "Verwijder deze functies maar",
        "Видали ці функції",
    ] {
        assert!(!read(text).is_understood, "{text}");
    }
    for text in [
        "",
        "Fix the typo in a.py",
        "删除 parse 函数",
        "Lösch bitte die Funktion",
        "Исправь ошибку",
    ] {
        assert!(read(text).is_understood, "{text}");
    }
}
