//! The page's switches, which do what the command's flags do.

use super::files::OpenFiles;
use crate::diagnostic::{Result, excerpt, placeless};
use crate::ir::Assumptions;
use crate::program::passes::Pass;
use crate::rewrite::{Costs, RuleSet};
use crate::session::{Engine, Session, Settings};
use crate::syntax::{self, Dialect};
use serde::Deserialize;
use std::rc::Rc;

/// Links hold these by name. One that is left out has its default.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Switches {
    assume: Vec<String>,
    cost: Option<String>,
    engine: Option<String>,
    dialect: Option<String>,
    passes_off: Vec<String>,
}

impl Switches {
    /// A session that starts as the command does with the same flags.
    pub fn session(&self, mut settings: Settings) -> Result<Session> {
        settings.assumptions = Assumptions::NONE;
        for name in &self.assume {
            settings.assumptions |= syntax::assumption(name, Default::default())?;
        }
        settings
            .set_dialect(chosen("dialect", &self.dialect, Dialect::from_name)?.unwrap_or_default());

        let mut rules = RuleSet::new(true);
        rules.set_costs(
            chosen("cost table", &self.cost, Costs::model)?.unwrap_or(Costs::OPERATIONS),
        );
        let mut session = Session::new(settings, rules, Rc::new(OpenFiles));
        session.set_engine(chosen("engine", &self.engine, Engine::from_name)?.unwrap_or_default());
        for name in &self.passes_off {
            session.disable_pass(Pass::read(name, Default::default())?);
        }
        session.mark_start();
        Ok(session)
    }
}

/// What `name` stands for, if there is one.
fn chosen<T>(
    switch: &str,
    name: &Option<String>,
    find: fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let unknown =
        |name: &str| placeless(format!("there is no {switch} called `{}`", excerpt(name)));
    name.as_deref()
        .map(|name| find(name).ok_or_else(|| unknown(name)))
        .transpose()
}

/// The settings of a session whose answers are shown on the page.
pub fn for_page() -> Settings {
    Settings {
        abbreviates: true,
        // The graph of each step is drawn from these.
        has_full_steps: true,
        ..Settings::default()
    }
}
