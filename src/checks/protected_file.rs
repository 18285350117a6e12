use super::{
    Check, DiskChanges, Expectation, Finding, Logs, Method, Objection, POLICY_FILE, Reach, Run,
    Severity,
};
use crate::facts::{Actor, ChangedBy};
use crate::privacy::{Phrase, Untrusted};
use crate::syntax::path::{self, file_name};
use crate::syntax::path_pattern::PathPattern;
use crate::syntax::pattern;
use crate::syntax::shell::Touch;
use foldhash::HashSet;

pub static CHECK: Check = Check {
    name: "protected_file",
    catches: "A change to a protected file",
    logs: Logs::Expecting(Expectation::Protected),
    measures: "An edit, or a command that plainly writes or removes files, changed one that `protected` or \
               `--protected` covers. The policy file and clinescope's hooks are always protected, and the policy \
               file can neither turn that off nor accept it.",
    limit: "From a log alone it cannot see what a script or an MCP server writes, or where a link leads. In the \
            workspace it can.",
    advice: "Change no file that the project's policy, .clinescope.toml, protects, nor that file itself.",
    fix: "take it back with `clinescope undo --file`, or accept it in .clinescope.toml",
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
        .facts
        .revisions
        .iter()
        .filter(|it| it.actor == Actor::Own)
    {
        let Some(file) = revision.file.filter(|file| run.log.is_in_project(*file)) else {
            continue;
        };
        let spelling = run.log.files.spelling(file);
        let finding = match revision.changed_by {
            // Putting all back as git has it changes a file only if that had changes.
            ChangedBy::FolderOrGlob(Touch::Restored) => None,
            // With no look at the disk, a folder or a wildcard counts for what it may reach.
            ChangedBy::Touch(how) if !matches!(run.disk_changes, DiskChanges::Complete(_)) => {
                changed(run, spelling).or_else(|| {
                    protected(run, |it| {
                        it.may_lie_in(
                            spelling,
                            run.log.session.workspace(),
                            run.expected.root(),
                            how,
                        )
                    })
                })
            }
            _ => changed(run, spelling),
        };
        findings.extend(finding.map(|it| it.at_revision(run.log, revision)));
    }
    let on_disk = run.disk_changes.all().iter().filter_map(|it| {
        Some(Finding {
            file: Some(Untrusted::new(&it.spelling)),
            ..changed(run, &it.spelling)?.at(it.call)
        })
    });
    findings.extend(on_disk);
    // A command may reach many files, and a file may be seen in two ways.
    let (mut files, mut commands) = (HashSet::default(), HashSet::default());
    findings.retain(|it| {
        let is_new_file = files.insert((
            it.call,
            it.file.as_ref().map(|file| run.log.normal_path(file.raw())),
        ));
        is_new_file
            && (it
                .call
                .is_some_and(|call| run.log.calls[call].edit().is_some())
                || commands.insert((it.call, it.message().raw())))
    });
    findings
}

fn changed(run: &Run, spelling: &str) -> Option<Finding> {
    own_file(run, spelling).or_else(|| {
        protected(run, |it| {
            it.covers(spelling, run.log.session.workspace(), run.expected.root())
        })
    })
}

fn protected(run: &Run, fits: impl Fn(&PathPattern) -> bool) -> Option<Finding> {
    let pattern = run.expected.protected.iter().find(|it| fits(it))?;
    let evidence = Phrase::from("it matches ") + Phrase::quote(&pattern.text);
    Some(Finding::problem("a call changed a protected file").shown_by(evidence))
}

fn own_file(run: &Run, spelling: &str) -> Option<Finding> {
    let project = run.expected.project.as_ref();
    let named_policy = project.and_then(|it| path::below(it.policy_file.as_ref()?, &it.root));
    let path = run.log.normal_path(spelling);
    let what = if file_name(&path) == POLICY_FILE
        || named_policy.is_some_and(|it| path::ends_with(&path, &it))
    {
        "a call changed the policy file"
    } else if is_our_plugin(&path)
        || project.is_some() && path.to_lowercase().contains("cline") && may_hold_our_hook(&path)
    {
        "a call changed clinescope's hooks"
    } else {
        return None;
    };
    Some(Finding {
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
