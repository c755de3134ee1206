//! The snapscope window and commands.

fn main() -> std::process::ExitCode {
    snapscope::run()
}
