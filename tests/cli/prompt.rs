//! The prompt, through a real pseudo-terminal.

use rexpect::session::{PtySession, spawn_command};
use std::path::Path;

struct Prompt(PtySession);

impl Prompt {
    fn start(home: &Path) -> Prompt {
        let mut command = super::pleat(&[]);
        command
            .env("HOME", home)
            .env("XDG_DATA_HOME", home.join("data"))
            .env("XDG_CONFIG_HOME", home.join("config"))
            .env("TERM", "xterm")
            .env("NO_COLOR", "1");
        Prompt(spawn_command(command, Some(60_000)).unwrap())
    }

    fn ready(home: &Path) -> Prompt {
        let mut prompt = Prompt::start(home);
        prompt.expect(":help lists").wait();
        prompt
    }

    /// Waits until a new line is being read, which is when the editor turns bracketed paste on.
    fn wait(&mut self) -> &mut Prompt {
        self.expect("\x1b[?2004h")
    }

    fn keys(&mut self, keys: &str) -> &mut Prompt {
        self.0.send(keys).unwrap();
        self.0.flush().unwrap();
        self
    }

    fn expect(&mut self, text: &str) -> &mut Prompt {
        self.0.exp_string(text).unwrap();
        self
    }

    fn ask(&mut self, line: &str, answer: &str) -> &mut Prompt {
        self.keys(line)
            .keys("\r")
            .expect("\x1b[?2004l")
            .expect(answer)
            .wait()
    }

    fn leave(&mut self, keys: &str) {
        self.keys(keys).0.exp_eof().unwrap();
    }
}

fn history(home: &Path) -> std::path::PathBuf {
    home.join(if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        "data"
    })
    .join("pleat/history")
}

#[test]
fn a_first_session_goes_well() {
    let home = tempfile::tempdir().unwrap();
    let mut prompt = Prompt::ready(home.path());
    prompt
        .ask("help", ":why")
        .ask("x^2", "is xor")
        .ask("sqrt(1, 2)", "takes 1 argument");
    prompt.keys("(y +\r").ask("0) * 1", "= y : i32");
    prompt
        .keys("1u8 + 1.0")
        .expect("  : f64")
        .keys("\x03")
        .wait();
    prompt
        .keys("\x1b[200~z: f16\nz * 1\x1b[201~")
        .ask("", "= z : f16")
        .leave("exit\r");
}

#[test]
fn lines_that_are_typed_ahead_all_run() {
    let home = tempfile::tempdir().unwrap();
    let mut prompt = Prompt::ready(home.path());
    prompt
        .keys("k: u16\r:type k\r5!\r40 + 2\r")
        .expect("u16\r\n")
        .expect("no factorial")
        .expect("= 42")
        .wait()
        .leave("\x04");
}

#[test]
fn stepping_takes_enter_numbers_and_undo() {
    let home = tempfile::tempdir().unwrap();
    let mut prompt = Prompt::ready(home.path());
    prompt
        .ask(":step (x + 0) * 1", "[2] mul-one")
        .expect("step 0 ");
    prompt.ask("", "now  x * 1").expect("step 1 ");
    prompt
        .ask(":back", "now  (x + 0) * 1")
        .ask("2", "now  x + 0")
        .ask(":run", "no move is left")
        .ask("", "left the stepper")
        .leave("\x04");
}

#[test]
fn tab_completes_each_kind_of_name() {
    let home = tempfile::tempdir().unwrap();
    let mut prompt = Prompt::ready(home.path());
    prompt
        .ask("velocity: complex6\t", "")
        .ask(":ty\t velo\t", "complex64")
        .ask(":eval popc\t7)", "= 3")
        .ask(":rule excluded-m\t", "The law of the excluded middle");
    prompt
        .ask(":assume no-sig\t", "assuming no-signed-zero")
        .ask(":load examples/my-\t", "loaded")
        .leave("\x04");
}

