//! `:generalize`: writes a symbolic claim as a rule, for as many types as it can be proved at.
//!
//! What is proved is the rule's text, read as it will be when it is pasted. Its guard is learnt at
//! the narrowest type if that can be, since there every value of a constant can be tried.

use super::Prover;
use super::written::{Written, input_bits, names, variables};
use crate::eval::{fold_all, substitute};
use crate::ir::{Arena, Assumptions, Id, Op, Scalar, Value};
use crate::prove::{Budget, Outcome, Verdict};
use crate::rule::{self, RuleInfo, TypedClaim};
use crate::search::{self, Crew, Effort, Question, Spelling, Symbolic, Wish, generic_text};
use crate::typing::Declarations;

/// A rule that stands for more typings than this takes too long to prove.
const MOST_TYPINGS: usize = 128;
const LONGEST_GUARD: usize = 8;
const SPELLINGS: [Spelling; 3] = [Spelling::ByWidth, Spelling::ByValue, Spelling::Exact];

/// A rule of which a rewrite is one case.
#[derive(Clone, Debug)]
pub struct General {
    /// What its left side and its right side do, as in `div-to-shr`.
    pub name: String,
    /// All that follows the name.
    pub text: String,
    pub outcome: Outcome,
    /// The values of its constants in that case.
    pub case: Vec<(String, Value)>,
}

/// Which types a rule's variables may have, from the most to the fewest.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Types {
    OfTheirKind,
    OfTheirSign,
    Their,
}

struct Generalizer<'a> {
    prover: Prover,
    crew: &'a dyn Crew,
    /// For each search.
    budget: Budget,
    assuming: Assumptions,
    form: &'a Symbolic,
    /// A rule sees no declarations of variables, only those of functions.
    functions: &'a Declarations,
}

impl Prover {
    /// The most general rule that is proved, or else one that is tested. `claim` is not refuted.
    pub fn generalize(
        &self,
        claim: &TypedClaim,
        assuming: Assumptions,
        functions: &Declarations,
        crew: &dyn Crew,
    ) -> Option<General> {
        let budget = Budget {
            conflicts: self.budget.conflicts / 3,
            ..self.budget
        };
        let forms = search::symbolic_forms(
            claim,
            assuming,
            &mut Effort::new(budget, crew, &self.cancel),
        );
        let mut tested = None;
        for form in forms.iter().take_while(|_| !self.cancel.is_set()) {
            let generalizer = Generalizer {
                prover: Prover {
                    budget: budget.reduced(),
                    ..self.quick()
                },
                crew,
                budget,
                assuming,
                form,
                functions,
            };
            if let Some(proved) = generalizer.run(&mut tested) {
                return Some(proved);
            }
        }
        tested
    }
}

