use std::process::Command;

#[test]
#[ignore = "the other test runs it in a process of its own"]
fn program() {
    super::main().unwrap();
}

#[test]
fn it_explains_a_miss_reports_a_step_and_succeeds() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let ran = command.args(["--ignored", "--nocapture"]).env_clear().output().unwrap();
    let [stdout, stderr] = [ran.stdout, ran.stderr].map(|it| String::from_utf8(it).unwrap());
    assert!(ran.status.success(), "{stdout}{stderr}");
    assert_eq!(stdout.matches(" is false: expected [_, 2], found [2, 3]").count(), 1, "{stdout}");
    assert!(stdout.contains("2 hits, 2 compilations"), "{stdout}");
    assert_eq!(stderr.matches("error[error-returned]: column 1 is not finite").count(), 1);
    for part in ["16 |     centred / spread", "div(centred: Matrix { shape: [2, 2], values: [-1.0"]
    {
        assert!(stderr.contains(part), "{stderr}");
    }
}
