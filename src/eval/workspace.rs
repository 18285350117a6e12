//! The folder that a trial works in: laying it out, and seeing whether the work in it was done.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result};

use super::arm::Arm;
use super::credentials::Credentials;
use super::folder::TrialFolder;
use super::scenario::Scenario;
use crate::agent::hooks;
use crate::load;
use crate::privacy::{quote, quote_path, shown};
use crate::scratch::process::{self, End};

pub fn lay_out(scenario: &Scenario, arm: Arm, workspace: &Path) -> Result<()> {
    std::fs::create_dir_all(workspace)?;
    copy_template(&scenario.template, workspace).with_context(|| shown(&scenario.template))?;
    if let Some(rules) = arm.rules {
        rules.copy_to(workspace)?;
    }
    if arm.guard == Some(true) {
        hooks::install_guard(workspace, &std::env::current_exe()?)?;
    }
    Ok(())
}

/// The output folder may lie in a repository, which git must not find from the workspace.
pub fn enter(command: &mut Command, folder: &TrialFolder) {
    command
        .current_dir(folder.workspace())
        .env("PWD", folder.workspace());
    command.env("GIT_CEILING_DIRECTORIES", &folder.0);
    command.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE");
}

/// Links are copied as what they point to, so that the agent cannot write through one.
fn copy_template(template: &Path, workspace: &Path) -> Result<()> {
    if !template.exists() {
        return Ok(());
    }
    for entry in walkdir::WalkDir::new(template)
        .follow_links(true)
        .min_depth(1)
    {
        let entry = entry?;
        let copy = workspace.join(entry.path().strip_prefix(template)?);
        if entry.file_type().is_dir() {
            std::fs::create_dir(copy)?;
        } else if entry.file_type().is_file() {
            std::fs::copy(entry.path(), copy)?;
        }
    }
    Ok(())
}

pub fn file_failures(scenario: &Scenario, workspace: &Path) -> Vec<String> {
    let mut failures = Vec::new();
    for file in &scenario.expected_files {
        if find_inside(workspace, file).is_none() {
            let name = quote_path(file);
            failures.push(format!("expectedFiles: {name} does not exist"));
        }
    }
    for content in &scenario.expected_content {
        let path = find_inside(workspace, &content.file).filter(|it| it.is_file());
        let fault = match path.and_then(|it| load::read_text(&it).ok()) {
            Some(text) if text.contains(&content.contains) => continue,
            Some(_) => format!("does not contain {}", quote(&content.contains)),
            None => "does not exist".into(),
        };
        let name = quote_path(&content.file);
        failures.push(format!("expectedContent: {name} {fault}"));
    }
    failures
}

/// A link that leads out of the workspace is not the file that was asked for.
fn find_inside(workspace: &Path, file: &str) -> Option<PathBuf> {
    let root = workspace.canonicalize().ok()?;
    let found = workspace.join(file).canonicalize().ok();
    found.filter(|path| path.starts_with(root))
}

pub fn last_line(output: &str) -> Option<&str> {
    output.lines().rfind(|line| !line.trim().is_empty())
}

/// Runs the scenario's own test of the work, and says how it failed.
pub fn verify_failure(
    scenario: &Scenario,
    folder: &TrialFolder,
    credentials: &Credentials,
) -> Result<Option<String>> {
    let Some(line) = &scenario.verify else {
        return Ok(None);
    };
    let (mut command, output) = (
        process::in_shell(line),
        File::create(folder.verify_output())?,
    );
    enter(&mut command, folder);
    command.env(
        "CLINESCOPE_SCENARIO",
        std::path::absolute(&scenario.folder)?,
    );
    command
        .stdin(Stdio::null())
        .stdout(output.try_clone()?)
        .stderr(output);
    let fault = match process::run(&mut command, &folder.0, scenario.limit()).context("verify")? {
        End::Exited(status) if status.success() => return Ok(None),
        End::Exited(status) => status
            .code()
            .map_or("was killed".into(), |code| format!("exited with {code}")),
        End::Killed | End::Interrupted => "did not end in time".into(),
    };
    let output = load::read_text(&folder.verify_output()).unwrap_or_default();
    let words = last_line(&output).map(|line| format!(": {}", quote(&credentials.hide(line))));
    Ok(Some(format!(
        "verify: {} {fault}{}",
        quote(line),
        words.unwrap_or_default()
    )))
}
