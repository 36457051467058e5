fn main() -> std::process::ExitCode {
    diagnose_xtask::main()
}
