//! The terminal's colours for each style.

use crate::render::styled::{Style, StyledText};
use colored::{ColoredString, Colorize};

/// `text` between the ANSI codes that turn its style on and off.
pub fn span(style: Style, text: &str) -> ColoredString {
    match style {
        Style::Plain => text.normal(),
        Style::Faint => text.dimmed(),
        Style::Strong => text.bold(),
        Style::Name => text.cyan(),
        Style::Type => text.blue(),
        Style::Literal => text.magenta(),
        Style::Marked => text.green().bold(),
        Style::Caution => text.yellow(),
        Style::Good => text.green(),
        Style::Bad => text.red().bold(),
    }
}

/// All of `text`, with ANSI codes.
pub fn all(text: &StyledText) -> String {
    let spans = text.spans().into_iter();
    spans
        .map(|(style, text)| span(style, text).to_string())
        .collect()
}
