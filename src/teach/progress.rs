//! How far a student has come. It holds names and no positions, so it stays true when a lesson is revised.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::{BTreeMap, BTreeSet};

/// Raise this only for a change that an older release would misread; fields that it does not know, it keeps.
const VERSION: u64 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    version: u64,
    /// The lesson that was worked on last.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last: Option<String>,
    /// By a built-in lesson's name, or by a file's full path.
    lessons: BTreeMap<String, Standing>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Standing {
    pub solved: BTreeSet<String>,
    /// The exercise after which the lesson goes on, if it was left halfway.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// Whether the end was ever reached.
    pub finished: bool,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Unusable {
    Damaged(String),
    /// A later release wrote it, in this version.
    Newer(u64),
}

impl Default for Progress {
    fn default() -> Progress {
        Progress {
            version: VERSION,
            last: None,
            lessons: BTreeMap::new(),
            unknown: Map::new(),
        }
    }
}

impl Progress {
    pub fn read(text: &str) -> Result<Progress, Unusable> {
        let damaged = |error: serde_json::Error| Unusable::Damaged(error.to_string());
        let value: Value = serde_json::from_str(text).map_err(damaged)?;
        match value.get("version").and_then(Value::as_u64) {
            Some(VERSION) => serde_json::from_value(value).map_err(damaged),
            Some(version) if version > VERSION => Err(Unusable::Newer(version)),
            _ => Err(Unusable::Damaged("it names no version".to_owned())),
        }
    }

    pub fn text(&self) -> serde_json::Result<String> {
        serde_json::to_string_pretty(self).map(|text| text + "\n")
    }

    pub fn standing(&self, lesson: &str) -> Standing {
        self.lessons.get(lesson).cloned().unwrap_or_default()
    }

    /// Notes that the student has gone past an exercise.
    pub fn pass(&mut self, lesson: &str, exercise: &str, is_solved: bool) {
        let standing = self.work_on(lesson);
        standing.after = Some(exercise.to_owned());
        if is_solved {
            standing.solved.insert(exercise.to_owned());
        }
    }

    pub fn finish(&mut self, lesson: &str) {
        let standing = self.work_on(lesson);
        standing.after = None;
        standing.finished = true;
    }

    /// Takes in what was done elsewhere. Nothing that either has solved is lost.
    pub fn merge(&mut self, other: Progress) {
        self.last = other.last.or(self.last.take());
        self.unknown.extend(other.unknown);
        for (lesson, theirs) in other.lessons {
            let own = self.lessons.entry(lesson).or_default();
            own.solved.extend(theirs.solved);
            own.finished |= theirs.finished;
            own.after = theirs.after.or(own.after.take());
            own.unknown.extend(theirs.unknown);
        }
    }

    /// Notes that `lesson` is the one in hand, and returns its standing to change.
    fn work_on(&mut self, lesson: &str) -> &mut Standing {
        self.last = Some(lesson.to_owned());
        self.lessons.entry(lesson.to_owned()).or_default()
    }
}
