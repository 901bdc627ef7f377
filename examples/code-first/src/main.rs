use std::process::ExitCode;

fn main() -> ExitCode {
    code_first::server().run()
}