#[test]
fn ctrl_c_stops_each_kind_of_long_work() {
    let home = tempfile::tempdir().unwrap();
    let long: String = (0..400_000)
        .map(|at| format!("(v{at} + 0) * 1 + "))
        .collect();
    let script = super::write(
        &home,
        "long.pleat",
        format!("t = {long}0\n:eval 1000 + 1\n{}", "t\n".repeat(100)),
    );
    let mut prompt = Prompt::ready(home.path());
    prompt.ask("a, b: u64; :set budget thorough", "thorough");
    let hard_claim = ":eval 1000 + 1; :prove mulhi(a, b) => (a >> 32) * (b >> 32) + ((a >> 32) * u64(u32(b)) + (u64(u32(a)) * u64(u32(b)) >> 32) >> 32) + (u64(u32(a)) * (b >> 32) + u64(u32((a >> 32) * u64(u32(b)) + (u64(u32(a)) * u64(u32(b)) >> 32))) >> 32)";
    let recurrences: Vec<String> = (0..2_000)
        .map(|at| format!("{{{at}.0, +, 0.1}}<L>"))
        .collect();
    let additions = super::write(
        &home,
        "additions.pleat",
        format!(
            ":eval 1000 + 1\n:eval {} at L = 9999999",
            recurrences.join(" + ")
        ),
    );
    for work in [
        hard_claim.to_owned(),
        format!(":load {script}"),
        format!(":load {additions}"),
    ] {
        prompt
            .keys(&work)
            .keys("\r")
            .expect("= 1001")
            .keys("\x03")
            .expect("interrupted")
            .wait()
            .ask("2 + 2", "= 4");
    }
    prompt.leave("\x04");
}

#[test]
fn a_search_shows_its_progress_and_ctrl_c_gives_its_best_so_far() {
    let home = tempfile::tempdir().unwrap();
    Prompt::ready(home.path())
        .ask("a, b, c: u64; :set budget thorough", "thorough")
        .keys(":best rotl(a * b + c, b) ^ (clz(a + c) * (b >> (c & 7))) + 0\r")
        .expect("best so far: 9 operations")
        .keys("\x03")
        .expect("10 operations")
        .expect("stopped")
        .wait()
        .leave("\x04");
}

#[test]
fn two_prompts_keep_each_others_history_and_run_the_start_up_file() {
    let home = tempfile::tempdir().unwrap();
    let settings = home.path().join(if cfg!(target_os = "macos") {
        "Library/Application Support/pleat"
    } else {
        "config/pleat"
    });
    std::fs::create_dir_all(&settings)
        .and_then(|()| std::fs::write(settings.join("init.pleat"), "k: u16"))
        .unwrap();
    let mut first = Prompt::ready(home.path());
    let mut second = Prompt::ready(home.path());
    first.ask(":type k", "u16");
    second.ask("20 + 2", "= 22").leave("\x04");
    first.ask("30 + 3", "= 33").leave("\x04");
    Prompt::ready(home.path())
        .ask("\x1b[A\x1b[A", "= 22")
        .leave("\x04");
    let script = super::finish(
        super::pleat(&["-q"])
            .env("HOME", home.path())
            .env("XDG_CONFIG_HOME", home.path().join("config")),
        ":type k",
    );
    assert_eq!(script.stdout, "i32\n");
}

#[test]
fn a_damaged_history_is_set_aside() {
    let home = tempfile::tempdir().unwrap();
    let path = history(home.path());
    let damaged = b"#V2\nx + 1\n\xff\xfe\x00";
    std::fs::create_dir_all(path.parent().unwrap())
        .and_then(|()| std::fs::write(&path, damaged))
        .unwrap();
    Prompt::start(home.path())
        .expect("set aside")
        .wait()
        .ask("1 + 1", "= 2")
        .leave("\x04");
    assert_eq!(
        std::fs::read(path.with_extension("damaged-1")).unwrap(),
        damaged
    );
}

#[test]
fn the_prompt_works_without_a_home_to_write_to() {
    let file = tempfile::NamedTempFile::new().unwrap();
    Prompt::ready(file.path())
        .ask("1 + 1", "history is not kept")
        .ask("2 + 2", "= 4")
        .leave("\x04");
}
