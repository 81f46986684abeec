//! `--format` and `:export`, and what the programs that read each format make of them.

use crate::home::{Home, assert_says};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const FORMATS: [&str; 4] = ["markdown", "latex", "html", "dot"];

/// Two traces of several steps, and then every other kind of answer, with text that is markup somewhere.
const SCRIPT: &str = r#"
a, b: i32; n: i16; long_name, é, 変数: f32; v: f32[]
# <b>bold</b> </script><img src=x> &amp; $x$ \input{absent} \N 100% "q" #1 ~^_ déjà → 日本 [link](http://a.example) ```
(a + b) * (b + a) * (3 - 2) + (a + b) / 1
abs(fromreal(n)) * 1.0 + long_name * (3 - 2) + é * 変数
# }} \end{document} "]; <b>
rule odd_name.1: (p: i32) ^ 77 => ~(p ^ ~77)
a ^ 77
:tree --facts let t = a & 7 in (t << 1) + t * (t | 8) at a = 3
:compare (long_name + 1e-8) - 1e-8 with real-math
v[4 * {0, +, 1}<L> + a] + bitcast<f32>(b % 3 ^ 0) ** 2.5 + inf
a * 1 + a * b * 2 + (a ^ b) * 4 + (a | b) * 5 + (a >> b) * 7 + min(a, b) * 9 + (a < b && !(a == 3) ? ~a : -b) + 0xffffff
let part = min(a * b + 0, a / b - a % 5) in (part ^ a) / part + part
:prove a / 2 => a >> 1
a +* b
"#;

fn handout(format: &str) -> String {
    let run = Home::new()
        .write("script", format!("{SCRIPT}# \x1b[2J\nn"))
        .run(&["--format", format, "script"]);
    assert_eq!(run.status, 1);
    assert_says(&run.errors, "expected an expression");
    run.out
}

/// Writes a file where a person can look at it after the test.
fn kept(name: &str, contents: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("handouts");
    fs::create_dir_all(&folder)
        .and_then(|()| fs::write(folder.join(name), contents))
        .unwrap();
    folder.join(name)
}

/// Says that a check is skipped, past the capture of the test harness.
fn skip(lacking: &str) {
    assert!(
        env::var_os("PLEAT_REQUIRE_TOOLS").is_none(),
        "{lacking} is not installed"
    );
    let notice = format!("skipped a check of the handouts: {lacking} is not installed\n");
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

fn installed(names: &[&str]) -> Option<PathBuf> {
    let folders: Vec<PathBuf> = env::split_paths(&env::var_os("PATH")?).collect();
    names
        .iter()
        .flat_map(|name| folders.iter().map(move |folder| folder.join(name)))
        .find(|path| path.is_file())
}

/// What `command` prints. It must succeed without a complaint.
fn output_of(command: &mut Command) -> String {
    let done = command.output().unwrap();
    let [out, errors] =
        [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes).into_owned());
    assert!(done.status.success() && errors.is_empty(), "{out}{errors}");
    out
}

#[test]
fn every_format_has_every_step_and_the_same_bytes_each_time() {
    let steps = Home::new()
        .write("script", SCRIPT)
        .run(&["--json", "script"])
        .objects("simplify")[0]["steps"]
        .clone();
    let rules: Vec<&str> = steps
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["rule"].as_str().unwrap())
        .collect();
    assert!(rules.len() > 2);
    for format in FORMATS {
        let text = handout(format);
        assert_eq!(text, handout(format));
        assert!(!text.contains('\x1b'));
        let plain = text.replace("-{}", "-");
        let in_order = rules
            .iter()
            .try_fold(&*plain, |rest, rule| Some(rest.split_once(rule)?.1));
        assert!(in_order.is_some(), "{text}");
    }
}

