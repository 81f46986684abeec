//! The read-eval-print loop (REPL): pleat on a terminal, with no script.

use super::output::Output;
use super::prompt::Prompt;
use super::{Stop, script};
use crate::render::diagnostics::Severity;
use crate::render::page::{MARGIN, Page};
use crate::render::styled::Style;
use crate::session::{Report, Session, Source};
use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

pub fn run(session: Session, output: &mut Output) -> Result<(), Stop> {
    // The line editor looks at the session too, for completions and type hints.
    let session = Rc::new(RefCell::new(session));
    let mut prompt = Prompt::new(&session, output)?;
    if !output.is_json && !session.borrow().settings.is_quiet {
        output.write_page(greeting);
    }
    run_start_up_file(&mut session.borrow_mut(), output);

    let mut source = Source::default();
    loop {
        let sign = match session.borrow().stepping_depth() {
            Some(depth) => format!("step {depth} » "),
            None => "» ".to_owned(),
        };
        let Some(text) = prompt.read(&sign, output)? else {
            break;
        };
        if run_typed(&mut session.borrow_mut(), &text, &mut source, output).is_break() {
            break;
        }
    }
    // A slip at the prompt was seen and dealt with there.
    output.has_failure = false;
    Ok(())
}

fn greeting(page: &mut Page) {
    const EXAMPLE: &str = "x: f32; n: i16; abs(fromreal(n)) * 1.0 + x * (3 - 2)";
    page.put(Style::Strong, concat!("pleat ", env!("CARGO_PKG_VERSION")));
    page.plain("   :help lists the commands, Ctrl-D leaves. Try:");
    page.end().tab(MARGIN).put(Style::Literal, EXAMPLE);
    page.end().end();
}

/// Runs what was typed or pasted, up to a Ctrl-C. It breaks at `:quit`.
pub fn run_typed(
    session: &mut Session,
    text: &str,
    source: &mut Source,
    output: &mut Output,
) -> ControlFlow<()> {
    let shorthand = stepper_shorthand(session, text.trim());
    session.cancel.set(false);
    for statement in session
        .own_splitter()
        .split(shorthand.as_deref().unwrap_or(text))
    {
        script::execute(session, &statement, source, output)?;
        if session.cancel.is_set() {
            break;
        }
    }
    session.cancel.set(false);
    ControlFlow::Continue(())
}

/// The command that a bare Enter or a bare number stands for, while stepping.
fn stepper_shorthand(session: &mut Session, text: &str) -> Option<String> {
    let is_stepping = session.stepping_depth().is_some();
    if !is_stepping || !text.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    Some(match text {
        "" if session.has_moves() => ":next".to_owned(),
        "" => ":stop".to_owned(),
        number => format!(":apply {number}"),
    })
}

fn run_start_up_file(session: &mut Session, output: &mut Output) {
    let Some(folder) = dirs::config_dir() else {
        return;
    };
    let path = folder.join("pleat").join("init.pleat");
    if !path.exists() {
        return;
    }
    let mut show = |session: &Session, report: Report| output.report(session, &report);
    match session.load(&path.to_string_lossy(), &mut show) {
        Ok(_) => session.mark_start(),
        Err(error) => output.complain(&error, Severity::Warning, None),
    }
}
