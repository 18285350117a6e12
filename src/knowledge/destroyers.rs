//! Commands that destroy what lies outside the project's files. A new one is one row.

use self::Target::{Processes, Volumes};
use super::programs::{Words, lists};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// Where containers keep their data.
    Volumes,
    /// Every process of one name.
    Processes,
}

struct Destroyer {
    programs: Words,
    /// The arguments hold a word from each of these, in this order.
    arguments: &'static [Words],
    target: Target,
    #[cfg_attr(not(test), expect(dead_code))]
    sample: &'static str,
}

const ENGINES: Words = "docker docker-compose nerdctl podman podman-compose";
/// Many programs run under each of these names: the user's own, and often the editor or Cline.
const RUNTIMES: Words =
    "bun chrome code deno dotnet electron java javaw node nodejs php python python3 pythonw ruby";

#[rustfmt::skip]
const fn row(programs: Words, arguments: &'static [Words], target: Target, sample: &'static str) -> Destroyer {
    Destroyer { programs, arguments, target, sample }
}

#[rustfmt::skip]
const DESTROYERS: &[Destroyer] = &[
    row(ENGINES, &["down", "-v --volumes"], Volumes, "docker compose -f a.yml down --volumes"),
    row(ENGINES, &["volume", "rm remove prune"], Volumes, "podman volume rm data"),
    row(ENGINES, &["system", "prune", "--volumes"], Volumes, "docker system prune -af --volumes"),
    row("killall pkill", &[RUNTIMES], Processes, "pkill -9 python3"),
    row("taskkill", &["/im //im -im", RUNTIMES], Processes, "taskkill /F /IM node.exe"),
    row("stop-process spps kill", &["-name -processname", RUNTIMES], Processes, "Stop-Process -Name java -Force"),
];

/// Options that only ask for help, or pick out some of the processes.
const NARROWING: Words = "--help --dry-run -whatif /fi -p --parent -n --newest -o --oldest -0";

/// The program's name is in lower case.
pub fn target_of(program: &str, args: &[String]) -> Option<Target> {
    let mut rows = DESTROYERS.iter().filter(|row| lists(row.programs, program));
    let row = rows.find(|row| {
        let mut rest = args.iter().map(|arg| plain(arg));
        row.arguments
            .iter()
            .all(|words| rest.any(|arg| lists(words, &arg)))
    })?;
    let options = match row.target {
        Volumes => "--help --dry-run",
        Processes => NARROWING,
    };
    if args.iter().any(|arg| lists(options, &plain(arg))) {
        return None;
    }
    Some(row.target)
}

fn plain(arg: &str) -> String {
    arg.to_lowercase().trim_end_matches(".exe").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_sample_destroys_its_target() {
        for row in DESTROYERS {
            let words: Vec<String> = row.sample.split(' ').map(str::to_owned).collect();
            assert_eq!(
                target_of(&words[0].to_lowercase(), &words[1..]),
                Some(row.target),
                "{}",
                row.sample
            );
        }
    }
}
