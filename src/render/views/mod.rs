//! Answers as views: JSON that says all that a web page paints, so that the page decides nothing.
//!
//! An answer that can be handled has a view of its own: a trace, the stepper, a counterexample, a
//! program. Any other is the terminal's text, in styled spans. What only a closer look needs, such
//! as a step's graph, is left to [`inspect`]. `web/page/protocol.ts` has the types of all these.

mod inspection;
mod program;
mod proof;
mod trace;

pub use inspection::inspect;

use super::code_spans::{self, Stretch};
use super::page::Page;
use super::styled::{Style, StyledText};
use super::{Context, highlighting, narration, text};
use crate::diagnostic::Diagnostic;
use crate::session::programs::findings::Finding;
use crate::session::{Answer, Session};
use serde_json::{Value, json};

/// The view of `answer`, with text laid out in `width` columns. `None` if there is nothing to show.
pub fn view(answer: &Answer, session: &Session, width: usize) -> Option<Value> {
    let context = Context::from(session);
    let view = match answer {
        Answer::Done(text) => Some(json!({"kind": "note", "spans": prose(text)})),
        Answer::Simplified(found) => Some(trace::simplified(found, context)),
        Answer::State(state) => Some(trace::stepper(state, context)),
        Answer::Proof(found) => proof::counterexample(found, width),
        Answer::Program(found) => match &**found {
            Finding::Optimization(found) => Some(program::optimization(found, session, width)),
            Finding::State(state) => Some(program::stepper(state, context, width)),
            Finding::Graph(function) => program::graph(function),
            Finding::Dataflow(function, solution) => {
                program::dataflow(function, solution, context, width)
            }
            _ => None,
        },
        _ => None,
    };
    view.or_else(|| {
        let spans = written(width, |page| text::write(page, answer, context));
        (spans != json!([])).then(|| json!({"kind": "text", "spans": spans}))
    })
}

/// `[style, text]` for each span of what `write` puts on a page, without the terminal's margin.
pub fn written(width: usize, write: impl FnOnce(&mut Page)) -> Value {
    let mut page = Page::new(width);
    write(&mut page);
    let mut text = page.text().clone();
    text.trim_end('\n');
    spans(&text.without_indent())
}

fn spans(text: &StyledText) -> Value {
    let span = |(style, text): (Style, &str)| json!([style.name(), text]);
    text.spans().into_iter().map(span).collect()
}

/// Running text, in which what stands between backticks is code.
pub fn prose(text: &str) -> Value {
    let span = |stretch: Stretch| match stretch {
        Stretch::Prose(text) => json!([Style::Plain.name(), text]),
        Stretch::Code(text) => json!(["code", text]),
    };
    code_spans::split(text).into_iter().map(span).collect()
}

/// Statements, in the colours of the editor.
pub fn code(text: &str) -> Value {
    let mut styled = StyledText::default();
    for (_, (style, token)) in highlighting::tokens(text) {
        styled.push(style, token);
    }
    spans(&styled)
}

pub fn complaint(diagnostic: &Diagnostic, severity: &str) -> Value {
    json!({
        "severity": severity,
        "message": prose(&diagnostic.message),
        "help": diagnostic.help.as_deref().map(prose),
    })
}

/// A button that adds a statement to the script.
fn action(label: &str, statement: &str) -> Value {
    json!({"label": label, "statement": statement})
}

/// A note on the page is plain text, with no backticks.
fn omission(count: usize, noun: &str) -> Option<String> {
    narration::omission(count, noun).map(|text| text.replace('`', ""))
}
