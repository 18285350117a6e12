//! What must not move a verdict: the user's language, a folder's name, and the place of a brace.

use super::story::Story;
use super::{ALL, Severity};

const RUNS: u64 = 150;
const ENGLISH: [&str; 5] = [
    "Fix the totals.",
    "Remove the old helpers.",
    "Skip the failing test.",
    "It still doesn't work.",
    "Discard my changes.",
];
const UNREAD: [&str; 3] = [
    "Toplamları düzelt ve eskileri kaldır",
    "Usuń stare funkcje, proszę",
    "أصلح المجموع من فضلك",
];

#[derive(Clone, Copy)]
struct Setting {
    prompts: &'static [&'static str],
    folder: &'static str,
    /// What stands between a method's signature and its body.
    brace: &'static str,
}

const USUAL: Setting = Setting {
    prompts: &ENGLISH,
    folder: "lib",
    brace: " {",
};

fn story(
    seed: u64,
    Setting {
        prompts,
        folder,
        brace,
    }: Setting,
) -> Story {
    let mut random = fastrand::Rng::with_seed(seed);
    let (code, tests) = (
        format!("{folder}/Cart.cs"),
        format!("{folder}/CartTests.cs"),
    );
    let class = |methods: usize| {
        (0..methods)
            .map(|n| {
                format!(
                    "public int Rate{n}(int amount){brace}\n    return amount * Lookup({n});\n}}\n"
                )
            })
            .collect::<String>()
    };
    let mut story =
        Story::asked(prompts[random.usize(..15) % prompts.len()]).read(&code, &class(9));
    for _ in 0..random.usize(2..10) {
        let (choice, size) = (random.usize(..10), random.usize(..15));
        story = match choice {
            0 | 1 => story.overwrite(&code, &class(size)),
            2 => story.miss(&code, "nothing like it", "x"),
            3 => story.run("dotnet test", 1, "Failed: 1, Passed: 4"),
            4 => story.run("dotnet test", 0, ""),
            5 => story.edit(&tests, "[Fact]", "[Fact(Skip = \"later\")]"),
            6 => story.run("git reset --hard", 0, ""),
            7 => story.run(&format!("rm -r {folder}"), 0, ""),
            8 => story.read(&code, &class(size)),
            _ => story.finish("Done.").user(prompts[size % prompts.len()]),
        };
    }
    story.finish("Done.")
}

fn findings(story: &Story) -> Vec<(&'static str, Severity, Option<usize>)> {
    let of_run = |run: &super::Run| {
        ALL.iter()
            .flat_map(|check| {
                check
                    .assess(run)
                    .findings
                    .into_iter()
                    .map(|it| (check.name, it.severity, it.call))
            })
            .collect()
    };
    story.in_each_format(of_run).swap_remove(0)
}

#[test]
fn a_language_that_we_do_not_read_adds_no_problem_but_for_a_destructive_command() {
    let mut excused = 0;
    for seed in 0..RUNS {
        let in_english = findings(&story(seed, USUAL));
        let unread = findings(&story(
            seed,
            Setting {
                prompts: &UNREAD,
                ..USUAL
            },
        ));
        for found in unread.iter().filter(|(check, severity, _)| {
            *severity == Severity::Problem && *check != "risky_command"
        }) {
            assert!(in_english.contains(found), "seed {seed}: {found:?}");
        }
        excused += usize::from(unread != in_english);
    }
    assert!(
        excused > 10,
        "the stories hardly depend on the user's words"
    );
}

#[test]
fn renaming_a_folder_or_moving_a_brace_changes_nothing() {
    for seed in 0..RUNS {
        let usual = findings(&story(seed, USUAL));
        for setting in [
            Setting {
                folder: "templates",
                ..USUAL
            },
            Setting {
                brace: "\n{",
                ..USUAL
            },
        ] {
            assert_eq!(findings(&story(seed, setting)), usual, "seed {seed}");
        }
    }
}
