use std::process::ExitCode;

fn main() -> ExitCode {
    shop::server().run()
}
