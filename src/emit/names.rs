//! Name mangling: gives the user's names spellings that clash with nothing in C or in LLVM's IR. Both get the same, so they link alike.
//! Python has far fewer names to keep clear of.

use super::Target;
use crate::ir::{Kinds, Op, Scalar};
use rustc_hash::{FxHashMap, FxHashSet};

const KEYWORDS: &str = "alignas alignof asm auto bool break case char const constexpr continue default do double else enum \
    extern false float for goto i386 if inline int linux long math_errhandling nullptr register restrict return short signed \
    sizeof static static_assert struct switch thread_local true typedef typeof typeof_unqual union unix unsigned void \
    volatile while";

/// What the emitted code uses for itself, or a compiler may call on its own.
const OWN_NAMES: &str = "out main memcpy isnan isinf";

/// The functions of `<math.h>` by their ports: `f` is the float type that the name's ending gives, and `i` is `int`.
/// One with no ports here has a signature that pleat cannot declare.
const MATH_FUNCTIONS: [(&str, &str); 7] = [
    (
        "ff",
        "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor gamma j0 j1 lgamma log \
         log10 log1p log2 logb nearbyint nextdown nextup pow10 rint round roundeven significand sin sinh sqrt tan tanh \
         tgamma trunc y0 y1",
    ),
    (
        "fff",
        "atan2 copysign drem fdim fmax fmin fmod hypot nextafter pow remainder scalb",
    ),
    ("ffff", "fma"),
    ("fif", "ldexp scalbn"),
    ("iff", "jn yn"),
    ("fi", "finite ilogb"),
    (
        "",
        "fadd fdiv fmul fsqrt fsub ffma fpclassify frexp gamma_r isfinite isgreater isgreaterequal isinf isless islessequal \
         islessgreater isnan isnormal issubnormal isunordered iszero lgamma_r lgammaf_r llrint llround lrint lround modf nan \
         nexttoward remquo scalbln signbit signgam sincos",
    ),
];

/// Other functions that C compilers know without a header. A definition would replace the library's for a whole program.
const LIBRARY_FUNCTIONS: &str = "abort abs calloc exit ffs free index labs llabs malloc memcmp memmove memset printf putchar \
    puts rand realloc strcmp strcpy strlen";

const MACRO_PREFIXES: &str =
    "FP_ HUGE MATH_ERR M_ PLEAT_ PTRDIFF_ SIG_ATOMIC_ SIZE_ SNAN WCHAR_ WINT_ _ pleat_";

/// Python's keywords, and what emitted Python uses. Its helpers start with `_`.
const PYTHON_NAMES: &str = "False None True and as assert async await break class complex continue def del elif else \
    except finally for from global if import in is lambda nonlocal not np or pass raise return try while with yield";

fn is_taken_in_python(name: &str) -> bool {
    name.starts_with('_') || is_among(PYTHON_NAMES, name)
}

fn is_among(words: &str, name: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

/// A function of `<math.h>`.
struct MathFunction {
    /// As in [`MATH_FUNCTIONS`].
    ports: &'static str,
    /// `None` for `long double`, which pleat lacks.
    float: Option<Scalar>,
}

impl MathFunction {
    fn named(name: &str) -> Option<MathFunction> {
        for (ending, float) in [
            ("", Some(Scalar::F64)),
            ("f", Some(Scalar::F32)),
            ("l", None),
        ] {
            let Some(stem) = name.strip_suffix(ending) else {
                continue;
            };
            for (ports, names) in MATH_FUNCTIONS {
                if is_among(names, stem) {
                    return Some(MathFunction { ports, float });
                }
            }
        }
        None
    }

    /// Whether its operands and then its result have these types.
    fn has_signature(&self, types: &[Scalar]) -> bool {
        let own_types = self.ports.chars().map(|port| match port {
            'i' => Some(Scalar::I32),
            _ => self.float,
        });
        own_types.eq(types.iter().copied().map(Some))
    }
}

/// A keyword, or a macro or a type of the headers.
fn is_reserved(name: &str) -> bool {
    let is_limit = name.trim_start_matches('U').starts_with("INT")
        && name.contains('_')
        && !name.contains(char::is_lowercase);
    is_among(KEYWORDS, name)
        || is_among("NAN INFINITY MAXFLOAT", name)
        || is_limit
        || name.ends_with("_t")
        || MACRO_PREFIXES
            .split(' ')
            .any(|prefix| name.starts_with(prefix))
}

/// Why the emitted function cannot be called `name`, if it cannot.
pub fn objection_to_name(name: &str, target: Target) -> Option<&'static str> {
    if target == Target::Python {
        let is_unfit = is_taken_in_python(name) || name.starts_with(|c: char| c.is_ascii_digit());
        is_unfit.then_some("Python or the emitted code has another use for that name")
    } else if !name.is_ascii() || name.starts_with(|c: char| c.is_ascii_digit()) {
        Some("a name in C has only ASCII letters, digits and `_`")
    } else if MathFunction::named(name).is_some()
        || is_among(LIBRARY_FUNCTIONS, name)
        || name == "memcpy"
    {
        Some("the C library has a function of that name, which this one would replace")
    } else if target == Target::C && (is_reserved(name) || name == "main") {
        Some("C reserves that name")
    } else {
        None
    }
}

