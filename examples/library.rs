//! Uses pleat as a library: `cargo run --example library`.

use pleat::{Error, Workbench};

fn main() -> Result<(), Error> {
    let mut bench = Workbench::new();
    bench.run("x: f32; i: i32; given 0 <= i && i < 64")?;

    let simplified = bench.simplify("x * (3 - 2) + f32(i % 64)")?;
    for step in &simplified.steps {
        println!("{:<12} {}  →  {}", step.rule, step.before, step.after);
    }
    println!("{} : {}", simplified.result, simplified.ty);

    // Every command answers in the JSON of `pleat --json`.
    for line in bench.run(":eval _ at x = 0.5, i = 2")? {
        println!("{line}");
    }
    Ok(())
}
