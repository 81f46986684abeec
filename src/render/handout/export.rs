//! `:export`: writes the last trace to a file, as a handout.

use super::{Format, Section, document};
use crate::diagnostic::{Diagnostic, Result};
use crate::session::commands::pictures::Export;
use crate::session::{Answer, Host, Report};
use std::io::ErrorKind;

/// Carries out the `export` that `request` asks for, and returns the report to show in its place.
pub fn carry_out(
    request: &Report,
    export: &Export,
    last_trace: Option<Section>,
    host: &dyn Host,
) -> Report {
    let at_request = |message: String| Diagnostic::new(request.statement.span(), message);
    let answer = write(export, last_trace, host, at_request);
    Report {
        statement: request.statement.clone(),
        source: request.source.clone(),
        answer,
        warnings: Vec::new(),
    }
}

fn write(
    export: &Export,
    last_trace: Option<Section>,
    host: &dyn Host,
    fault: impl Fn(String) -> Diagnostic,
) -> Result<Answer> {
    let path = &export.path;
    let format = Format::of_file(path).map_err(&fault)?;
    let Some(section) = last_trace else {
        let error = fault("there is no trace to export yet".to_owned());
        return Err(error.help("simplify an expression or draw its `:tree` first"));
    };

    match host.write(path, &document(format, &section), export.may_replace) {
        Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(fault(format!("{path} exists already")).help("add --force to replace it"))
        }
        Err(error) => Err(fault(format!("cannot write {path}: {error}"))),
    }
}
