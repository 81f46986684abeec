use super::{files_in, root};

#[test]
fn each_folder_uses_only_those_before_it() {
    let manual = std::fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let layers: Vec<&str> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("| `src/")?.split(['/', '.']).next())
        .collect();
    for path in files_in(&root().join("src"), "rs") {
        let inside = path
            .strip_prefix(root().join("src"))
            .unwrap()
            .to_str()
            .unwrap();
        let own = inside.split(['/', '\\', '.']).next().unwrap();
        if ["lib", "main"].contains(&own) || inside.contains("tests") {
            continue;
        }
        let position = layers
            .iter()
            .position(|layer| *layer == own)
            .unwrap_or_else(|| panic!("docs/architecture.md lacks {own}"));
        let text = std::fs::read_to_string(&path).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for later in &layers[position + 1..] {
            assert!(
                !code.contains(&format!("crate::{later}::")),
                "{inside} uses {later}"
            );
        }
        for outside in [
            "std::fs",
            "std::process",
            "std::env",
            "println!",
            "stdout()",
            "stdin()",
        ] {
            assert!(
                own == "cli" || !code.contains(outside),
                "{inside} uses {outside}"
            );
        }
    }
}
