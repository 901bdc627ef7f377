use std::process::ExitCode;

fn main() -> ExitCode {
    lab::server().run()
}
