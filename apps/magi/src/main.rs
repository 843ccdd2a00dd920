fn main() -> std::process::ExitCode {
    magi_agent::main()
}
