use std::process::ExitCode;

fn main() -> ExitCode {
    let command = ["clinescope", "corpus"].map(Into::into);
    clinescope::run(command.into_iter().chain(std::env::args_os().skip(1)))
}
