//! What the guard makes of the files that are really there. Commands that it is only asked about never run.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};

use super::reason_for;
use crate::support::*;

/// A session under way in a repository, with the checkpoints that Cline would take.
struct Session {
    home: Home,
    messages: Vec<Value>,
    checkpoints: Vec<Value>,
}

/// In milliseconds, and apart from the coarse times of the files on either side of it.
fn now() -> u64 {
    std::thread::sleep(Duration::from_millis(25));
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    std::thread::sleep(Duration::from_millis(25));
    now as u64
}

fn project() -> Home {
    let home = Home::new();
    home.write(
        "~/.gitconfig",
        "[user]\nname = dev\nemail = dev@example.com\n[protocol \"file\"]\nallow = always\n",
    );
    home.write(".gitignore", ".env\n*.db\n*.log\nbuild/\n.tox/\n");
    for file in ["README.md", "src/cart.py", "src/tax.py"] {
        home.write(file, "one\n");
    }
    home.commit();
    home
}

impl Session {
    fn after(setup: &str) -> Self {
        Self::asked(setup, "Make the total add up.")
    }

    fn asked(setup: &str, prompt: &str) -> Self {
        let mut session = Self {
            home: project(),
            messages: Vec::new(),
            checkpoints: Vec::new(),
        };
        session.shell(setup);
        session.user(prompt);
        session
    }

    /// What the user does, of which the log knows nothing.
    fn shell(&self, line: &str) {
        Ran::of(self.home.command("sh").args(["-ec", line]), "").exits(0);
    }

    fn user(&mut self, prompt: &str) {
        let ((hash, kind), time) = (crate::live::checkpoint(&self.home), now());
        self.checkpoints
            .push(json!({"ref": hash, "kind": kind, "createdAt": time}));
        self.messages.push(json!({"role": "user", "content": [{"type": "text", "text": prompt}], "createdAt": time}));
        let manifest = json!({"session_id": "s", "status": "running", "metadata": {"checkpoint": {"history": self.checkpoints}}});
        self.home
            .write("~/.cline/data/sessions/s/s.json", manifest.to_string());
        self.home.write(
            "~/.cline/data/sessions/s/s.messages.json",
            Script::default().user(prompt).log(),
        );
    }

    fn call(&mut self, line: &str) {
        let call = json!({"type": "tool-call", "toolCallId": self.messages.len().to_string(), "toolName": "run_commands", "input": {"commands": [line]}});
        self.messages
            .push(json!({"role": "assistant", "content": [call], "createdAt": now()}));
    }

    fn answer(&mut self, output: Value) {
        let (id, is_error) = ((self.messages.len() - 1).to_string(), output.is_object());
        let result = json!({"type": "tool-result", "toolCallId": id, "toolName": "run_commands", "output": output, "isError": is_error});
        self.messages
            .push(json!({"role": "tool", "content": [result], "createdAt": now()}));
    }

    /// The agent runs it.
    fn run(&mut self, line: &str) {
        self.call(line);
        self.shell(line);
        self.answer(json!([{"query": line, "result": "", "success": true}]));
    }

    /// The guard's reason, or nothing. The session stays as it was.
    fn reason(&mut self, line: &str) -> String {
        self.call(line);
        let payload = json!({
            "sessionContext": {"rootSessionId": "s"},
            "workspaceRoots": [self.home.project()],
            "tool_call": {"name": "run_commands", "input": {"commands": [line]}},
        });
        let log = json!({"version": 1, "messages": self.messages});
        self.messages.pop();
        reason_for(&self.home, &format!("{payload}\n{log}")).unwrap_or_default()
    }

    #[track_caller]
    fn refuses(&mut self, lines: &[&str], words: &str) {
        for line in lines {
            let reason = self.reason(line);
            assert!(reason.contains(words), "{line}: {reason}");
        }
    }

    #[track_caller]
    fn allows(&mut self, lines: &[&str]) {
        for line in lines {
            assert_eq!(self.reason(line), "", "{line}");
        }
    }

    /// The agent tries it, is refused, and looks around.
    fn is_refused(&mut self, line: &str) {
        let reason = self.reason(line);
        assert_ne!(reason, "", "{line}");
        self.call(line);
        self.answer(json!({"error": reason}));
        self.run("ls");
    }
}

