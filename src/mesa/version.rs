//! Tells which version of NIR a file is written for, and fits its rules to the opcodes that pleat knows.
//!
//! pleat's table of opcodes follows Mesa 24.3. The `nir_opcodes.py` beside a rule file says how that file's differ.

use super::nir::{Base, Opcode, Port};
use super::notation::{NodeIndex, Transform};
use crate::rule::Dialect;
use rustc_hash::FxHashMap;

/// The opcodes of the file's NIR. For each, the type and the lanes of each source and then of the result.
pub type Signatures = FxHashMap<String, Vec<(String, u8)>>;

/// The version that has these opcodes, or without any the version that these rules are written for.
pub fn detect<'a>(
    signatures: &Signatures,
    transforms: impl Iterator<Item = &'a Transform>,
) -> Dialect {
    let comparison_result = signatures.get("flt").and_then(|ports| ports.last());
    let has_wide_booleans = match comparison_result {
        Some((ty, _)) => ty == "bool32",
        None => {
            // Rules wrote `b2f@32` while booleans had 32 bits, and `b2f32` since.
            let mut nodes = transforms.flat_map(|transform| &transform.nodes);
            nodes.any(|node| node.opcode_name() == Some("b2f") && node.size.is_some())
        }
    };

    // The NIR of 2026 has this opcode, and that of 24.3 does not.
    let is_recent = signatures.contains_key("fcanonicalize");
    Dialect {
        has_wide_booleans,
        tells_zeros_apart: is_recent,
        tests_every_use: is_recent,
        changed_opcode: None,
    }
}

/// Writes into a rule the sizes that the file's NIR fixes and pleat's table leaves open. The error is the name of an
/// opcode that differs in any other way.
pub fn adapt_sizes(transform: &mut Transform, signatures: &Signatures) -> Result<(), String> {
    for at in 0..transform.nodes.len() {
        if let Some(opcode) = transform.nodes[at].opcode_name().and_then(Opcode::find)
            && let Some(signature) = signatures.get(opcode.name)
        {
            let their_sizes: Vec<_> = signature
                .iter()
                .map(|(ty, _)| Port::read(ty).size)
                .collect();
            adapt_operation(transform, at, opcode, &their_sizes)?;
        }
    }
    Ok(())
}

fn adapt_operation(
    transform: &mut Transform,
    at: NodeIndex,
    opcode: &Opcode,
    their_sizes: &[Option<u32>],
) -> Result<(), String> {
    if their_sizes.len() != opcode.sources.len() + 1 {
        return Err(opcode.name.to_owned());
    }

    let mut places = transform.nodes[at].sources().to_vec();
    places.push(at);
    let stated_size = written_size(transform, at).or(written_size(transform, places[0]));

    for ((place, port), &their_size) in places.into_iter().zip(opcode.ports()).zip(their_sizes) {
        // The size of booleans is the dialect's business.
        if port.base == Some(Base::Bool) {
            continue;
        }
        let node = &mut transform.nodes[place];
        if port.size.is_some() {
            // Where their NIR allows more sizes than pleat's, the rule itself has to ask for pleat's.
            if port.size != their_size.or(stated_size) {
                return Err(opcode.name.to_owned());
            }
        } else if node.size.is_none() && node.literal().is_none() {
            node.size = their_size;
        }
    }
    Ok(())
}

/// The size that is written on a node, or for a variable on its first use.
fn written_size(transform: &Transform, at: NodeIndex) -> Option<u32> {
    let written = transform.binder_of(at).unwrap_or(at);
    transform.nodes[written].size
}
