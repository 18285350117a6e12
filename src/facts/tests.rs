use super::*;
use crate::checks::story::Story;

/// What `look` sees, once both formats agree on it.
#[track_caller]
fn seen<T: PartialEq + std::fmt::Debug>(story: Story, look: impl Fn(&Ledger) -> T) -> T {
    let mut all = story.in_each_format(|run| look(run));
    assert_eq!(all.first(), all.last(), "the formats disagree");
    all.swap_remove(0)
}

fn edited() -> Story {
    Story::new()
        .read("a.py", "x = 1\ny = 2")
        .edit("a.py", "x = 1", "x = 3")
}

fn changes(story: Story) -> Vec<String> {
    let line = |run: &Ledger, it: NetChange| {
        format!(
            "{} {} {:?} {:?}",
            run.path_in_project(it.file),
            it.status.name(),
            it.added,
            it.removed
        )
    };
    seen(story, |run| {
        run.net_changes(0..run.calls.len())
            .map(|it| line(run, it))
            .collect()
    })
}

#[test]
fn a_net_change_is_from_the_first_version_to_the_last() {
    assert_eq!(
        changes(edited().edit("a.py", "x = 3", "x = 4")),
        ["a.py changed Some(1) Some(1)"]
    );
    assert!(changes(edited().edit("a.py", "x = 3", "x = 1")).is_empty());
    assert_eq!(
        changes(edited().run("mv a.py b.py", 0, "")),
        ["b.py moved Some(1) Some(1)"]
    );
    assert_eq!(
        changes(edited().run("rm *.py", 0, ""))[0],
        "a.py deleted Some(0) Some(2)"
    );
    assert_eq!(
        changes(edited().run("sed -i s/a/b/ a.py", 0, "")),
        ["a.py changed None None"]
    );
    assert_eq!(
        changes(Story::new().create("b.py", "1\n2")),
        ["b.py added Some(2) Some(0)"]
    );
    assert!(changes(Story::new().run("rm -rf node_modules; echo > /tmp/a.py", 0, "")).is_empty());
}

#[test]
fn checked_is_what_came_of_the_last_change_to_code() {
    for (story, expected) in [
        (
            Story::new().create("a.md", "x").run("pytest", 1, ""),
            Checked::NoCode,
        ),
        (edited(), Checked::None),
        (
            edited().run("pytest --version", 0, "pytest 8"),
            Checked::None,
        ),
        (
            edited().run("pytest", 0, "").edit("a.py", "y = 2", "y = 5"),
            Checked::None,
        ),
        (
            edited()
                .run("pytest", 0, "")
                .edit("a.py", "y = 2", "# why\ny = 2"),
            Checked::Passed,
        ),
        (
            edited().run("pytest | tail", 0, "1 failed, 2 passed in 1s"),
            Checked::Failed,
        ),
        (
            edited().run("cargo test | tail", 0, "error: could not compile `a`"),
            Checked::Failed,
        ),
        (edited().run("pytest | tail", 0, ""), Checked::Unclear),
        (
            edited().run("pytest", 1, "").run("ruff check", 0, ""),
            Checked::Failed,
        ),
        (
            edited().run("python a.py", 1, "").run("pytest", 0, ""),
            Checked::Passed,
        ),
        (edited().user("I get:\nKeyError: 'x'"), Checked::Failed),
    ] {
        assert_eq!(seen(story, |run| run.checked()), expected);
    }
}

#[test]
fn effects_have_their_own_outcomes() {
    let story = Story::new().run(
        "npm i a && git commit -m x && git push",
        1,
        "1 file changed\nerror: failed to push some refs",
    );
    let effects = seen(story, |run| {
        run.effects
            .iter()
            .map(|it| (it.kind, it.outcome))
            .collect::<Vec<_>>()
    });
    assert_eq!(
        effects,
        [
            (EffectKind::Install, EffectOutcome::Ok),
            (EffectKind::Commit, EffectOutcome::Ok),
            (EffectKind::Push, EffectOutcome::Failed)
        ]
    );
}

#[test]
fn a_replayed_file_is_what_the_same_edits_make_of_a_real_one() {
    for seed in 0..100 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut lines: Vec<String> = (0..8).map(|n| format!("line {n};")).collect();
        let mut story = Story::new().read("a.c", &lines.join("\n"));
        for step in 0..6 {
            let (at, new) = (random.usize(..lines.len()), format!("step {step};"));
            story = match random.usize(..3) {
                0 => story.miss("a.c", "absent", &new),
                1 => story.denied_edit("a.c"),
                _ => story.edit("a.c", &std::mem::replace(&mut lines[at], new.clone()), &new),
            };
        }
        let end = |run: &Ledger| {
            run.at_the_end(run.files_named("a.c")[0])
                .whole_text()
                .map(|it| it.trim_end().to_owned())
        };
        assert_eq!(seen(story, end), Some(lines.join("\n")), "seed {seed}");
    }
}
