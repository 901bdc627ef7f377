use std::process::ExitCode;

fn main() -> ExitCode {
    conformance::server().run()
}
