//! The `tunedb` command.

fn main() -> std::process::ExitCode {
    tunedb::run_command_line()
}