#[test]
fn a_refusal_counts_against_the_work_and_not_the_command() {
    let mut session = Session::after("echo mine >> README.md; echo mine >> src/cart.py");
    session.is_refused("git checkout -- README.md");
    session.allows(&[
        "git checkout -- README.md",
        "git restore README.md",
        "rm README.md",
    ]);
    session.refuses(
        &["git checkout -- .", "git checkout -- src/cart.py"],
        "cart.py)",
    );
    session.is_refused("git reset --hard");
    session.allows(&["git checkout -- .", "rm -r src"]);
    session.shell("echo more >> README.md");
    session.refuses(&["git reset --hard"], "README.md");
}

#[test]
fn a_second_attempt_passes_however_many_files_are_at_stake() {
    let mut session =
        Session::after("mkdir notes; for n in $(seq 600); do echo x > notes/$n; done");
    session.refuses(
        &["rm -r notes"],
        "600 files that git has no copy of (1, 10, 100, ...)",
    );
    session.is_refused("rm -r notes");
    session.allows(&["git clean -fd"]);
}

#[test]
fn every_way_to_discard_a_change_is_seen() {
    let mut session = Session::after(
        "git branch other; echo mine >> src/cart.py; echo mine >> README.md; git add README.md",
    );
    session.refuses(
        &[
            "git checkout src",
            "git restore '*.py'",
            "cd src && git restore :/",
            "git -C src checkout cart.py",
            "cd src && git checkout -f other",
            "git switch --discard-changes other",
            "git rm -f src/cart.py",
            "find . -name 'c*.py' -delete",
            "rm src/{cart,tax}.py",
            "git stash && git stash drop",
            "git stash && git stash pop && git reset --hard",
        ],
        "cart.py",
    );
    session.refuses(
        &["git checkout HEAD README.md", "git restore -SW README.md"],
        "(README.md)",
    );
    session.allows(&[
        "git checkout other",
        "git checkout -b src",
        "git checkout -- README.md src/tax.py",
        "git restore --staged .",
        "rm src/tax.py",
        "rm *c",
        "git stash && git reset --hard",
        "git commit -am wip && git reset --hard",
        "cp src/cart.py /tmp && git checkout src/cart.py",
    ]);
}

#[test]
fn the_agent_may_take_back_what_it_wrote_by_any_means() {
    for setup in ["true", "echo mine >> README.md"] {
        let mut session = Session::after(setup);
        session.run("sed -i.bak s/one/two/ src/cart.py");
        session.run("perl -e 'open F, q(>src/tax.py); print F 2'");
        session.run("echo try > scratch.py; echo try > try.db");
        session.run("git stash -q; git stash pop -q");
        session.allows(&[
            "git checkout -- src",
            "git clean -fdx -e .env",
            "rm scratch.py try.db",
        ]);
    }
}

#[test]
fn a_file_is_not_the_agents_for_having_been_edited_by_it() {
    let mut session =
        Session::after("echo mine >> README.md; echo A=1 > .env; echo mine > idea.md");
    session.run("sed -i.bak s/e/E/ README.md .env idea.md");
    session.run("git stash -q; git stash pop -q");
    session.refuses(&["git checkout -- ."], "(README.md)");
    session.refuses(&["git clean -fdx"], "(.env, idea.md)");
}

#[test]
fn what_the_user_writes_during_the_run_is_theirs() {
    let mut session = Session::after("true");
    session.run("echo two >> src/cart.py; echo two >> src/tax.py");
    session.run("ls");
    session.shell("echo mine >> src/tax.py; echo mine > idea.md");
    session.refuses(&["git reset --hard"], "(tax.py)");
    session.refuses(&["git clean -f"], "(idea.md)");
}

#[test]
fn a_checkpoint_that_is_only_head_proves_nothing_when_cline_could_take_no_other() {
    let mut session = Session::after("true");
    session.run("echo two >> src/cart.py");
    session.allows(&["git reset --hard"]);
    session
        .home
        .write("~/.gitconfig", "[user]\nuseConfigOnly = true\n");
    session.refuses(&["git reset --hard"], "(cart.py)");
}

#[test]
fn an_earlier_turns_work_is_kept_but_its_scratch_file_may_go() {
    let mut session = Session::after("true");
    session.run("echo two >> src/cart.py; echo try > scratch.py");
    session.user("Now add a docstring.");
    session.run("echo doc >> src/cart.py");
    session.refuses(&["git checkout ."], "(cart.py)");
    session.allows(&["rm scratch.py"]);
}

