//! What the page's menus and switches offer.

use super::transcript::FORMATS;
use crate::ir::Assumption;
use crate::rewrite::Costs;
use crate::session::Engine;
use crate::syntax::Dialect;
use serde_json::{Value, json};

macro_rules! examples {
    ($($name:literal)*) => {
        &[$(include_str!(concat!("../../examples/", $name, ".pleat"))),*]
    };
}

/// The first is what a newcomer sees. The first line of each is a comment with its title.
const EXAMPLES: &[&str] = examples! {
    "first-steps" "stepping" "proofs" "searching" "program" "dataflow" "from-c" "analyses"
};

pub fn catalog() -> Value {
    let assumption = |own: Assumption| json!({"name": own.name(), "meaning": own.meaning()});
    let example = |text: &&str| {
        let title = text
            .lines()
            .next()
            .unwrap_or_default()
            .trim_start_matches(['#', ' ']);
        json!({"title": title.trim_end_matches('.'), "text": text})
    };
    json!({
        "version": env!("CARGO_PKG_VERSION"),
        "assumptions": Assumption::ALL.map(assumption),
        "costs": Costs::MODELS,
        "engines": Engine::NAMED.map(|(name, _)| name),
        "dialects": Dialect::NAMED.map(|(name, _)| name),
        "formats": FORMATS.map(|(name, ending)| json!({"name": name, "ending": ending})),
        "examples": EXAMPLES.iter().map(example).collect::<Value>(),
        "help": ":help",
    })
}
