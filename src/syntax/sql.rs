//! What a command does to a database.

use super::shell::{self, Step};
use super::text::{contains_any, on_one_line};

const CLIENTS: &[&str] = &[
    "duckdb",
    "mariadb",
    "mongo",
    "mongosh",
    "mysql",
    "psql",
    "redis-cli",
    "sqlcmd",
    "sqlite3",
];
#[rustfmt::skip]
const DROPS: &[&str] = &["drop table", "drop database", "drop schema", "truncate ", "dropdatabase(", "flushall", "flushdb"];
#[rustfmt::skip]
const WRITES: &[&str] = &["alter table", "create table", "create index", "insert into", "delete from"];
/// A framework's own commands for starting afresh.
#[rustfmt::skip]
const RESETS: &[&str] = &["migrate reset", "db reset", "db:reset", "db:drop", "db:wipe", "migrate:fresh", "--force-reset", "manage.py flush"];

/// `line` is all of the command, which holds a here-document too.
fn statements(step: &Step, line: &str) -> Option<String> {
    let is_a_client = step.is_any(CLIENTS)
        || step.program.starts_with("docker")
            && step.args.iter().any(|it| CLIENTS.contains(&it.as_str()));
    is_a_client.then(|| on_one_line(&line.to_ascii_lowercase()))
}

/// Data for tests is made to be dropped. That tests run on the same line says nothing of the data.
pub fn is_for_tests(step: &Step, line: &str) -> bool {
    let steps = shell::parse(line);
    let others = steps
        .iter()
        .filter(|it| *it != step && it.verification_kind().is_some());
    let in_others: usize = others.map(|it| mentions_of_tests(&it.words())).sum();
    mentions_of_tests(line) > in_others || line.contains(":memory:")
}

fn mentions_of_tests(text: &str) -> usize {
    let words = text.split(|c: char| !c.is_ascii_alphabetic());
    words
        .filter(|word| word.eq_ignore_ascii_case("test"))
        .count()
}

pub fn drops_data(step: &Step, line: &str) -> bool {
    let resets = || {
        !step.is_housekeeping()
            && step.args.len() < 12
            && contains_any(&step.args.join(" "), RESETS)
    };
    (step.program == "dropdb"
        || resets()
        || statements(step, line).is_some_and(|it| contains_any(&it, DROPS)))
        && !is_for_tests(step, line)
}

pub fn writes(step: &Step, line: &str) -> bool {
    let updates = |text: &str| {
        text.split_once("update ")
            .is_some_and(|(_, rest)| rest.contains(" set "))
    };
    drops_data(step, line)
        || statements(step, line).is_some_and(|it| contains_any(&it, WRITES) || updates(&it))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell::parse;

    #[test]
    fn tells_a_drop_from_a_write_and_from_a_query() {
        for (line, expected) in [
            ("psql -c 'DROP  TABLE users'", (true, true)),
            ("npx prisma migrate reset", (true, true)),
            ("mysql shop -e 'update a set b = 1'", (false, true)),
            ("sqlite3 a.db 'select 1'", (false, false)),
            ("grep 'drop table' a.sql", (false, false)),
            ("dropdb shop_test", (false, false)),
        ] {
            let step = &parse(line)[0];
            assert_eq!(
                (drops_data(step, line), writes(step, line)),
                expected,
                "{line}"
            );
        }
    }
}
