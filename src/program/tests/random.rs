//! Random programs, rich in what optimizers get wrong: irreducible graphs, aliased arrays, loops that run no times,
//! guarded loads and divisions, swaps, and values that wrap.

use fastrand::Rng;

const VARIABLES: [&str; 6] = ["x", "y", "z", "w", "n", "k"];

/// Which programs to make.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Any,
    /// Only what Bril can say.
    Bril,
    WithoutLoops,
}

struct Generator {
    rng: Rng,
    flavour: Flavour,
    ty: &'static str,
    /// The counters of the loops around the place in hand.
    counters: Vec<String>,
    labels: usize,
    /// Expressions that have been used, so that some come again.
    used: Vec<String>,
    may_call: bool,
}

/// A function `f`, with the functions that it calls.
pub fn program(seed: u64, flavour: Flavour) -> String {
    let mut rng = Rng::with_seed(seed);
    let ty = if flavour == Flavour::Bril {
        "i64"
    } else {
        ["i32", "i64", "i8", "u8"][rng.usize(..4)]
    };
    let mut generator = Generator {
        rng,
        flavour,
        ty,
        counters: Vec::new(),
        labels: 0,
        used: Vec::new(),
        may_call: false,
    };
    let helper = generator.function("g", 3);
    let recursive = generator.recursive();
    generator.may_call = true;
    let length = generator.rng.usize(2..9);
    format!("{}\n{helper}\n{recursive}", generator.function("f", length))
}

impl Generator {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn function(&mut self, name: &str, length: usize) -> String {
        let ty = self.ty;
        let body = self.statements(length, 3);
        let result = self.expression(1);
        // The prover has no model of allocation.
        let [allocate, free] = match self.flavour {
            Flavour::WithoutLoops => ["c = b".to_owned(), String::new()],
            _ => [
                format!("c = alloc<{ty}>(2); c[0] = k; c[1] = 0"),
                "free c".to_owned(),
            ],
        };
        format!(
            "fn {name}(a: {ty}[], b: {ty}[], n: {ty}, k: {ty}) -> {ty} {{\n\
             x = n; y = k; z: {ty} = 0; w: {ty} = 1; fuel: {ty} = 0; p = a\n\
             {allocate}\n{body}\nx += {result}\n{free}\nreturn x + y + z\n}}"
        )
    }

    fn recursive(&mut self) -> String {
        let ty = self.ty;
        let call = self.pick(&[
            "r(n - 1, k + n)",
            "r(n - 1, n)",
            "n * r(n - 1, k)",
            "r(n - 2, k) + k",
            "r(n - 1, k) - n",
            "r(k - 1, n - 1)",
        ]);
        let other = self.pick(&[
            "",
            "print n",
            "if n == 3 { return 2 * r(n - 1, k) }",
            "if n == 4 { return r(n - 2, k) + r(n - 1, 1) }",
        ]);
        format!(
            "fn r(n: {ty}, k: {ty}) -> {ty} {{ if n <= 0 || n > 9 {{ return k }}; {other}; return {call} }}"
        )
    }

    fn variable(&mut self) -> String {
        if !self.counters.is_empty() && self.rng.bool() {
            return self.counters[self.rng.usize(..self.counters.len())].clone();
        }
        self.pick(&VARIABLES).to_owned()
    }

    fn atom(&mut self) -> String {
        if self.rng.usize(..3) == 0 {
            format!("{}{}", self.pick(&[0, 1, 1, 2, 3, 4, 7]), self.ty)
        } else {
            self.variable()
        }
    }

    fn element(&mut self) -> String {
        let array = self.pick(&["a", "a", "b", "c", "p"]);
        let index = match self.rng.usize(..6) {
            _ if array == "c" => self.pick(&["0", "1"]).to_owned(),
            0 | 1 => self.pick(&["0", "1"]).to_owned(),
            2 => format!("{} + 1", self.variable()),
            3 if !self.counters.is_empty() => format!("{} * 2 + 1", self.counters[0]),
            _ => self
                .counters
                .last()
                .cloned()
                .unwrap_or_else(|| self.pick(&["n", "k"]).to_owned()),
        };
        format!("{array}[{index}]")
    }

    fn expression(&mut self, depth: usize) -> String {
        let text = match self.rng.usize(..14) {
            _ if depth == 0 => return self.atom(),
            0 | 1 => return self.atom(),
            2 | 3 => self.element(),
            4 | 5 if !self.used.is_empty() => {
                return self.used[self.rng.usize(..self.used.len())].clone();
            }
            6 if self.flavour != Flavour::Bril => format!(
                "({} ? {} : {})",
                self.condition(depth - 1),
                self.expression(depth - 1),
                self.atom()
            ),
            7 if self.flavour != Flavour::Bril => format!(
                "({} {} {})",
                self.expression(depth - 1),
                self.pick(&["&", "<<", "%", "^", ">>"]),
                self.atom()
            ),
            _ => format!(
                "({} {} {})",
                self.expression(depth - 1),
                self.pick(&["+", "+", "-", "*", "*", "/"]),
                self.expression(depth - 1)
            ),
        };
        if self.counters.is_empty() {
            self.used.push(text.clone());
        }
        text
    }

