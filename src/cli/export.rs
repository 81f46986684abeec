//! `:export`: writes the last trace to a file, as a handout.

use super::files::Files;
use super::placeless;
use crate::diagnostic::{Diagnostic, Result};
use crate::render::handout::{self, Format, Section};
use crate::session::commands::pictures::Export;
use crate::session::{Answer, Host, Report};
use std::io::ErrorKind;

/// Carries out the `export` that `request` asks for, and returns the report to show in its place.
pub fn carry_out(request: &Report, export: &Export, last_trace: Option<Section>) -> Report {
    let answer = write(export, last_trace).map_err(|error| Diagnostic {
        span: request.statement.span(),
        ..error
    });
    Report {
        statement: request.statement.clone(),
        source: request.source.clone(),
        answer,
        warnings: Vec::new(),
    }
}

fn write(export: &Export, last_trace: Option<Section>) -> Result<Answer> {
    let path = &export.path;
    let format = Format::of_file(path).map_err(placeless)?;
    let Some(section) = last_trace else {
        let error = placeless("there is no trace to export yet");
        return Err(error.help("simplify an expression or draw its `:tree` first"));
    };

    let document = handout::document(format, &section);
    match Files.write(path, &document, export.may_replace) {
        Ok(()) => Ok(Answer::Done(format!("wrote {path}"))),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            Err(placeless(format!("{path} exists already")).help("add --force to replace it"))
        }
        Err(error) => Err(placeless(format!("cannot write {path}: {error}"))),
    }
}