impl Generalizer<'_> {
    /// A rule for the form that is proved. The first that is only tested is put in `tested`.
    fn run(&self, tested: &mut Option<General>) -> Option<General> {
        let mut tried = Vec::new();
        for typing in self.narrowest().iter().chain([&self.form.claim]) {
            let Some(guards) = self.guard_at(typing) else {
                continue;
            };
            for types in [Types::OfTheirKind, Types::OfTheirSign, Types::Their] {
                for (spelling, guard) in SPELLINGS.into_iter().zip(&guards) {
                    let text = self.text(types, spelling, guard.as_deref());
                    if tried.contains(&text)
                        || (spelling == Spelling::Exact && types != Types::Their)
                    {
                        continue;
                    }
                    match self.judge(&text) {
                        Some(rule) if rule.outcome.verdict == Verdict::Proved => return Some(rule),
                        Some(rule) => *tested = tested.take().or(Some(rule)),
                        None => {}
                    }
                    tried.push(text);
                }
            }
        }
        None
    }

    /// The form at its narrowest types, if those are not its own.
    fn narrowest(&self) -> Option<TypedClaim> {
        let text = self.text(Types::OfTheirSign, Spelling::ByWidth, None);
        let typings = Written::parse(&text, self.functions).ok()?.typings().ok()?;
        let own = &self.form.claim;
        let has_same_signs = |typing: &TypedClaim| {
            let is_alike = |id: Id| {
                let theirs =
                    variable(typing, own.arena.name(id)).map(|id| typing.arena.scalar(id).kind());
                theirs == Some(own.arena.scalar(id).kind())
            };
            variables(own).into_iter().all(is_alike)
        };
        let narrowest = typings
            .into_iter()
            .filter(has_same_signs)
            .min_by_key(input_bits)?;
        (input_bits(&narrowest) < input_bits(own) && !self.form.constants.is_empty())
            .then_some(narrowest)
    }

    /// The guard at `typing` in each of [`SPELLINGS`], which is `None` if the claim needs none.
    fn guard_at(&self, typing: &TypedClaim) -> Option<[Option<String>; 3]> {
        let form = self.form;
        if form.constants.is_empty() {
            return Some(Default::default());
        }
        let is_own = std::ptr::eq(typing, &form.claim);
        let wish = Wish {
            most_operations: LONGEST_GUARD,
            takes_part: true,
            is_generic: true,
            point: is_own.then(|| form.point.clone()),
        };
        let mut question =
            Question::new(typing, self.assuming, &names(&form.claim, &form.constants)).ok()?;
        let mut effort = Effort::new(self.budget, self.crew, &self.prover.cancel);
        let guard = search::find_guard(&mut question, &wish, &mut effort)
            .ok()?
            .condition;

        let arena = &question.claim.arena;
        let variables = [&question.free[..], &question.constants].concat();
        let text = |spelling| generic_text(arena, guard, &variables, &[], spelling);
        Some(SPELLINGS.map(|spelling| (!arena.is_literal(guard)).then(|| text(spelling))))
    }

    fn text(&self, types: Types, spelling: Spelling, guard: Option<&str>) -> String {
        let Symbolic {
            claim, constants, ..
        } = self.form;
        let arena = &claim.arena;
        let mut variables = variables(claim);
        variables.sort_by_key(|id| constants.contains(id));
        let annotations = annotations(arena, &variables, types, spelling);
        let write = |root: Id, annotated: &[(Id, String)]| {
            generic_text(arena, root, &variables, annotated, spelling)
        };
        let mut text = format!(
            "{} => {}",
            write(claim.left, &annotations),
            write(claim.right, &[])
        );

        let mut conditions: Vec<String> = constants
            .iter()
            .map(|&id| format!("const({})", arena.name(id)))
            .collect();
        conditions.extend(claim.condition.map(|own| write(own, &[])));
        conditions.extend(guard.map(str::to_owned));
        let is_joined = conditions.len() > 1;
        for (position, condition) in conditions.iter().enumerate() {
            text += if position == 0 { " if " } else { " && " };
            // Brackets do no harm to a condition that has these only further in.
            if is_joined && (condition.contains("||") || condition.contains('?')) {
                text += &format!("({condition})");
            } else {
                text += condition;
            }
        }
        if !self.assuming.is_empty() {
            text += &format!(" assuming {}", self.assuming);
        }
        text
    }

    /// The rule with this text, if that can be pasted, covers the user's case, and is not refuted.
    fn judge(&self, text: &str) -> Option<General> {
        let written = Written::parse(text, self.functions).ok()?;
        let typings = written
            .typings()
            .ok()
            .filter(|all| all.len() <= MOST_TYPINGS)?;
        rule::compile(
            &written.tree,
            &written.claim,
            self.functions,
            RuleInfo::default(),
        )
        .ok()?;
        if !typings.iter().any(|typing| self.covers(typing)) {
            return None;
        }

        let outcome = self.prover.outcome(&typings, self.assuming);
        let Symbolic {
            claim,
            constants,
            point,
        } = self.form;
        let constants = names(claim, constants).into_iter().map(str::to_owned);
        matches!(outcome.verdict, Verdict::Proved | Verdict::Tested).then(|| General {
            name: name(claim),
            text: text.to_owned(),
            outcome,
            case: constants.zip(point.iter().copied()).collect(),
        })
    }

    /// Whether `typing` has the types of the user's rewrite, and its condition does not rule out the user's constants.
    fn covers(&self, typing: &TypedClaim) -> bool {
        let Symbolic {
            claim,
            constants,
            point,
        } = self.form;
        let counterpart = |id: Id| {
            variable(typing, claim.arena.name(id))
                .filter(|&own| typing.arena.ty(own) == claim.arena.ty(id))
        };
        if !variables(claim)
            .into_iter()
            .all(|id| counterpart(id).is_some())
        {
            return false;
        }
        let Some(mut condition) = typing.condition else {
            return true;
        };
        let mut arena = typing.arena.clone();
        for (&constant, &value) in constants.iter().zip(point) {
            let literal = arena.constant(value, 1);
            condition = substitute(&mut arena, condition, |id| {
                (Some(id) == counterpart(constant)).then_some(literal)
            });
        }
        // The guard is the last part of the condition, or several of the last.
        let mut parts = vec![fold_all(&mut arena, condition)];
        while let Some(part) = parts.pop() {
            match arena.as_op::<2>(part, Op::LogicAnd) {
                Some(operands) => parts.extend(operands),
                None if arena.int_value(part) == Some(0) => return false,
                None => {}
            }
        }
        true
    }
}

fn variable(claim: &TypedClaim, name: &str) -> Option<Id> {
    variables(claim)
        .into_iter()
        .find(|&id| claim.arena.name(id) == name)
}

/// What is said of the variables' types. One variable of each type is enough, unless the rule is for that typing alone.
fn annotations(
    arena: &Arena,
    variables: &[Id],
    types: Types,
    spelling: Spelling,
) -> Vec<(Id, String)> {
    let mut annotations = Vec::new();
    for (position, &id) in variables.iter().enumerate() {
        let ty = arena.ty(id);
        let is_first = variables[..position]
            .iter()
            .all(|&other| arena.ty(other) != ty);
        let annotation = match ty.scalar {
            _ if !is_first && spelling != Spelling::Exact && ty.scalar != Scalar::Bool => continue,
            _ if types == Types::Their || ty.is_vector() => ty.to_string(),
            scalar if scalar.is_float() => "float".to_owned(),
            scalar if !scalar.is_int() => scalar.to_string(),
            _ if types == Types::OfTheirKind => continue,
            scalar if scalar.is_signed() => "signed".to_owned(),
            _ => "unsigned".to_owned(),
        };
        annotations.push((id, annotation));
    }
    annotations
}

/// The outermost operations of the two sides, as in `add-and-to-sub`.
fn name(claim: &TypedClaim) -> String {
    let arena = &claim.arena;
    let words = |root: Id, most: usize| {
        let operations = arena
            .walk(root)
            .into_iter()
            .rev()
            .filter(|&id| arena.is_operation(id));
        let word = |id: Id| {
            format!("{:?}", arena.op(id))
                .to_lowercase()
                .replace("logic", "")
        };
        operations
            .map(word)
            .take(most)
            .collect::<Vec<_>>()
            .join("-")
    };
    match words(claim.right, 1).as_str() {
        "" => format!("drop-{}", words(claim.left, 2)),
        right => format!("{}-to-{right}", words(claim.left, 2)),
    }
}