#[test]
fn comments_and_names_stay_text() {
    let [markdown, latex, html, dot] = FORMATS.map(handout);
    assert_says(
        &markdown,
        r"\<b\>bold\</b\> \</script\>\<img src=x\> \&amp; \$x\$",
    );
    assert_says(&markdown, r"\[link\](http\://a.example) \`\`\`");
    assert_says(&markdown, r"**odd\_name.1**");
    assert_says(
        &html,
        "&lt;b&gt;bold&lt;/b&gt; &lt;/script&gt;&lt;img src=x&gt; &amp;amp;",
    );
    assert!(!latex.contains(r"\input") && latex.matches(r"\end{document}").count() == 1);
    assert!(latex.contains("[U+65E5]") && latex.contains(r"\approx"));
    assert!(
        dot.contains(r"\\input{absent}") && dot.contains("&amp;amp;") && dot.contains(r#"\"];"#)
    );
}

#[test]
fn export_writes_the_last_trace_as_format_does() {
    let home = Home::new();
    for (format, ending) in FORMATS.iter().zip(["md", "tex", "html", "dot"]) {
        let run = home.run(&[
            "-e",
            &format!("y + 0; (x + 0) * 1; :type x; :export out.{ending}"),
        ]);
        assert_eq!((run.status, &*run.errors), (0, ""));
        assert_eq!(
            home.read(&format!("out.{ending}")),
            home.run(&["--format", format, "-e", "(x + 0) * 1"]).out
        );
    }
}

#[test]
fn export_keeps_the_moves_made_by_hand_and_rules_that_are_gone() {
    let home = Home::new();
    home.run(&[
        "-e",
        ":disable all; :enable add-zero, mul-one; :step (x + 0) * 1; :next; :back; :apply 2; :export a.md",
    ]);
    assert!(
        home.read("a.md").contains("1. **mul-one**") && !home.read("a.md").contains("add-zero")
    );
    home.run(&[
        "-e",
        "rule mine: a ^ 5 => ~(a ^ ~5); (x: u8) ^ 5; :reset; :export b.md",
    ]);
    assert_says(&home.read("b.md"), "1. **mine**");
    home.run(&["-e", ":cost cpu; x * 7; :cost ops; :export c.md"]);
    assert_says(&home.read("c.md"), "cost 3 → 2");
}

#[test]
fn export_loses_nothing_and_says_why_it_fails() {
    let home = Home::new();
    home.write("old.md", "kept");
    for (statements, cause) in [
        (":export new.md", "no trace to export yet"),
        ("x + 0; :export new.pdf", "does not end in .md"),
        ("x + 0; :export old.md", "--force"),
        ("x + 0; :export absent/new.md", "cannot write"),
    ] {
        let run = home.run(&["--json", "-e", statements]);
        assert_eq!(run.status, 1);
        assert_says(&run.fields("error", "message")[0], cause);
    }
    assert_eq!(home.read("old.md"), "kept");
    assert_says(
        &pleat::Workbench::new().run(":export new.md").unwrap()[0],
        "only the pleat command can export",
    );
    home.run(&["-e", "x + 0; :export --force old.md"]);
    assert_says(&home.read("old.md"), "add-zero");
}

#[test]
fn latex_compiles() {
    let Some(pdflatex) = installed(&["pdflatex"]) else {
        return skip("pdflatex");
    };
    let home = Home::new();
    let letters: String = (' '..'\u{180}')
        .chain('Α'..='ω')
        .chain("‘’“”–—…→⇒≤∞𝑥".chars())
        .map(|c| format!("{c} "))
        .collect();
    let long = format!(
        "# {letters}\n:eval 1 # {letters}\n# `{}`\nx{}",
        letters.replace('`', ""),
        " * (y + 0)".repeat(40)
    );
    let mut documents = vec![handout("latex"), home.run(&["--format", "latex"]).out];
    documents.push(
        home.write("long", long)
            .run(&["--format", "latex", "long"])
            .out,
    );
    documents
        .extend(["9", "12"].map(|lesson| home.run(&["learn", lesson, "--format", "latex"]).out));
    for (number, document) in documents.iter().enumerate() {
        let path = kept(&format!("handout-{number}.tex"), document);
        let mut command = Command::new(&pdflatex);
        command
            .args([
                "-interaction=nonstopmode",
                "-halt-on-error",
                "-no-shell-escape",
            ])
            .arg(&path);
        let log = output_of(command.current_dir(path.parent().unwrap()));
        assert!(
            log.contains("Output written") && !log.contains("Overfull"),
            "{log}"
        );
        assert!(
            !String::from_utf8_lossy(&fs::read(path.with_extension("log")).unwrap())
                .contains("Missing character")
        );
    }
}

#[test]
fn dot_is_drawn() {
    let Some(dot) = installed(&["dot"]) else {
        return skip("dot");
    };
    let svg = output_of(
        Command::new(dot)
            .arg("-Tsvg")
            .arg(kept("handout.dot", &handout("dot"))),
    );
    kept("handout.svg", &svg);
    for text in [
        "&lt;b&gt;bold&lt;/b&gt;",
        "&amp;amp;",
        r"\input{absent}",
        r"\N",
        "変数",
        "palegreen",
        "complex64",
    ] {
        assert!(svg.contains(text), "{text}");
    }
}

#[test]
fn html_steps_in_a_browser() {
    let Some(chromium) = installed(&["chromium", "chromium-browser", "google-chrome"]) else {
        return skip("chromium");
    };
    let has_playwright = Command::new("python3")
        .args(["-c", "import playwright"])
        .output();
    if !has_playwright.is_ok_and(|done| done.status.success()) {
        return skip("Python's playwright");
    }
    let driver = crate::home::in_repository("tests/teaching/browser.py");
    output_of(
        Command::new("python3")
            .arg(driver)
            .arg(chromium)
            .arg(kept("handout.html", &handout("html"))),
    );
}