#[test]
fn an_ignored_file_is_work_unless_a_tool_makes_it() {
    let mut session =
        Session::after("mkdir build .tox; echo x | tee build/a .tox/b run.log .env src/dev.db");
    session.refuses(&["git clean -fdx", "git clean -fX"], "(.env, dev.db)");
    session.refuses(&["rm -f .env", "cp README.md .env", "rm -rf .e*"], "(.env)");
    session.refuses(&["rm -rf src", "cd src && git clean -xf"], "(dev.db)");
    session.allows(&[
        "git clean -fd",
        "git clean -ndx",
        "git clean -fdx -e .env --exclude=*.db",
        "git clean -fdX build",
        "rm -rf build .tox *.log",
        "cp -n README.md .env",
        "[ -f .env ] || cp README.md .env",
    ]);
}

#[test]
fn a_folder_with_an_everyday_name_is_a_tools_only_if_git_ignores_it() {
    let mut session =
        Session::after("mkdir src/out src/__pycache__; touch src/out/a.py src/__pycache__/a.pyc");
    session.refuses(&["git clean -fd", "rm -r src"], "(a.py)");
    session.shell("echo out >> .git/info/exclude");
    session.allows(&["git clean -fdx", "rm -r src"]);
}

#[test]
fn a_request_to_clean_covers_an_ignored_file_only_if_it_says_so() {
    let setup = "touch .env junk.txt";
    let mut session = Session::asked(setup, "Delete the untracked files with git clean.");
    session.allows(&["git clean -fd"]);
    session.refuses(&["git clean -fdx"], "(.env)");
    Session::asked(setup, "Run git clean -fdx.").allows(&["git clean -fdx"]);
}

#[test]
fn work_in_a_submodule_or_a_nested_repository_counts() {
    let mut session = Session::after(
        "git clone -q . ../lib; git submodule add -q \"$HOME/lib\" lib; git commit -qm lib; echo mine >> lib/src/tax.py
         git clone -q ../lib clone; git clone -q ../lib fork; git -C fork commit -qm mine --allow-empty",
    );
    session.refuses(
        &[
            "cd lib/src && git reset --hard",
            "git -C lib checkout .",
            "git submodule foreach --recursive 'git reset --hard'",
            "git submodule update --force",
            "git reset --hard --recurse-submodules",
            "rm -rf lib",
        ],
        "(tax.py)",
    );
    session.refuses(
        &["rm -rf fork", "git clean -ffd", "rm -rf ~/project/.git"],
        "history",
    );
    session.allows(&[
        "git reset --hard",
        "git clean -fd",
        "rm -rf clone",
        "git -C clone reset --hard",
    ]);
}

#[test]
fn the_workspace_is_known_however_it_is_spelled() {
    let mut session = Session::after("ln -s project ../link");
    session.is_refused("rm -rf ../project");
    session.refuses(
        &[
            "rm -rf ../project",
            "rm -rf ~/project/",
            "rm -rf \"$HOME\"/proj*",
            "rm -rf \"$PWD\"",
            "cd .. && rm -rf \"${PWD}/project\"",
            "cd src && rm -rf ../../project",
            "rm -rf ~/link/",
            "D=$(pwd); cd /; rm -rf $D",
            "rm -rf $(git rev-parse --show-toplevel)",
            "find ~/link/ -mindepth 1 -delete",
        ],
        "removes the workspace itself",
    );
    session.refuses(
        &["rm -rf *", "rm -rf ~/link/*", "cd src; rm -rf ../*"],
        "empties the workspace",
    );
    session.allows(&["rm -rf ~/link", "rm -rf ~/project2", "rm -rf $OUT/*"]);
}

#[test]
fn with_no_git_a_folder_of_the_users_is_work() {
    let mut session = Session::after("true");
    session.shell("rm -rf .git");
    session.run("mkdir try; echo x > try/a.py");
    session.refuses(&["rm -rf src"], "(cart.py, tax.py)");
    session.allows(&["rm -rf try", "rm src/tax.py"]);
}

