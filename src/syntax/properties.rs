//! Seeded property tests: no parser panics on any mix of its own tokens and multi-byte text, and
//! floods that would take a quadratic parser hours come back with the right count.

use super::*;

fn texts(tokens: &'static [&'static str]) -> impl Iterator<Item = String> {
    const NOISE: [&str; 8] = ["\n", "\r\n", " ", "a", "é", "😀", "\0", "İ"];
    let mut rng = fastrand::Rng::with_seed(2026);
    (0..2000).map(move |_| {
        let pieces = (0..rng.usize(..30)).map(|_| {
            if rng.bool() {
                rng.choice(tokens)
            } else {
                rng.choice(&NOISE)
            }
        });
        pieces.flatten().copied().collect()
    })
}

#[test]
fn patch_faults_point_into_the_text() {
    let tokens = &[
        "*** Begin Patch\n",
        "*** End Patch\n",
        "*** Update File: ",
        "*** Add File: ",
        "*** Delete File:",
        "*** Move to: ",
        "*** End of File",
        "***",
        "@@",
        "+",
        "-",
        "EOF",
    ];
    let mut faults_with_a_line = 0;
    for text in texts(tokens) {
        let patch = patch::parse(&text);
        assert!(
            !patch.actions.is_empty() || !patch.faults.is_empty(),
            "{text:?}"
        );
        for line in patch.faults.iter().flat_map(|fault| fault.line) {
            assert!(line <= text.split('\n').count(), "{text:?}");
            faults_with_a_line += 1;
        }
    }
    assert!(faults_with_a_line > 0);
}

#[test]
fn blocks_hold_only_text_of_the_diff() {
    let mut hunks = 0;
    for text in texts(&[
        "------- SEARCH\n",
        "=======\n",
        "+++++++ REPLACE\n",
        "<<< SEARCH>",
        ">>>",
    ]) {
        for hunk in search_replace::parse(&text).hunks {
            assert!(text.contains(hunk.old.trim_end_matches('\n')), "{text:?}");
            hunks += 1;
        }
    }
    assert!(hunks > 0);
}

#[test]
fn only_the_last_xml_call_can_be_open() {
    let mut earlier_calls = 0;
    for text in texts(&[
        "<write_to_file>",
        "</write_to_file>",
        "<content>",
        "</content>",
        "<path>",
        "</path>",
        "<",
        ">",
    ]) {
        let scan = xml_calls::scan(&text, |name| name == "write_to_file");
        for call in scan.calls.iter().rev().skip(1) {
            assert!(call.closed, "{text:?}");
            earlier_calls += 1;
        }
    }
    assert!(earlier_calls > 0);
}

#[test]
fn a_normal_path_has_no_empty_or_dot_components() {
    for text in texts(&["/", "\\", ".", "..", "C:", "/c/", "/mnt/", "~", "//?/"]) {
        for style in [path::Style::Unix, path::Style::Windows] {
            let normal = path::normalise(&text, style);
            assert!(
                !["\\", "//", "/./"].iter().any(|bad| normal.contains(bad)),
                "{text:?} gave {normal:?}"
            );
        }
    }
}

#[test]
fn quoted_text_is_one_shell_word() {
    for text in texts(&[
        "\"", "\\", "&&", "|", ";", "(", ")", "$(", "<<", ">", "@", "#", "cd ", "sh -c ", "C:",
        "rm ",
    ]) {
        assert!(
            shell::parse(&text)
                .iter()
                .all(|step| !(step.only_reads() && step.removes()))
        );
        let steps = shell::parse(&format!("echo '{text}'"));
        assert_eq!((steps.len(), &steps[0].args[0]), (1, &text));
    }
}

#[test]
fn mended_json_always_decodes() {
    for text in texts(&[r"\ud83d", r"\ude00", r"\\", r"\n", "ud83d"]) {
        let mut json = format!("\"{}\"", text.replace(['\n', '\r', '\0'], ""));
        json::mend_half_emoji(&mut json);
        assert!(serde_json::from_str::<String>(&json).is_ok(), "{json}");
    }
}

#[test]
fn floods_are_read_in_one_pass() {
    const N: usize = 100_000;
    let calls = |text: String| {
        xml_calls::scan(&text, |name| name == "write_to_file")
            .calls
            .len()
    };
    assert_eq!(calls("<write_to_file><content>".repeat(N)), 1);
    assert_eq!(calls("<write_to_file></write_to_file>".repeat(N)), N);
    assert_eq!(calls("<é<a".repeat(N)), 0);
    assert_eq!(
        patch::parse(&"*** Begin Patch\n*** Add File: a\n".repeat(N))
            .actions
            .len(),
        N
    );
    assert_eq!(path::normalise(&"a/../".repeat(N), path::Style::Unix), "a");
    assert_eq!(shell::parse(&"$('\"".repeat(N)).len(), 1);
}
