//! Changes the progress that the page stores. Its text is that of `progress.json`.

use super::Reply;
use crate::diagnostic::placeless;
use crate::teach::course::{self, BuiltIn, LESSONS};
use crate::teach::{Lesson, Progress, Unusable};
use serde::Deserialize;
use serde_json::{Value, json};

#[derive(Deserialize)]
#[serde(
    tag = "kind",
    rename_all = "camelCase",
    rename_all_fields = "camelCase"
)]
pub enum Change {
    Pass {
        lesson: String,
        exercise: String,
        is_solved: bool,
    },
    Finish {
        lesson: String,
    },
    /// Takes in a file from elsewhere.
    Import {
        text: String,
    },
}

/// If `stored` cannot be used, the reply says why, and starts from nothing.
pub fn update(stored: Option<&str>, change: Option<Change>) -> Reply {
    let (mut progress, fault) = match stored.map(Progress::read).transpose() {
        Ok(progress) => (progress.unwrap_or_default(), Value::Null),
        Err(unusable) => {
            let is_newer = matches!(unusable, Unusable::Newer(_));
            (
                Progress::default(),
                json!({"isNewer": is_newer, "reason": in_words(unusable)}),
            )
        }
    };
    match change {
        None => {}
        Some(Change::Pass {
            lesson,
            exercise,
            is_solved,
        }) => progress.pass(&lesson, &exercise, is_solved),
        Some(Change::Finish { lesson }) => progress.finish(&lesson),
        Some(Change::Import { text }) => {
            let unusable = |unusable| {
                placeless(format!(
                    "that file holds no progress to import: {}",
                    in_words(unusable)
                ))
            };
            progress.merge(Progress::read(&text).map_err(unusable)?);
        }
    }

    let listed = |built_in: &BuiltIn| {
        let lesson = Lesson::read(built_in.text).ok()?;
        let names: Vec<&str> = lesson.exercises().map(|exercise| &*exercise.name).collect();
        Some(json!({"name": built_in.name, "title": lesson.title, "exercises": names}))
    };
    Ok(json!({
        "text": progress.text().map_err(|error| placeless(error.to_string()))?,
        "fault": fault,
        "lessons": LESSONS.iter().filter_map(listed).collect::<Value>(),
        "next": course::next(&progress).map(|position| LESSONS[position].name),
    }))
}

fn in_words(unusable: Unusable) -> String {
    match unusable {
        Unusable::Damaged(reason) => format!("it is damaged ({reason})"),
        Unusable::Newer(version) => {
            format!("a later release of pleat wrote it, in version {version}")
        }
    }
}
