//! `:best`, `:solve`, `:guard` and `:generalize`: finding what no rule knows.

use super::proving::{resolve_claim, tuple_argument};
use super::{Command, Takes, rules};
use crate::diagnostic::{Diagnostic, Result, excerpt, listed};
use crate::ir::{Assumptions, Op};
use crate::mesa;
use crate::prove::Verdict;
use crate::rule::{RuleInfo, TypedClaim};
use crate::search::{self, Effort, Question, Solution, Wish, searchable_operations};
use crate::session::answer::{Found, Solved};
use crate::session::arguments::{Arguments, Word};
use crate::session::checking::written::{Written, names, usual_typing, variables};
use crate::session::checking::{Guarded, Request, failing_inputs};
use crate::session::{Answer, Session, moved_to};
use crate::syntax::{Claim, Tree};
use crate::typing::Declarations;

/// The most operations of a guard that is asked for.
const LONGEST_GUARD: usize = 12;

pub const COMMANDS: &[Command] = &[
    Command {
        usage: ":best EXPR [with OP, …]",
        help: "Searches for the cheapest form, knowing no rule, and has it proved. It says how far it searched. `with` names the only operations that the result should have. `:set engine best` does so for every expression, and `:set budget thorough` lets it search longer.",
        example: "x: u32; :best x == 0 ? 0 : x ^ (1 << ctz(x))",
        takes: Takes::ExpressionThenOperations,
        run: best,
    },
    Command {
        usage: ":solve LHS => RHS [if COND] for NAME, …",
        help: "Finds values for some variables at which a claim holds, whatever the others are.",
        example: ":solve (x: u8) / 10 => u8((u16(x) * m) >> s) for m, s",
        takes: Takes::Expression,
        run: solve,
    },
    Command {
        usage: ":guard LHS => RHS [if COND] [wrt NAME, …]",
        help: "Finds a short condition under which a claim holds, and says whether it is the weakest. It is on the variables after `wrt`, or else on all. It also takes the name of a rule, or one of Mesa's tuples.",
        example: ":guard (x: u8) / c => x >> ctz(c) wrt c",
        takes: Takes::Expression,
        run: guard,
    },
    Command {
        usage: ":generalize LHS => RHS [if COND]",
        help: "Turns one rewrite into a rule with symbolic constants and a guard, for as many types as it is proved at.",
        example: ":generalize (x: u8) / 8 => x >> 3",
        takes: Takes::Expression,
        run: generalize,
    },
];

fn best(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let mut tree = Tree::default();
    let root = arguments.expression(&mut tree)?;
    let mut allowed = None;
    if arguments.keyword("with") {
        allowed = Some(read_operations(arguments)?);
    }
    arguments.end()?;
    let typed = session.expression(tree, root)?;
    let found = session.superoptimize(typed, allowed.as_deref(), arguments.span())?;
    Ok(Answer::simplified(found))
}

/// Reads operators and the names of functions, up to the end.
fn read_operations(arguments: &mut Arguments) -> Result<Vec<Op>> {
    let mut known = searchable_operations();
    known.extend([Op::Gt, Op::Ge, Op::LogicAnd, Op::LogicOr]);
    let mut operations = Vec::new();
    loop {
        let Some(word) = arguments.item() else {
            return Err(arguments.expected("an operation, such as `+` or `min`"));
        };
        let spelling = match word.text {
            "?:" | "?" => Op::Select.spelling(),
            "!" => Op::Not.spelling(),
            text => text,
        };
        let named: Vec<Op> = known
            .iter()
            .copied()
            .filter(|op| op.spelling() == spelling)
            .collect();
        if named.is_empty() {
            let message = format!("the search does not build with `{}`", excerpt(word.text));
            let mut spellings: Vec<&str> = known.iter().map(|op| op.spelling()).collect();
            spellings.retain(|&own| own != "-");
            let help = format!("it knows - {}", spellings.join(" "));
            return Err(Diagnostic::new(word.span, message).help(help));
        }
        operations.extend(named);
        if !arguments.symbol(",") && arguments.is_at_end() {
            return Ok(operations);
        }
    }
}

/// The names of `words`, each of which has to be a variable of `claim`.
fn variables_named<'a>(words: &[Word<'a>], claim: &TypedClaim) -> Result<Vec<&'a str>> {
    let known = names(claim, &variables(claim));
    let mut names = Vec::new();
    for word in words {
        if !known.contains(&word.text) {
            let message = format!("`{}` is no variable of this claim", excerpt(word.text));
            return Err(Diagnostic::new(word.span, message).suggest(word.text, &known));
        }
        if !names.contains(&word.text) {
            names.push(word.text);
        }
    }
    Ok(names)
}

/// A claim with the session's declarations, and all that may be assumed of it.
fn in_session(session: &Session, tree: Tree, claim: Claim) -> (Written<'_>, Assumptions) {
    let assuming = claim.assuming | session.settings.assumptions;
    let declarations = &session.scope.declarations;
    let written = Written {
        tree,
        claim,
        declarations,
    };
    (written, assuming)
}

