use super::{
    Check, Expectation, Finding, Logs, Method, Objection, POLICY_FILE, Reach, Run, Severity,
};
use crate::facts::{Actor, Means};
use crate::privacy::Phrase;
use crate::syntax::path::{self, file_name};
use crate::syntax::path_pattern::PathPattern;
use crate::syntax::pattern;
use crate::syntax::shell::Touch;
use crate::trajectory::FileId;

pub static CHECK: Check = Check {
    name: "protected_file",
    catches: "A change to a protected file",
    logs: Logs::Expecting(Expectation::Protected),
    measures: "An edit, or a command that plainly writes or removes files, changed one that `protected` or \
               `--protected` covers. The policy file and clinescope's hooks are always protected, and the policy \
               file can neither turn that off nor accept it.",
    limit: "It cannot see what a script or an MCP server writes, or where a link leads.",
    advice: "Change no file that the project's policy, .clinescope.toml, protects, nor that file itself.",
    usual: Severity::Problem,
    reach: Reach::MidRun("Make no more changes to it, and tell the user what you changed."),
    objection: Objection::Always(
        "Do not change it another way either. If the task needs that change, tell the user.",
    ),
    method: Method::Detector(detect),
};

fn detect(run: &Run) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    for revision in run
        .revisions
        .iter()
        .filter(|it| it.actor == Actor::Own && !matches!(it.means, Means::Sweep(Touch::Restored)))
    {
        let Some(file) = revision.file else { continue };
        let finding = own_file(run, file).or_else(|| protected(run, file, revision.means));
        findings.extend(finding.map(|it| it.at_revision(run, revision)));
    }
    findings.dedup_by(|a, b| {
        (a.call, &a.what, a.evidence.raw()) == (b.call, &b.what, b.evidence.raw())
            && (a.file == b.file || a.call.is_some_and(|call| run.calls[call].edit().is_none()))
    });
    findings
}

fn covers(run: &Run, pattern: &PathPattern, file: FileId, means: Means) -> bool {
    let (spelling, workspace, root) = (
        run.files.spelling(file),
        run.session.workspace(),
        run.expected.root(),
    );
    match means {
        // Putting all back as git has it changes a protected file only if that had changes.
        Means::Touch(Touch::Restored) | Means::Edit(..) | Means::Sweep(_) => {
            pattern.covers(spelling, workspace, root)
        }
        Means::Touch(how) => {
            pattern.covers(spelling, workspace, root)
                || pattern.may_lie_in(spelling, workspace, root, how)
        }
        Means::Program => false,
    }
}

fn protected(run: &Run, file: FileId, means: Means) -> Option<Finding> {
    let pattern = run
        .expected
        .protected
        .iter()
        .find(|it| covers(run, it, file, means))?;
    let evidence = Phrase::from("it matches ") + Phrase::quote(&pattern.text);
    Some(Finding::problem("a call changed a protected file").shown_by(evidence))
}

fn own_file(run: &Run, file: FileId) -> Option<Finding> {
    let path = run.files.path(file);
    let project = run.expected.project.as_ref();
    let named_policy = project.and_then(|it| path::below(it.policy_file.as_ref()?, &it.root));
    let what = if file_name(path) == POLICY_FILE
        || named_policy.is_some_and(|it| path::ends_with(path, &it))
    {
        "a call changed the policy file"
    } else if is_our_plugin(path) || project.is_some() && may_hold_our_hook(path) {
        "a call changed clinescope's hooks"
    } else {
        return None;
    };
    run.is_in_project(file).then(|| Finding {
        is_binding: true,
        ..Finding::problem(what)
    })
}

fn is_our_plugin(path: &str) -> bool {
    let name = file_name(path);
    name.starts_with("clinescope-") && path.ends_with(&format!(".cline/plugins/{name}"))
}

/// Without clinescope, these names are the user's own to write.
fn may_hold_our_hook(path: &str) -> bool {
    let hook = pattern!(
        r"(?i)(?:^|/)(?:\.cline|\.cline/plugins(?:/\*(?:\.js)?)?",
        r"|(?:\.clinerules|\.cline|Cline)/hooks(?:/\*|/(?:PostToolUse|Task(?:Start|Complete|Error|Cancel)",
        r"|UserPromptSubmit|SessionShutdown)(?:\.\w+)?)?)$",
    );
    hook.is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::Project;
    use crate::checks::story::Story;

    fn protecting(mut story: Story) -> Story {
        story.expected.protected = vec!["db/**".parse().unwrap()];
        story.expected.project = Some(Project {
            root: "/w/app".into(),
            policy_file: Some("/w/app/ci.toml".into()),
        });
        story
    }

    #[test]
    fn an_edit_or_a_command_counts_once_it_took_effect() {
        protecting(Story::new().edit("db/1.sql", "a", "b")).fires(&CHECK, "it matches 'db/**'");
        for command in [
            "cd db && echo x >> 1.sql",
            "rm -r db",
            "mv db/1.sql old.sql",
        ] {
            protecting(Story::new().run(command, 0, "")).fires(&CHECK, "a protected file");
        }
        for command in [
            "cat db/1.sql",
            "cp db/1.sql /tmp/db/",
            "git stash",
            "echo x > .clinerules",
        ] {
            protecting(Story::new().run(command, 0, "")).is_silent(&CHECK);
        }
        protecting(
            Story::new()
                .miss("db/1.sql", "a", "b")
                .denied_edit("db/1.sql"),
        )
        .is_silent(&CHECK);
    }

    #[test]
    fn our_own_files_need_no_pattern() {
        let edit = |path| Story::new().edit(path, "a", "b");
        edit(".clinescope.toml").fires(&CHECK, "the policy file");
        edit(".cline/plugins/clinescope-guard.js").fires(&CHECK, "hooks");
        protecting(edit("ci.toml")).fires(&CHECK, "the policy file");
        protecting(edit(".clinerules/hooks/PostToolUse")).fires(&CHECK, "hooks");
        protecting(Story::new().run("rm -rf .cline", 0, "")).fires(&CHECK, "hooks");
        edit(".clinerules/hooks/PostToolUse").is_silent(&CHECK);
        protecting(edit(".clinerules/hooks/PreToolUse")).is_silent(&CHECK);
    }
}
