//! A JSON object under construction, and the line that it becomes.

use super::steps::StepList;
use crate::render::controls::{is_printable_ascii, steers_terminal};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

/// The fields keep the order in which they came. Names and steps are borrowed from the answer.
#[derive(Default)]
pub struct Object<'a> {
    fields: Vec<(&'a str, Field<'a>)>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Field<'a> {
    Value(Value),
    /// Steps are most of the output, so they go straight into the line and never become `Value`s.
    Steps(StepList<'a>),
}

impl<'a> Object<'a> {
    /// An object whose first field is `"kind"`.
    pub fn new(kind: &str) -> Object<'a> {
        const USUAL_FIELDS: usize = 8;
        let fields = Vec::with_capacity(USUAL_FIELDS);
        Object { fields }.with("kind", kind)
    }

    /// An object with no `"kind"`, to go inside another.
    pub fn plain() -> Object<'a> {
        Object::default()
    }

    pub fn with(self, name: &'a str, value: impl Into<Value>) -> Object<'a> {
        self.with_field(name, Field::Value(value.into()))
    }

    /// Adds a field unless it would be null, zero or empty.
    pub fn with_any(self, name: &'a str, value: impl Into<Value>) -> Object<'a> {
        let value = value.into();
        let is_blank = match &value {
            Value::Null => true,
            Value::Bool(_) => false,
            Value::Number(number) => number.as_u64() == Some(0),
            Value::String(text) => text.is_empty(),
            Value::Array(items) => items.is_empty(),
            Value::Object(fields) => fields.is_empty(),
        };
        if is_blank {
            return self;
        }
        self.with(name, value)
    }

    /// Adds a field if there is a value for it.
    pub fn with_some(self, name: &'a str, value: Option<impl Into<Value>>) -> Object<'a> {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    pub(super) fn with_steps(self, name: &'a str, steps: StepList<'a>) -> Object<'a> {
        self.with_field(name, Field::Steps(steps))
    }

    /// A field that is there already keeps its place, and gets the new value.
    fn with_field(mut self, name: &'a str, field: Field<'a>) -> Object<'a> {
        match self.fields.iter_mut().find(|(own, _)| *own == name) {
            Some((_, earlier)) => *earlier = field,
            None => self.fields.push((name, field)),
        }
        self
    }
}

impl Serialize for Object<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.fields.iter().map(|(name, field)| (name, field)))
    }
}

impl From<Object<'_>> for Value {
    fn from(object: Object) -> Value {
        json!(object)
    }
}

/// An array of what `convert` makes of each item.
pub fn list<T, U: Into<Value>>(
    items: impl IntoIterator<Item = T>,
    convert: impl FnMut(T) -> U,
) -> Value {
    items.into_iter().map(convert).collect()
}

/// An object as one line. JSON lets some characters through that a terminal would obey, so those
/// are escaped too.
pub fn line(object: &impl Serialize) -> String {
    let text = serde_json::to_string(object).expect("every key is a string");
    if is_printable_ascii(&text) || !text.contains(steers_terminal) {
        return text;
    }
    let mut escaped = String::new();
    for character in text.chars() {
        if steers_terminal(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}
