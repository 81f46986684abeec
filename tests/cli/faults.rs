use super::{answer, run, write};

#[test]
fn a_file_that_loads_itself_is_stopped() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder, "second.pleat", ":load first.pleat");
    let finished = run(
        &[
            "-q",
            &write(&folder, "first.pleat", ":load ./second.pleat\n1 + 1"),
        ],
        "",
    );
    assert!(
        finished.status == 1
            && finished.stderr.contains("loads itself")
            && finished.stdout == "2\n",
        "{}",
        finished.stderr
    );
}

#[test]
fn a_file_that_cannot_be_written_is_an_error_and_leaves_nothing() {
    let folder = tempfile::tempdir().unwrap();
    for path in [
        folder.path().join("missing/saved.pleat"),
        folder.path().to_owned(),
    ] {
        assert!(
            answer(&format!(":save --force {}", path.display()))["message"]
                .as_str()
                .unwrap()
                .contains("cannot write")
        );
    }
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_reported() {
    let full = std::fs::File::options()
        .write(true)
        .open("/dev/full")
        .unwrap();
    let output = super::pleat(&["-e", "x + 0"])
        .stdout(full)
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("cannot write the output")
    );

    // A limit on the size of files stands in for a disk that fills while a session is saved.
    let folder = tempfile::tempdir().unwrap();
    let path = write(&folder, "saved.pleat", "earlier: u8\n");
    let limited = format!(
        "trap '' XFSZ; ulimit -f 0; exec '{}' --json",
        env!("CARGO_BIN_EXE_pleat")
    );
    let finished = super::finish(
        std::process::Command::new("sh").args(["-c", &limited]),
        format!("x: u8; :save --force {path}"),
    );
    assert!(
        finished.stdout.contains("cannot write"),
        "{}",
        finished.stdout
    );
    assert_eq!(
        (
            std::fs::read_to_string(path).unwrap().as_str(),
            std::fs::read_dir(folder.path()).unwrap().count()
        ),
        ("earlier: u8\n", 1)
    );
}

#[test]
#[cfg(unix)]
fn a_solver_that_is_missing_dies_hangs_or_prints_nonsense_decides_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let prove = || {
        super::finish(
            super::pleat(&["--json", "--solver", "z3", "--timeout", "1"])
                .env("PATH", folder.path()),
            ":prove (x: u32) * 2 => x << 1",
        )
    };
    assert!(prove().status == 2 && prove().stderr.contains("not installed"));
    for (script, is_told) in [
        ("kill -9 $$", true),
        ("echo what", true),
        ("echo sat; echo '((x #x00000001))'", true),
        ("exec /bin/sleep 60", false),
    ] {
        install_solver(&folder, script);
        let verdict = prove().objects().pop().unwrap();
        assert!(
            verdict["verdict"] == "proved" && verdict["method"] != "solver",
            "{script}: {verdict}"
        );
        assert_eq!(
            verdict.get("warnings").is_some(),
            is_told,
            "{script}: {verdict}"
        );
    }
}

/// Makes a shell script the `z3` of `folder`.
#[cfg(unix)]
fn install_solver(folder: &tempfile::TempDir, script: &str) {
    let path = write(folder, "source", format!("#!/bin/sh\n{script}\n"));
    // A file that this process has had open for writing may be busy for a while, so another process makes the program.
    let mut install = std::process::Command::new("install");
    assert!(
        install
            .args(["-m", "755", &path])
            .arg(folder.path().join("z3"))
            .status()
            .unwrap()
            .success()
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_solver_ends_with_a_pleat_that_is_killed() {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("pipe");
    assert!(
        std::process::Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    // The solver holds the pipe open as long as it lives, and writes to it only if it lives long.
    let script = format!(
        "[ \"$1\" = --version ] && exit; exec 3>{}; /bin/sleep 5 3>&-; echo alive >&3",
        pipe.display()
    );
    install_solver(&folder, &script);
    let mut command = super::pleat(&["--solver", "z3", "-e", ":prove (x: u32) * 2 => x << 1"]);
    let mut child = command.env("PATH", folder.path()).spawn().unwrap();
    let reader = std::fs::File::open(&pipe).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(std::io::read_to_string(reader).unwrap(), "");
}

#[test]
fn endless_errors_end_when_their_reader_has_gone() {
    use std::io::Write;
    let (reader, writer) = std::io::pipe().unwrap();
    let mut command = super::pleat(&[]);
    let mut child = command
        .stdin(std::process::Stdio::piped())
        .stdout(writer.try_clone().unwrap())
        .stderr(writer)
        .spawn()
        .unwrap();
    drop((reader, command));
    let mut input = child.stdin.take().unwrap();
    assert!(
        (0..1_000_000).any(|_| input.write_all(b"x +;\n").is_err()),
        "pleat read on"
    );
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_factorial_or_an_increment_is_an_error_of_its_own_line() {
    for (line, cause) in [("5!", "no factorial"), ("i++", "no `++`")] {
        let found = run(&["--json"], format!("{line}\n1 + 1")).objects();
        assert!(
            found[0]["message"].as_str().unwrap().contains(cause) && found[1]["result"] == "2",
            "{found:?}"
        );
    }
}
