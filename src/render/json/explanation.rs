//! `:explain`: one step, with the tables of its working.

use super::listings::cell;
use super::{Object, list};
use crate::prove::Method;
use crate::render::narration;
use crate::rewrite::RuleSet;
use crate::session::answer::{Captioned, Explanation};

pub fn object(found: &Explanation, rules: &RuleSet) -> Object<'static> {
    let step = &found.step;
    let info = rules.info(step.rule);
    Object::new("explain")
        .with("input", &*found.input)
        .with("step", found.number)
        .with("rule", &*info.name)
        .with_any("text", &*info.text)
        .with("before", &*found.before)
        .with("after", &*found.after)
        .with("sentence", narration::sentence(step, rules))
        .with("assumes", step.assumes.names())
        .with("verdict", found.outcome.verdict.name())
        .with_any("method", found.outcome.method.map(Method::name))
        .with("working", list(&found.working, captioned))
}

fn captioned(Captioned { caption, table }: &Captioned) -> Object<'static> {
    Object::new(table.kind)
        .with("caption", &**caption)
        .with("columns", &table.columns[..])
        .with("rows", list(&table.rows, |row| list(row, cell)))
}
