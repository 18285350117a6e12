//! `clinescope verify`: run the tests in a scratch copy, with the change and without it.

mod progress;

use std::ffi::OsString;
use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use super::choice::Choice;
use super::options::{ConfigFlags, Format};
use super::{Exit, output};
use crate::change::{Author, Basis, FileChange, GitDiff, RunChange};
use crate::facts::Ledger;
use crate::policy::Policy;
use crate::privacy::{escape, masked};
use crate::scratch::{self, process};
use crate::sessions::Machine;
use crate::syntax::shell::VerificationKind;
use crate::verify::{self, Outcome, Parts, Runner, TestCommand};
use crate::workspace::{ProjectPath, Workspace};
use crate::{analysis, render};

#[derive(clap::Args)]
#[command(after_help = "Example: clinescope verify -- pytest -q\n\n\
    With no COMMAND it takes the policy's test_cmd, as the run found it. The workspace is never written, but the command has \
    your rights: the copy is no sandbox.\n\n\
    Exit codes: 0 tested or untested; 1 broken, failing before, or passing only with changed tests; 2 unclear.")]
pub struct VerifyArgs {
    #[command(flatten)]
    choice: Choice,
    /// Try all that has changed since the merge base with REF, and not a session's change
    #[arg(long, value_name = "REF", conflicts_with_all = ["log", "latest"])]
    base: Option<String>,
    /// How long one run of the tests may take
    #[arg(long, value_name = "SECONDS", default_value = "600", value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Show the tests' output as it comes
    #[arg(long)]
    verbose: bool,
    /// The form of the result
    #[arg(long, default_value = "text", value_parser = Format::with(&[]))]
    format: Format,
    #[command(flatten)]
    config: ConfigFlags,
    /// The test command
    #[arg(last = true)]
    command: Vec<OsString>,
}

/// The change to try, and where.
struct Subject {
    workspace: Workspace,
    files: Vec<FileChange>,
    /// The widest test command of the run.
    suggestion: Option<String>,
}

pub fn run(args: VerifyArgs) -> Result<Exit> {
    let machine = Machine::current();
    let subject = match &args.base {
        Some(base) => of_a_branch(base, &machine)?,
        None => of_a_session(&args.choice, &machine)?,
    };
    let runner = runner(&args, &subject)?;
    process::watch_for_interrupt()?;
    scratch::remove_abandoned();
    let findings = verify::verify(
        &subject.workspace,
        Parts::of(&subject.files),
        &runner,
        &|stage, printed, work| progress::during(stage, printed, args.verbose, work),
    )?;
    args.format.print(
        || render::verify::page(&findings),
        || render::verify::json(&findings),
    )?;
    Ok(match findings.outcome {
        Outcome::Tested | Outcome::Untested => Exit::Success,
        Outcome::Broken | Outcome::FailingBefore | Outcome::TestsChanged => Exit::Failure,
        Outcome::Unclear(_) => Exit::Trouble,
    })
}

fn of_a_branch(base: &str, machine: &Machine) -> Result<Subject> {
    let diff = GitDiff::since_the_merge_base(base, machine)?;
    Ok(Subject {
        files: diff.files,
        workspace: diff.workspace,
        suggestion: None,
    })
}

fn of_a_session(choice: &Choice, machine: &Machine) -> Result<Subject> {
    let log = choice.in_this_project()?.open()?;
    let lead = log.whole_run()?;
    let run = analysis::ledger(&lead);
    let workspace = Workspace::of(&lead, machine)
        .context("this is not the session's workspace; run `verify` there")?;
    let change = RunChange::in_workspace(&run, &workspace, machine, 0..lead.calls.len(), &[]);
    if let Basis::Log(why) = &change.basis {
        ensure!(
            !change.ran_a_script,
            "{why}, so the run's change is not known whole; try --base"
        );
    }
    Ok(Subject {
        workspace,
        files: change.files,
        suggestion: widest_test_command(&run),
    })
}

fn widest_test_command(run: &Ledger) -> Option<String> {
    let tests = run
        .verifications
        .iter()
        .filter(|it| it.kind == VerificationKind::Test && it.is_a_commands());
    let widest = tests.max_by_key(|it| it.passed.unwrap_or(0) + it.failed.unwrap_or(0))?;
    let line = &widest.command()?.line;
    // What the user agrees to must be all that runs.
    (escape(&masked(line)) == *line).then_some(line.clone())
}

fn runner(args: &VerifyArgs, subject: &Subject) -> Result<Runner> {
    let workspace = &subject.workspace;
    let here =
        ProjectPath::below(&workspace.root, &workspace.here).unwrap_or(workspace.folder.clone());
    let (command, folder) = if !args.command.is_empty() {
        (TestCommand::Words(args.command.clone()), here)
    } else if let Some((line, folder)) = from_the_policy(args, subject)? {
        (TestCommand::Line(line), folder.unwrap_or(here))
    } else {
        (
            TestCommand::Line(ask_for(subject.suggestion.as_deref())?),
            workspace.folder.clone(),
        )
    };
    Ok(Runner {
        command,
        folder,
        timeout: Duration::from_secs(args.timeout),
    })
}

/// With the policy's folder. No change that the run made to the file counts.
fn from_the_policy(
    args: &VerifyArgs,
    subject: &Subject,
) -> Result<Option<(String, Option<ProjectPath>)>> {
    let policies = args.config.under(Policy::default())?;
    let Some(project) = &policies.named().expected.project else {
        return Ok(None);
    };
    let in_the_project = |place: &str| {
        ProjectPath::below(&subject.workspace.root, &dunce::canonicalize(place).ok()?)
    };
    let path = project.policy_file.as_deref().and_then(in_the_project);
    let change = subject
        .files
        .iter()
        .find(|it| Some(&it.path) == path.as_ref() && it.author != Author::Other);
    let test_cmd = match change {
        None => policies.named().expected.test_cmd.clone(),
        Some(change) if change.before.is_missing() => None,
        Some(change) => {
            let text = change.before.text().context(
                "the run may have changed the policy file; give the test command after --",
            )?;
            policies
                .with_text(&String::from_utf8_lossy(&text))
                .and_then(|it| it.expected.test_cmd)
        }
    };
    Ok(test_cmd.map(|line| (line, in_the_project(&project.root))))
}

/// Nothing from a log is run unless the user, at a terminal, says so.
fn ask_for(suggestion: Option<&str>) -> Result<String> {
    let Some(line) = suggestion else {
        bail!(
            "give the test command, as in `clinescope verify -- npm test`, or set test_cmd in the policy"
        );
    };
    if std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        output::tell(format_args!(
            "The run's widest test command was:\n  {line}\n"
        ));
        if output::confirm("Run it?") {
            return Ok(line.into());
        }
    }
    bail!(
        "give the test command after --, or set test_cmd in the policy; the run's widest was: {line}"
    )
}
