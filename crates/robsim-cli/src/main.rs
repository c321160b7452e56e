fn main() -> std::process::ExitCode {
    robsim_cli::run(std::env::args_os()).into()
}
