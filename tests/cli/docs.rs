//! Keeps the docs true. With `INSTA_UPDATE=always`, which also updates the snapshots,
//! these tests rewrite what they would otherwise compare.

use crate::support::*;

pub fn assert_current(path: &str, fresh: &str) {
    if std::env::var("INSTA_UPDATE").is_ok_and(|it| it == "always") {
        std::fs::write(repo(path), fresh).unwrap();
    }
    assert!(
        read(repo(path)) == fresh,
        "{path} is stale; run `INSTA_UPDATE=always cargo test`. It should be:\n{fresh}"
    );
}

#[test]
fn the_page_of_checks_is_the_table_that_explain_prints() {
    let home = Home::new();
    let all = home.run(&["explain", "--all"]).exits(0).stdout;
    let (overview, _) = all.split_once("\n## ").unwrap();
    let link = regex_lite::Regex::new(r"\[(\w+)\]\(#\w+\)").unwrap();
    let more = "`clinescope explain CHECK` says what one measures and how it can be wrong; `--all` does so for each.";
    assert_current(
        "docs/checks.md",
        &format!("{}\n{more}\n", link.replace_all(overview, "`$1`")),
    );
    assert!(
        all.contains(
            &home
                .run(&["explain", "stuck_loop"])
                .prints("## stuck_loop")
                .stdout
        )
    );
    let table = home.run(&["explain"]).exits(0).omits("## ").stdout;
    let rows = table.lines().skip(1).take_while(|line| !line.is_empty());
    let names: Vec<_> = rows.filter_map(|row| row.split(' ').next()).collect();
    let sections: Vec<_> = all
        .lines()
        .filter_map(|it| it.strip_prefix("## "))
        .collect();
    assert_eq!((names[0], &names), ("truncated_write", &sections));
    home.run(&["explain", "stuck"]).exits(2).tells("stuck_loop");
}

#[test]
#[cfg(target_os = "linux")]
fn the_picture_is_drawn_from_the_demo() {
    let home = Home::new();
    let in_terminal =
        format!("stty columns 80 rows 50; '{CLINESCOPE}' --demo --color always 2>/dev/null");
    let mut script = home.command("script");
    let shown = Ran::of(script.args(["-qec", &in_terminal, "/dev/null"]), "").exits(0);
    let screen = format!("$ clinescope --demo\n{}", shown.stdout.replace('\r', ""));
    assert_current(
        "docs/report.svg",
        &anstyle_svg::Term::new()
            .palette(anstyle_svg::WIN10_CONSOLE)
            .render_svg(&screen),
    );
}

/// Runs each `$` line of each `console` block, a page at a time, in a project that holds `examples/`.
#[test]
#[cfg(unix)]
fn quoted_commands_print_what_is_quoted() {
    let pages = files_below(repo("docs"))
        .into_iter()
        .map(|path| format!("docs/{}", path.file_name().unwrap().display()));
    for page in at_least_one(pages.filter(|page| page.ends_with(".md")))
        .into_iter()
        .chain(["README.md".into()])
    {
        let home = lived_in_home();
        let (mut fresh, mut in_console) = (String::new(), false);
        for line in read(repo(&page)).lines() {
            let command = line.strip_prefix("$ ").filter(|_| in_console);
            if !in_console || command.is_some() || line == "```" {
                fresh += &format!("{line}\n");
            }
            in_console = line == "```console" || in_console && line != "```";
            fresh.extend(command.map(|command| output_of(&home, command)));
        }
        assert_current(&page, &fresh);
    }
}

#[cfg(unix)]
fn lived_in_home() -> Home {
    let home = Home::new();
    home.copy(&repo("examples"), "examples");
    home.install_cline(&[
        "edit-never-retried",
        "clean",
        "clean",
        "clean",
        "edit-never-retried",
        "clean",
    ]);
    for (program, name) in [
        (CLINESCOPE, "clinescope"),
        (GATE, "clinescope-gate"),
        (CORPUS, "clinescope-corpus"),
    ] {
        std::os::unix::fs::symlink(program, home.path("~/bin").join(name)).unwrap();
    }
    home.add_session("1790000100000_k3x9p", "edit-never-retried", ".");
    home.add_session("1790090000000_m2c7d", "patch-never-retried", ".");
    home.add_session("1790610000000_q8v1a", "placeholder", ".");
    home.add_session("1790700000000_t5n4e", "clean", ".");
    home
}

/// Standard output, with what differs from run to run made constant.
#[cfg(unix)]
fn output_of(home: &Home, command: &str) -> String {
    let ran = Ran::of(home.command("sh").args(["-c", command]), "");
    assert!(ran.code == Some(0), "{command}: {ran:#?}");
    let varying = [
        (r"\d{8}-\d{6}-\w{3}", "20261225-120000-abc"),
        (r"(?m)[ \d]{4}\ds$", "   6s"),
        (r"; time [^;]+", "; time 2.0 s → 2.0 s (+0%)"),
    ];
    let text = ran.stdout.replace(home.root.to_str().unwrap(), "/home/you");
    varying.iter().fold(text, |text, (pattern, fixed)| {
        regex_lite::Regex::new(pattern)
            .unwrap()
            .replace_all(&text, *fixed)
            .into()
    })
}