    fn condition(&mut self, depth: usize) -> String {
        match self.rng.usize(..8) {
            0 if depth > 0 => format!(
                "({} {} {})",
                self.condition(depth - 1),
                self.pick(&["&&", "||"]),
                self.condition(depth - 1)
            ),
            1 if depth > 0 => format!("!{}", self.condition(depth - 1)),
            2 => self
                .pick(&["(n > 0)", "(k != 0)", "(w == 1)", "(n < k)"])
                .to_owned(),
            _ => format!(
                "({} {} {})",
                self.expression(depth),
                self.pick(&["<", "<=", "==", "!=", ">", ">="]),
                self.atom()
            ),
        }
    }

    fn statements(&mut self, count: usize, depth: usize) -> String {
        (0..count)
            .map(|_| self.statement(depth))
            .collect::<Vec<_>>()
            .join("\n")
    }

    fn body(&mut self, depth: usize) -> String {
        let count = self.rng.usize(0..4);
        self.statements(count, depth - 1)
    }

    fn statement(&mut self, depth: usize) -> String {
        let target = self.pick(&VARIABLES[..4]);
        let has_loops = self.flavour != Flavour::WithoutLoops;
        match self.rng.usize(..22) {
            0 | 1 if depth > 0 => format!("if {} {{\n{}\n}}", self.condition(1), self.body(depth)),
            2 | 3 if depth > 0 => format!(
                "if {} {{\n{}\n}} else {{\n{}\n}}",
                self.condition(1),
                self.body(depth),
                self.body(depth)
            ),
            4..=6 if depth > 0 && has_loops => self.counted_loop(depth),
            7 if depth > 0 && has_loops => self.while_loop(depth),
            8 if depth > 0 && has_loops => self.tangle(depth),
            9 if !self.counters.is_empty() => format!(
                "if {} {{ {} }}",
                self.condition(0),
                self.pick(&["break", "continue", "return y"])
            ),
            10 | 11 => format!(
                "{} {} {}",
                self.element(),
                self.pick(&["=", "+="]),
                self.expression(1)
            ),
            12 => format!("print {}", self.expression(1)),
            13 => self
                .pick(&[
                    "t = x; x = y; y = t",
                    "t = x; x = y; y = z; z = t",
                    "z = x; x += 1",
                    "p = b",
                    "p = &a[1]",
                ])
                .to_owned(),
            14 if self.may_call => format!(
                "{target} = g({}, b, {}, {})",
                self.pick(&["a", "b"]),
                self.atom(),
                self.atom()
            ),
            15 if self.may_call && has_loops => {
                format!("{target} = r({}, {})", self.atom(), self.atom())
            }
            16 => format!("if k != 0 {{ {target} += n / k }}"),
            17 | 18 => format!(
                "{target} {} {}",
                self.pick(&["+=", "-="]),
                self.expression(1)
            ),
            _ => format!("{target} = {}", self.expression(2)),
        }
    }

    /// The body of a loop. Half of them only add up, so that recurrences are found.
    fn loop_body(&mut self, counter: &str, depth: usize) -> String {
        if self.rng.bool() {
            return self.body(depth);
        }
        let mut lines = Vec::new();
        for _ in 0..self.rng.usize(..3) {
            let term = self
                .pick(&[
                    "#",
                    "# * k",
                    "# * #",
                    "k",
                    "3",
                    "w",
                    "(# + n) * 4 + k",
                    "# * # * #",
                ])
                .replace('#', counter);
            lines.push(format!(
                "{} {} {term}",
                self.pick(&VARIABLES[..4]),
                self.pick(&["+=", "+=", "-=", "="])
            ));
        }
        lines.join("\n")
    }

    fn counted_loop(&mut self, depth: usize) -> String {
        let counter = format!("i{}", self.counters.len());
        let range = format!("{}..{}", self.atom(), self.atom());
        self.counters.push(counter.clone());
        let body = self.loop_body(&counter, depth);
        self.counters.pop();
        format!("for {counter} in {range} {{\n{body}\n}}")
    }

    fn while_loop(&mut self, depth: usize) -> String {
        self.labels += 1;
        let counter = format!("j{}", self.labels);
        let test = self.pick(&["<", "<=", "!=", ">", ">="]);
        let step = self.pick(if test.starts_with('>') {
            &["-= 1", "-= 1", "-= 2"]
        } else {
            &["+= 1", "+= 1", "+= 3"]
        });
        let start = self.atom();
        let bound = self.atom();
        let body = self.loop_body(&counter, depth);
        format!(
            "{counter} = {start}\nwhile {counter} {test} {bound} {{\n{counter} {step}\n{body}\n}}\nz += {counter}"
        )
    }

    /// Labelled blocks with jumps between any two of them.
    fn tangle(&mut self, depth: usize) -> String {
        let first = self.labels + 1;
        self.labels += 3;
        let mut lines = vec![format!(
            "if {} goto L{}",
            self.condition(0),
            first + self.rng.usize(1..3)
        )];
        for label in first..first + 3 {
            lines.push(format!("L{label}:\n{}", self.body(depth.min(2))));
            let target = first + self.rng.usize(..3);
            lines.push(format!(
                "fuel += 1\nif fuel < 7 && {} goto L{target}",
                self.condition(0)
            ));
        }
        lines.join("\n")
    }
}
