//! The manual's examples are what pleat prints, and its reference is what pleat declares.
//! `PLEAT_BLESS=1 cargo test` writes both anew.

use super::{answer, files_in, root, run, transcript};
use std::path::Path;

fn check_or_bless(path: &Path, expected: &str) {
    if std::env::var_os("PLEAT_BLESS").is_some() {
        return std::fs::write(path, expected).unwrap();
    }
    let found = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let difference = found
        .lines()
        .zip(expected.lines())
        .find(|(found, expected)| found != expected);
    assert!(
        found == expected,
        "{} is out of date; PLEAT_BLESS=1 mends it: {difference:#?}",
        path.display()
    );
}

/// The prompts of a block, each followed by what it prints now. One may fail only if it ends in `# an error`.
fn replayed(block: &str) -> String {
    const MARK: &str = "  = 424242 : i32\n";
    let prompts: Vec<&str> = block
        .lines()
        .filter(|line| line.starts_with("» "))
        .collect();
    let printed = transcript(
        &[],
        &prompts
            .iter()
            .map(|prompt| format!("{}\n:eval 424242\n", &prompt["» ".len()..]))
            .collect::<String>(),
    );
    let answers = printed.split(MARK).map(|answer| answer.trim_matches('\n'));
    let turns = prompts.iter().zip(answers).map(|(prompt, answer)| {
        let has_failed = answer.lines().any(|line| line.starts_with("error"));
        assert_eq!(
            has_failed,
            prompt.ends_with("# an error"),
            "{prompt}\n{answer}"
        );
        if answer.is_empty() {
            format!("{prompt}\n")
        } else {
            format!("{prompt}\n{answer}\n\n")
        }
    });
    turns.collect::<String>().trim_end().to_owned() + "\n"
}

#[test]
#[should_panic(expected = "only an array or a vector has elements")]
fn an_error_that_a_page_does_not_announce_fails() {
    replayed("» x[1]\n");
}

#[test]
fn the_examples_show_what_pleat_prints() {
    let mut blocks = 0;
    for path in files_in(&root().join("docs"), "md")
        .into_iter()
        .chain([root().join("README.md")])
    {
        let text = std::fs::read_to_string(&path)
            .unwrap()
            .replace("\r\n", "\n");
        let mut parts = text.split("```pleat\n");
        let start = parts.next().unwrap().to_owned();
        let renewed =
            parts
                .map(|part| part.split_once("```").unwrap())
                .fold(start, |text, (block, rest)| {
                    blocks += 1;
                    format!("{text}```pleat\n{}```{rest}", replayed(block))
                });
        check_or_bless(&path, &renewed);
    }
    assert!(blocks > 20);
}

fn help(topic: &str) -> String {
    answer(&format!(":help {topic}"))["text"]
        .as_str()
        .unwrap()
        .lines()
        .map(|line| format!("{}\n", line.strip_prefix("  ").unwrap_or(line)))
        .collect()
}

/// The first word of each line of a help page that starts with one of `start`'s.
fn listed(topic: &str, is_name: impl Fn(&str) -> bool) -> Vec<String> {
    help(topic)
        .lines()
        .filter(|line| !line.starts_with(' '))
        .filter_map(|line| line.split(' ').next())
        .filter(|word| is_name(word))
        .map(|word| word.split(['(', '<']).next().unwrap().to_owned())
        .collect()
}

fn commands() -> Vec<String> {
    listed("", |word| word.starts_with(':'))
}

#[test]
fn the_reference_is_generated_from_the_declarations() {
    let mut text =
        "# Reference\n\nGenerated from the declarations; `:help NAME` shows the same at the prompt.\nIn a trace, the letters in a sentence are replaced by what they matched.\n".to_owned();
    text += &format!(
        "\n## Commands\n\n```\n{}```\n",
        commands()
            .iter()
            .map(|name| help(name))
            .collect::<Vec<_>>()
            .join("\n")
    );
    for topic in ["Operators", "Functions", "Types", "Assumptions"] {
        text += &format!("\n## {topic}\n\n```\n{}```\n", help(&topic.to_lowercase()));
    }
    check_or_bless(&root().join("docs/reference.md"), &text);

    let mut text = "# The built-in rules\n\nGenerated from `rules/*.rules` and the table of mechanisms; `:rule NAME` shows the same at the prompt.\n".to_owned();
    for topic in answer(":rules")["topics"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row["topic"].as_str().unwrap())
    {
        let script: String = answer(&format!(":rules {topic}"))["rules"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| format!(":rule {}\n", row["rule"].as_str().unwrap()))
            .collect();
        text += &format!("\n## {topic}\n\n| Name | Rule | Why |\n| --- | --- | --- |\n");
        for rule in run(&["--json"], script).objects() {
            let cell = |name: &str| rule[name].as_str().unwrap_or_default().replace('|', "\\|");
            let claim = if cell("text").is_empty() {
                String::new()
            } else {
                format!("`{}`", cell("text"))
            };
            text += &format!(
                "| {} | {claim} | {} |\n",
                cell("rule"),
                cell("description").replace('~', "\\~").replace('*', "\\*")
            );
        }
    }
    check_or_bless(&root().join("docs/rule-list.md"), &text);
}

#[test]
fn every_example_of_the_help_runs() {
    let topics: Vec<String> = [
        commands(),
        listed("functions", |word| word.contains('(')),
        listed("types", |word| {
            word == "bool" || word.contains(|c: char| c.is_ascii_digit())
        }),
    ]
    .concat();
    assert!(topics.len() > 90);
    let pages = run(
        &["--json"],
        topics
            .iter()
            .map(|topic| format!(":help {topic}\n"))
            .collect::<String>(),
    )
    .objects();
    let folder = tempfile::tempdir().unwrap();
    for (topic, page) in topics.iter().zip(&pages) {
        let examples = page["examples"]
            .as_array()
            .unwrap_or_else(|| panic!("{topic}: {page}"));
        assert!(!examples.is_empty(), "{topic} has no example");
        for example in examples.iter().map(|example| example.as_str().unwrap()) {
            let finished = super::finish(
                super::pleat(&["--json"]).current_dir(folder.path()),
                example,
            );
            assert!(
                finished.status < 2
                    && finished
                        .objects()
                        .iter()
                        .all(|object| object["kind"] != "error"),
                "{example}: {}",
                finished.stdout
            );
        }
    }
}

#[test]
fn the_files_that_the_manual_names_exist() {
    let mut pages = files_in(&root().join("docs"), "md");
    pages.push(root().join("CONTRIBUTING.md"));
    for page in pages {
        let text = std::fs::read_to_string(&page).unwrap();
        for code in text.split('`') {
            let is_path = code.starts_with("src/") && !code.contains([' ', '*']);
            let is_missing = is_path && !root().join(code).exists();
            assert!(!is_missing, "{} names {code}", page.display());
        }
    }
}
