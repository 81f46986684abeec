//! Times parsing, typing and rewriting apart, and shows how time grows with the input and with the number of rules.
//! Compare the rows of one run with each other: `cargo bench`.

use divan::Bencher;
use divan::counter::ItemsCount;
use pleat::{Expression, Workbench};

#[global_allocator]
static ALLOCATOR: divan::AllocProfiler = divan::AllocProfiler::system();

const EXPRESSIONS: [&str; 4] = [
    "(((i * 4 + j) * 4 + 0) + 3 >= (i * 16 + j * 4) + (4 - 1)) && (min(i, 7) * 2 <= i * 2 + 1)",
    "((i << 4 | 3) & 15) + (j & 7 == 7 && j & 48 == 48 ? 0 : 1)",
    "abs(fromreal(x)) * 1.0 + x * (3 - 2) - -y",
    "max(min(i * 32, 253), 221) == 252 || (j + 121) / 63 != 0",
];

fn main() {
    divan::main();
}

fn workbench() -> Workbench {
    let mut bench = Workbench::new();
    bench
        .run("i, j: i32; x, y: f32; :set steps 0")
        .expect("the declarations are valid");
    bench
}

fn parsed() -> [Expression; 4] {
    EXPRESSIONS.map(|text| text.parse().expect("the expressions are valid"))
}

#[divan::bench]
fn parsing() -> [Expression; 4] {
    parsed()
}

#[divan::bench]
fn typing(bencher: Bencher) {
    let mut bench = workbench();
    bencher
        .with_inputs(parsed)
        .bench_local_values(|expressions| expressions.map(|expression| bench.infer(expression)));
}

fn rewrite_with(bencher: Bencher, mut bench: Workbench) {
    let typed = parsed().map(|expression| {
        bench
            .infer(expression)
            .expect("the expressions are well typed")
    });
    bencher
        .with_inputs(|| typed.clone())
        .bench_local_values(|typed| typed.map(|expression| bench.rewrite(expression)));
}

#[divan::bench]
fn rewriting(bencher: Bencher) {
    rewrite_with(bencher, workbench());
}

/// Rules over many shapes, none of which fires, beside the built-in ones.
#[divan::bench(args = [300, 3_000])]
fn rewriting_with_more_rules(bencher: Bencher, count: usize) {
    const OPERATORS: [&str; 10] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"];
    let mut bench = workbench();
    for at in 0..count {
        let [outer, left, right] = [at, at / 10, at / 100].map(|digit| OPERATORS[digit % 10]);
        let rule = format!(
            "rule extra-{at}: ((a: i32) {left} {}) {outer} (b {right} a) => a",
            1000 + at
        );
        bench.run(&rule).expect("the rules are valid");
    }
    rewrite_with(bencher, bench);
}

/// The whole way from text to a JSON trace. Items a second stay level where the growth is linear.
mod growth {
    use super::*;

    const SIZES: [usize; 3] = [1_000, 10_000, 100_000];

    fn run(bencher: Bencher, size: usize, script: &str) {
        bencher
            .counter(ItemsCount::new(size))
            .bench_local(|| Workbench::new().run(script).expect("the script is valid"));
    }

    #[divan::bench(args = SIZES, sample_count = 3)]
    fn long_sum(bencher: Bencher, size: usize) {
        run(
            bencher,
            size,
            &(0..size)
                .map(|at| format!("v{at}"))
                .collect::<Vec<_>>()
                .join(" + "),
        );
    }

    #[divan::bench(args = [100, 1_000, 10_000], sample_count = 3)]
    fn deep_calls(bencher: Bencher, size: usize) {
        run(
            bencher,
            size,
            &format!("{}x{}", "sin(".repeat(size), ")".repeat(size)),
        );
    }

    #[divan::bench(args = SIZES, sample_count = 3)]
    fn run_of_lets(bencher: Bencher, size: usize) {
        let lets: String = (1..=size)
            .map(|at| format!("let t{at} = t{0} * t{0} + v{at} in ", at - 1))
            .collect();
        run(bencher, size, &format!("{lets}t{size}"));
    }

    #[divan::bench(args = SIZES, sample_count = 3)]
    fn run_of_lets_with_shared_sums(bencher: Bencher, size: usize) {
        run(
            bencher,
            size,
            &format!("{}t", "let t = t * 3 + t / 2 in ".repeat(size)),
        );
    }

    #[divan::bench(args = SIZES, sample_count = 3)]
    fn given_on_a_long_sum(bencher: Bencher, size: usize) {
        let terms: Vec<String> = (0..size).map(|at| format!("v{at}")).collect();
        let script = format!("given {} < 0; v0 < v1", terms.join(" + "));
        run(bencher, size, &script);
    }

    #[divan::bench(args = [100, 1_000, 10_000], sample_count = 3)]
    fn chain_of_givens(bencher: Bencher, size: usize) {
        run(
            bencher,
            size,
            &(0..size)
                .map(|at| format!("given v{at} < v{}\n", at + 1))
                .collect::<String>(),
        );
    }

    #[divan::bench(args = SIZES, sample_count = 3)]
    fn many_lines(bencher: Bencher, size: usize) {
        run(bencher, size, &"(x + 0) * (3 - 2)\n".repeat(size));
    }
}

/// One function of so many statements: branches, loops over an array, and a long run of arithmetic.
#[divan::bench(args = [1_000, 10_000, 100_000], sample_count = 1, sample_size = 1)]
fn optimizing_a_function(bencher: Bencher, statements: usize) {
    const STATEMENTS_OF_A_PIECE: usize = 8;
    let mut function = "fn f(a: i32[], x: i32, y: i32) -> i32 {\n".to_owned();
    for piece in 0..statements / STATEMENTS_OF_A_PIECE {
        function += &format!("if x > {piece} {{ y += x }} else {{ x += y * 2 }}\n");
        function += &format!("for i in 0..y {{ x += a[i] * (y * {piece}) }}\n");
        function += "t = x * y; a[0] = t; y = a[0] - x * y + y\n";
    }
    function += "return x + y }\n:set steps 0\n:opt";
    bencher
        .counter(ItemsCount::new(statements))
        .bench_local(|| {
            Workbench::new()
                .run(&function)
                .expect("the function is valid")
        });
}
