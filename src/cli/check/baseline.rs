//! `--baseline`: the findings of an earlier check, which do not fail this one.

use crate::cli::files::Files;
use crate::cli::{Stop, placeless};
use crate::render::proof::report::Entry;
use crate::session::Host;
use serde_json::Value;
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Baseline {
    identities: BTreeSet<String>,
}

impl Baseline {
    /// Reads what `pleat check --json` printed.
    pub fn read(path: &str) -> Result<Baseline, Stop> {
        let refusal = |message: String| {
            let help = format!("make one with `pleat check --json FILE… > {path}`");
            Stop::Refused(placeless(message).help(help))
        };
        let (text, _) = Files
            .read(path, None)
            .map_err(|error| refusal(format!("cannot read the baseline {path}: {error}")))?;

        let mut baseline = Baseline::default();
        for (index, line) in text.lines().enumerate() {
            if line.trim().is_empty() {
                continue;
            }
            let Ok(object) = serde_json::from_str(line) else {
                let number = index + 1;
                let fault = format!("line {number} of the baseline {path} is not JSON");
                return Err(refusal(fault));
            };
            if let Some(identity) = identity(&object) {
                baseline.identities.insert(identity);
            }
        }
        Ok(baseline)
    }

    pub fn holds(&self, entry: &impl Entry) -> bool {
        let identity = identity(&entry.json().into());
        identity.is_some_and(|identity| self.identities.contains(&identity))
    }
}

/// What tells a finding from others. It goes by the rules' text, so that renaming or moving a rule
/// makes no new finding.
fn identity(object: &Value) -> Option<String> {
    match object["kind"].as_str()? {
        "verdict" => Some(format!(
            "{} {}",
            object["verdict"].as_str()?,
            object["text"]
        )),
        "lint" => Some(format!("{} {}", object["lint"], object["texts"])),
        _ => None,
    }
}