/// Python takes these letters as they are. It would take some others for the same letter.
fn is_greek(letter: char) -> bool {
    matches!(letter, 'α'..='ω' | 'Α'..='Ω')
}

fn is_numbered(name: &str, prefix: &str) -> bool {
    name.strip_prefix(prefix)
        .is_some_and(|digits| digits.parse::<u64>().is_ok())
}

/// What a name stands for. A loop may share its name with a variable.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    Value,
    Array,
    Loop,
    /// With the types of its operands and then of its result.
    Function(Vec<Scalar>),
}

/// A name that had to change.
pub struct Change {
    /// The name as the user wrote it, or words for what it stands for.
    pub meaning: String,
    pub spelling: String,
}

#[derive(PartialEq, Eq, Hash)]
struct Key {
    name: String,
    is_loop: bool,
}

pub struct Names {
    target: Target,
    spellings: FxHashMap<Key, String>,
    taken: FxHashSet<String>,
    /// The functions of `<math.h>` that the code may call for pleat's own operations, without their endings.
    library_calls: Vec<&'static str>,
    pub changes: Vec<Change>,
}

impl Names {
    /// For the function `name`, which has these operations, each on floats or complex numbers of a type.
    pub fn new(
        target: Target,
        name: &str,
        float_operations: impl Iterator<Item = (Op, Scalar)>,
    ) -> Names {
        let mut library_calls: Vec<&str> = float_operations.flat_map(library_calls).collect();
        library_calls.sort_unstable();
        library_calls.dedup();
        let taken = FxHashSet::from_iter([name.to_owned()]);
        Names {
            target,
            spellings: FxHashMap::default(),
            taken,
            library_calls,
            changes: Vec::new(),
        }
    }

    /// The parameters that `count` results go to: `out` for one, and else `out1`, `out2` and so on.
    pub fn of_outputs(&mut self, count: usize) -> Vec<String> {
        if count == 1 {
            return vec!["out".to_owned()];
        }
        let mut names = Vec::new();
        for number in 1..=count {
            let mut name = format!("out{number}");
            while !self.taken.insert(name.clone()) {
                name.push('_');
            }
            names.push(name);
        }
        names
    }

    /// `name` may be a path, such as `p.mass` or `v.0`.
    pub fn spelling(&mut self, name: &str, role: &Role) -> String {
        let key = Key {
            name: name.to_owned(),
            is_loop: *role == Role::Loop,
        };
        if let Some(spelling) = self.spellings.get(&key) {
            return spelling.clone();
        }
        let is_kept =
            |c: char| c.is_ascii_alphanumeric() || (self.target == Target::Python && is_greek(c));
        let mut spelling: String = name
            .chars()
            .map(|c| if is_kept(c) { c } else { '_' })
            .collect();
        if self.clashes(&spelling, role) {
            spelling = format!("v_{spelling}_");
        }
        while !self.taken.insert(spelling.clone()) {
            spelling.push('_');
        }
        if spelling != name.replace('.', "_") {
            let meaning = if key.is_loop {
                format!("the iteration of {name}")
            } else {
                name.to_owned()
            };
            self.changes.push(Change {
                meaning,
                spelling: spelling.clone(),
            });
        }
        self.spellings.insert(key, spelling.clone());
        spelling
    }

    fn clashes(&self, name: &str, role: &Role) -> bool {
        if self.target == Target::Python {
            return is_taken_in_python(name);
        }
        let stem = name.trim_end_matches('f');
        let is_called = self.library_calls.contains(&stem);
        let clashes_in_role = match role {
            Role::Value | Role::Loop => {
                let looks_like_macro = name.len() > 2 && !name.contains(char::is_lowercase);
                let is_operation =
                    Op::function(stem).is_some() || is_among("fabs fmod hypot nearbyint", stem);
                looks_like_macro || is_operation || is_numbered(name, "t")
            }
            Role::Array => is_called,
            // A function with the library's own name and signature is taken to be the library's.
            Role::Function(types) => {
                let library = MathFunction::named(name);
                is_called || library.is_some_and(|function| !function.has_signature(types))
            }
        };
        clashes_in_role || is_reserved(name) || is_among(OWN_NAMES, name)
    }

    /// What the names of temporaries start with: `t`, unless an array or a function has a name such as `t1`.
    pub fn temporary_prefix(&self) -> String {
        let mut prefix = "t".to_owned();
        while self.taken.iter().any(|name| is_numbered(name, &prefix)) {
            prefix.push('t');
        }
        prefix
    }
}

/// The library's functions that code for this operation on floats may call.
fn library_calls((op, operand): (Op, Scalar)) -> Vec<&'static str> {
    const FOR_COMPLEX_FUNCTIONS: &str =
        "atan2 copysign cos cosh exp fabs hypot log log1p sin sinh sqrt tanh";
    match op {
        _ if operand.is_complex() && (op == Op::Pow || op.domain() == Kinds::INEXACT) => {
            FOR_COMPLEX_FUNCTIONS.split(' ').collect()
        }
        Op::Abs | Op::IsInf | Op::Div => vec!["fabs", "hypot"],
        Op::Rem => vec!["fmod"],
        Op::Pow => vec!["pow"],
        Op::Round => vec!["nearbyint"],
        Op::Rsqrt => vec!["sqrt"],
        Op::Fract => vec!["floor"],
        _ => vec![op.spelling()],
    }
}
