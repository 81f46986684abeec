//! Runs the scripts in `tests/optimize`. Each is named for a mechanism, and pins what that does and what it leaves.

use super::{answer, files_in, root, run};
use serde_json::Value;

/// The mechanism has to make a step in each `:expect` above this line, and in none below.
const DIVIDER: &str = "# It must not fire here.";

fn has_step_of(expectation: &Value, mechanism: &str) -> bool {
    let steps = expectation["steps"].as_array().unwrap();
    steps.iter().any(|step| step["rule"] == mechanism)
}

#[test]
fn each_script_meets_its_expectations_by_its_own_mechanism() {
    for path in files_in(&root().join("tests/optimize"), "pleat") {
        let mechanism = path.file_stem().unwrap().to_str().unwrap();
        let script = std::fs::read_to_string(&path).unwrap();
        let (firing, _) = script.split_once(DIVIDER).expect(mechanism);
        let firing = firing.matches(":expect").count();

        let finished = run(&["--json", "--verify"], &script);
        let mut expectations = finished.objects();
        expectations.retain(|object| object["kind"] == "expect");
        assert!(0 < firing && firing < expectations.len(), "{mechanism}");
        for (position, expectation) in expectations.iter().enumerate() {
            assert_eq!(expectation["passed"], true, "{mechanism}: {expectation}");
            let has_fired = has_step_of(expectation, mechanism);
            assert_eq!(has_fired, position < firing, "{mechanism}: {expectation}");
        }
        assert_eq!(finished.status, 0, "{mechanism}: {}", finished.stdout);
        assert!(!finished.stdout.contains("undo each other"), "{mechanism}");
    }
}

#[test]
fn each_mechanism_has_a_script_and_a_file_of_its_name() {
    let listing = answer(":rules mechanisms");
    let mechanisms = listing["rules"].as_array().unwrap();
    assert!(mechanisms.len() > 20, "{listing}");
    for mechanism in mechanisms {
        let name = mechanism["rule"].as_str().unwrap();
        let script = root().join(format!("tests/optimize/{name}.pleat"));
        // `:expect` cannot ask for these, and `algebra.rs` pins them.
        let is_on_request = answer(&format!(":rule {name}"))["pass"] == "on-request";
        assert!(script.exists() || is_on_request, "{name} has no script");
        let module = root()
            .join("src/rewrite/mechanisms")
            .join(name.replace('-', "_"));
        let has_source = module.is_dir() || module.with_extension("rs").exists();
        assert!(has_source, "{name} has no file");
    }
}
