fn main() -> std::process::ExitCode {
    pleat::main()
}