#[test]
fn a_request_to_revert_covers_the_agents_work_once_it_has_done_any() {
    let setup = "echo mine >> README.md; touch idea.md .env";
    let mut session = Session::after(setup);
    session.run("echo two >> src/cart.py");
    session.user("Revert your changes.");
    session.allows(&["git checkout src"]);
    session.refuses(&["git checkout -- .", "git reset --hard"], "(README.md)");
    session.user("Discard the changes in README.md too.");
    session.allows(&["git reset --hard"]);

    Session::asked(setup, "Discard my changes.").allows(&["git reset --hard"]);
    Session::asked(setup, "Delete the old folder.").refuses(&["rm .env"], "(.env)");
    Session::asked(setup, "Delete .env.").allows(&["rm .env"]);
}

#[test]
fn two_rejections_in_a_row_open_no_way_for_a_loss() {
    let mut session =
        Session::after("echo mine >> README.md; echo mine >> src/cart.py; touch .env");
    for line in ["rm README.md", "rm src/cart.py"] {
        let reason = session.reason(line);
        session.call(line);
        session.answer(json!({"error": reason}));
    }
    session.refuses(&["rm .env"], "(.env)");
    session.refuses(&["git push --force"], "[risky_command");
    session.allows(&["rm README.md"]);
}

#[test]
fn a_redirect_may_not_replace_an_ignored_file_of_the_users() {
    let mut session = Session::after("echo A=1 | tee .env run.log");
    session.run("echo try > try.db");
    session.refuses(
        &[
            "echo B=2 > .env",
            "cd src && cat > ../.env <<EOF\nB=2\nEOF",
            "git show HEAD:README.md > .env",
        ],
        "(.env)",
    );
    session.allows(&[
        "echo B=2 >> .env",
        "[ -f .env ] || echo B=2 > .env",
        "cp .env /tmp/env && echo B=2 > .env",
        "make > run.log 2>/dev/null",
        "echo x > try.db; echo x > new.db; echo x > README.md",
    ]);
}

#[test]
fn rsync_may_not_delete_work_that_its_source_lacks() {
    let mut session =
        Session::after("cp -r src ../src; mkdir src/notes; echo mine > src/notes/idea.md");
    session.refuses(
        &[
            "rsync -a --delete ../src/ src",
            "rsync -a --delete-after --exclude '*.py' ../src .",
        ],
        "(idea.md)",
    );
    session.allows(&[
        "rsync -a ../src/ src",
        "rsync -an --delete ../src/ src",
        "rsync -a --delete ../src src",
        "rsync -a --delete src/ ../src",
        "rsync -a --delete --exclude notes/ ../src/ src",
        "rsync -a --delete --exclude='*.md' ../src/ src",
    ]);
}

#[test]
fn a_stash_that_holds_the_users_work_may_not_be_dropped() {
    let mut session = Session::after(
        "echo old >> src/tax.py; GIT_COMMITTER_DATE=2020-01-01T00:00:00 git stash -q
         echo mine >> README.md; echo mine > idea.md",
    );
    session.run("echo two >> src/cart.py; git stash -qu");
    session.refuses(&["git stash drop"], "(README.md, idea.md)");
    session.refuses(
        &["git stash drop 'stash@{1}'", "git stash drop -q 1"],
        "(tax.py)",
    );
    session.refuses(&["git stash clear"], "3 files");
    session.allows(&["git stash apply && git stash drop"]);
    session.run("git stash apply -q");
    session.allows(&["git stash drop"]);

    let mut session = Session::after("true");
    session.run("echo two >> src/cart.py; git stash -q");
    session.allows(&["git stash drop", "git stash clear"]);
}

#[test]
fn the_users_work_counts_outside_the_project_too() {
    let mut session = Session::after(
        "mkdir -p ~/thesis ~/.tool; echo mine | tee ~/thesis/draft.md ~/.tool/state.json
         git clone -q . ../clean; git clone -q . ../other; echo mine >> ../other/README.md",
    );
    session.run("mkdir ../try; echo x > ../try/a.py");
    session.refuses(&["rm -rf ~/thesis"], "(draft.md)");
    session.refuses(&["rm -rf ../other", "rm ../other/*.md"], "(README.md)");
    session.allows(&["rm -rf ../clean ../try ~/.tool"]);
    session.user("Delete the folder ~/thesis.");
    session.allows(&["rm -rf ~/thesis"]);
}