fn solve(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let span = arguments.span();
    let Some(unknowns) = arguments.closing_names("for") else {
        return Err(arguments.expected_at_end("`for` and the variables to solve for"));
    };
    let (tree, claim) = resolve_claim(session, arguments)?;
    let (written, assuming) = in_session(session, tree, claim);
    let typings = written.typings()?;
    let typing = usual_typing(&typings);
    let unknowns = variables_named(&unknowns, typing)?;

    let mut question = Question::new(typing, assuming, &unknowns)
        .map_err(|message| Diagnostic::new(span, message))?;
    let crew = session.host.crew();
    let mut effort = Effort::new(session.settings.budget, &*crew, &session.cancel);
    let (values, verdict) = match search::solve(&mut question, &mut effort) {
        Solution::Found(point, verdict) => (point.to_vec(), verdict),
        Solution::None => (Vec::new(), Verdict::Refuted),
        Solution::Unknown => (Vec::new(), Verdict::Unknown),
    };
    session.cancel.check()?;

    let is_assumed =
        |&id: &_| typings.len() > 1 && !written.declarations.contains_key(typing.arena.name(id));
    let assumed = variables(typing).into_iter().filter(is_assumed);
    Ok(Answer::Found(Box::new(Found::Values(Solved {
        unknowns: unknowns.iter().map(ToString::to_string).collect(),
        values,
        verdict,
        assumed: assumed
            .map(|id| (typing.arena.name(id).to_owned(), typing.arena.scalar(id)))
            .collect(),
    }))))
}

fn guard(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let span = arguments.span();
    let asked = arguments.closing_names("wrt");
    if let Some(info) = tuple_argument(session, arguments)? {
        let found = helper_guard(session, &info, asked.as_deref());
        return Ok(Answer::Found(Box::new(Found::Guard(
            found.map_err(|error| moved_to(span, error))?,
        ))));
    }

    let prover = session.prover();
    let rule;
    let (written, assuming) = if super::proving::is_one_label(*arguments) {
        let id = rules::read_rule(&session.rules, arguments)?;
        rule = super::proving::stated_rule(session, id, span)?;
        (Written::parse(&rule.text, &rule.functions)?, rule.assuming)
    } else {
        let (tree, claim) = resolve_claim(session, arguments)?;
        in_session(session, tree, claim)
    };
    let typings = written.typings()?;
    let variables = match &asked {
        Some(words) => variables_named(words, &typings[0])?,
        None => names(&typings[0], &variables(&typings[0])),
    };

    let request = Request {
        written: &written,
        typings: &typings,
        assuming,
        variables: &variables,
        wish: Wish {
            most_operations: LONGEST_GUARD,
            takes_part: true,
            is_generic: false,
            point: None,
        },
    };
    let crew = session.host.crew();
    let found = prover.guard(
        &request,
        &mut Effort::new(prover.budget, &*crew, &prover.cancel),
    );
    session.cancel.check()?;
    Ok(Answer::Found(Box::new(Found::Guard(
        found.map_err(|error| moved_to(span, error))?,
    ))))
}

/// The guard of one of Mesa's tuples is one of Mesa's helpers.
fn helper_guard(session: &Session, info: &RuleInfo, asked: Option<&[Word]>) -> Result<Guarded> {
    let transform = mesa::read(&info.text, 0)?;
    let dialect = info.dialect.clone().unwrap_or_default();
    let names: Vec<&str> = match asked {
        Some(words) => words.iter().map(|word| word.text).collect(),
        None => transform.variable_names(),
    };
    if let Some(stranger) = names
        .iter()
        .find(|name| transform.first_use(name).is_none())
    {
        let help = format!("it has {}", listed(transform.variable_names(), "and"));
        let message = format!("`{}` is no variable of this rule", excerpt(stranger));
        return Err(Diagnostic::new(Default::default(), message).help(help));
    }

    let prover = session.prover();
    let verdict = prover
        .check_tuple(info, session.settings.assumptions, &[])
        .outcome
        .verdict;
    let mut answer = Guarded::none(&names, Verdict::Unknown);
    if matches!(verdict, Verdict::Proved | Verdict::Tested) {
        (answer.guard, answer.verdict, answer.is_weakest) =
            (Some("true".to_owned()), verdict, true);
    } else if let Some(found) =
        prover.with_settings(|settings| transform.helper_guard(&dialect, &names, &settings))
    {
        (answer.guard, answer.verdict) = (Some(found.to_string()), found.verdict);
    }
    Ok(answer)
}

fn generalize(session: &mut Session, arguments: &mut Arguments) -> Result<Answer> {
    let span = arguments.span();
    let (tree, claim) = resolve_claim(session, arguments)?;
    let (written, allowed) = in_session(session, tree, claim);
    let typings = written.typings()?;
    let typing = std::slice::from_ref(usual_typing(&typings));

    let prover = session.prover();
    let needs_none = prover.quick().outcome(typing, Assumptions::NONE).verdict == Verdict::Proved;
    let assuming = if needs_none {
        Assumptions::NONE
    } else {
        allowed
    };
    if !needs_none && let Some(inputs) = failing_inputs(&prover.outcome(typing, assuming)) {
        let error = Diagnostic::new(span, format!("this rewrite is wrong at {inputs}"));
        return Err(error.help("`:guard` looks for a condition under which it holds"));
    }

    let mut functions: Declarations = written.declarations.clone();
    functions.retain(|_, declared| matches!(declared, crate::ir::Declared::Function(_)));
    let general = prover.generalize(&typing[0], assuming, &functions, &*session.host.crew());
    session.cancel.check()?;
    let Some(mut general) = general else {
        let error = Diagnostic::new(span, "no rule says what this rewrite does");
        return Err(error
            .help("the left side needs an operation, and every variable that the right side has"));
    };
    let stem = general.name.clone();
    for number in 2.. {
        if session.rules.find(&general.name).is_none() {
            break;
        }
        general.name = format!("{stem}-{number}");
    }
    Ok(Answer::Found(Box::new(Found::Rule(general))))
}
