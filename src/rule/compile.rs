//! Compiles a rule: checks its variables, types it in every way, and flattens each typing.

use super::flatten::{Spans, flatten, unbound_variable};
use super::{Instance, Language, Rule, RuleInfo, TypedClaim, sentence, typed_claims};
use crate::diagnostic::{Diagnostic, Result, Span};
use crate::ir::{Declared, Op};
use crate::syntax::{Claim, Form, Ref, Tree};
use crate::typing::Declarations;

/// Matching and building recurse on a rule's nodes, so their number is limited.
const NODE_LIMIT: usize = 1000;

/// The rule that `claim` states. Of `declarations` it sees only the functions, since a rule's
/// variables are its own.
pub fn compile(
    tree: &Tree,
    claim: &Claim,
    declarations: &Declarations,
    mut info: RuleInfo<'static>,
) -> Result<Rule> {
    if tree.size() > NODE_LIMIT {
        let message = format!("this rule passes the limit of {NODE_LIMIT} parts");
        return Err(Diagnostic::new(tree[claim.left].span, message));
    }
    check_variables(tree, claim)?;

    let functions = called_functions(tree, declarations);
    let spans = Spans {
        left: tree[claim.left].span,
        right: tree[claim.right].span,
        condition: tree[claim.condition.unwrap_or(claim.right)].span,
    };
    let mut instances = Vec::new();
    for typed in typed_claims(tree, claim, &functions)? {
        if let Some(instance) = flatten(typed, Language::Pleat, spans)? {
            instances.push(instance);
        }
    }

    info.assuming = claim.assuming;
    info.functions = functions;
    if let Some(instance) = instances.first() {
        let variables = instance.variables().map(|(_, name)| name);
        info.holes = sentence::mentioned(&info.description, variables);
    }
    info.options = instances.first().map(Instance::options).unwrap_or_default();
    Ok(Rule { info, instances })
}

/// The rule that has these typings of one of Mesa's tuples.
///
/// Once its opcodes are written out in pleat's operations, a typing may have no operation left to
/// match, or two equal sides. Such a typing is left out.
pub fn from_nir(typings: Vec<TypedClaim>, mut info: RuleInfo<'static>) -> Rule {
    let mut instances = Vec::new();
    for typed in typings {
        let root = typed.arena.under_sign_casts(typed.left);
        if typed.left == typed.right || typed.arena.args(root).is_empty() {
            continue;
        }
        if let Ok(Some(instance)) = flatten(typed, Language::Nir, Spans::default()) {
            instances.push(instance);
        }
    }

    if let Some(instance) = instances.first() {
        info.options = instance.options();
    }
    Rule { info, instances }
}

/// The declarations of the functions that `tree` calls.
fn called_functions(tree: &Tree, declarations: &Declarations) -> Declarations {
    let mut functions = Declarations::default();
    for at in tree.refs() {
        if let Form::Call(callee) = tree[at].form
            && let Some((name, declared)) = declarations.get_key_value(tree.name(callee))
            && matches!(declared, Declared::Function(_))
        {
            functions.insert(name.clone(), declared.clone());
        }
    }
    functions
}

/// Refuses a rule whose right side or condition has a variable that its left side lacks.
fn check_variables(tree: &Tree, claim: &Claim) -> Result<()> {
    let in_pattern = variables_under(tree, &[claim.left]);
    let bound: Vec<&str> = in_pattern.iter().map(|variable| variable.name).collect();

    let mut roots = vec![claim.right];
    roots.extend(claim.condition);
    // Of several faults, the leftmost is reported.
    for Occurrence { name, span } in variables_under(tree, &roots).into_iter().rev() {
        if !bound.contains(&name) {
            return Err(unbound_variable(name, span).suggest(name, &bound));
        }
    }
    Ok(())
}

/// One place where a variable is written.
struct Occurrence<'a> {
    name: &'a str,
    span: Span,
}

/// The variables under `roots`, from right to left.
fn variables_under<'a>(tree: &'a Tree, roots: &[Ref]) -> Vec<Occurrence<'a>> {
    let mut is_reached = vec![false; tree.size()];
    for root in roots {
        is_reached[root.index()] = true;
    }

    let mut found = Vec::new();
    // Backwards, a node comes before its operands.
    for at in tree.refs().rev() {
        if !is_reached[at.index()] {
            continue;
        }
        let node = &tree[at];
        match node.form {
            Form::Name(symbol) if tree.name(symbol) != "pi" => found.push(Occurrence {
                name: tree.name(symbol),
                span: node.span,
            }),
            // The name in `option(NAME)` is no variable.
            Form::Call(callee) if tree.name(callee) == Op::OptionIsOn.spelling() => {}
            _ => {
                for arg in node.args.iter() {
                    is_reached[arg.index()] = true;
                }
            }
        }
    }
    found
}
