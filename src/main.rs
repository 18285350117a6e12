use std::process::ExitCode;

fn main() -> ExitCode {
    clinescope::run(std::env::args_os())
}
