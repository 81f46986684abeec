//! `:tree` as JSON: a list of parts, each with the positions of its operands.

use crate::render::json::Object;
use crate::render::values;
use crate::session::commands::pictures::Drawing;

pub fn object(drawing: &Drawing) -> Object<'static> {
    let outline = &drawing.outline;
    let operands = super::operands(&outline.parts);
    let mut parts = Vec::new();
    for (position, part) in outline.parts.iter().enumerate() {
        let value = drawing.values[position].as_deref().map(values::text);
        let object = Object::plain()
            .with("label", &*part.label)
            .with("type", &*part.ty)
            .with("operands", &operands[position][..])
            .with_some("same_as", part.same_as)
            .with_any("facts", &*part.note)
            .with_some("value", value);
        parts.push(object);
    }
    Object::new("tree")
        .with("ops", drawing.operations)
        .with("ops_unshared", drawing.unshared_operations)
        .with("parts", parts)
        .with_any("parts_omitted", outline.parts_omitted)
}
