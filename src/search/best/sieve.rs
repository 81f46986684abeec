//! Tries every form with one operation more than the bank has, without storing any.
//!
//! Nearly all of them are wrong in the first row. So a gate is applied to the first row of a
//! thousand entries at once, and only those that survive go on to the next row.
//!
//! Up to three operations this misses nothing, even of the forms that use a part twice.

use super::form::Form;
use super::goal::Goal;
use crate::ir::Op;
use crate::search::Effort;
use crate::search::enumerate::{Bank, Gate, Number, combinations};
use smallvec::SmallVec;

const CHUNK: usize = 1024;
/// A task that finds more forms than this has met rows that tell too little.
const MOST_FOUND: usize = 64;

/// Where an operand of a pattern comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Fixed(Number),
    /// The entry that is being tried, or the whole of a nesting.
    Whole,
    /// The part of a nesting.
    Part,
}

struct Pattern {
    gate: Gate,
    sources: SmallVec<[Source; 3]>,
}

/// Some patterns, and what to try in them: the numbers of entries, or the positions of nestings.
struct Job {
    items: Vec<Number>,
    has_nestings: bool,
    patterns: Vec<Pattern>,
}

/// The forms that meet `goal` and cost less than `bound`. `None` if trying them all is too much work.
pub fn sift(bank: &Bank, goal: &Goal, bound: u64, effort: &mut Effort) -> Option<Vec<Form>> {
    let gives_goal = |gate: &&Gate| gate.result_sort() == goal.sort && gate.price < bound;
    let gates: Vec<Gate> = bank.gates.iter().filter(gives_goal).copied().collect();
    let forms = |gate: &Gate| {
        let lists = bank.operand_lists(gate, bank.depth());
        gate.work() * lists.iter().map(|lists| combinations(lists)).sum::<u64>()
    };
    if gates.iter().map(forms).sum::<u64>() > effort.left() {
        return None;
    }

    let mut jobs = plain_jobs(bank, &gates);
    if bank.depth() == 2 {
        jobs.extend(nesting_jobs(bank, &gates));
    }
    let mut units = 0;
    let mut tasks = Vec::new();
    for job in &jobs {
        let work: u64 = job.patterns.iter().map(|pattern| pattern.gate.work()).sum();
        // One row tells a condition from half of the others, and a number from nearly all.
        let rows_tried = if goal.mask() == 1 { 3 } else { 1 };
        units += rows_tried * work * (job.items.len() as u64 + 16);
        tasks.extend(job.items.chunks(CHUNK).map(|items| (job, items)));
    }
    let found = effort.map(tasks.len(), units, |task| {
        let (job, items) = tasks[task];
        run(bank, goal, bound, job, items)
    })?;
    Some(found.concat())
}

/// Each gate on operands that have, together, as many operations as the bank's last level.
fn plain_jobs<'a>(bank: &'a Bank, gates: &[Gate]) -> Vec<Job> {
    let mut jobs = Vec::<(&[Number], Vec<Pattern>)>::new();
    let mut add = |items: &'a [Number], pattern: Pattern| match jobs
        .iter()
        .position(|job| std::ptr::eq(job.0, items))
    {
        Some(position) => jobs[position].1.push(pattern),
        None => jobs.push((items, vec![pattern])),
    };

    for &gate in gates {
        for lists in bank.operand_lists(&gate, bank.depth()) {
            let longest = (0..lists.len()).max_by_key(|&position| lists[position].len());
            let longest = longest.expect("a gate has an operand");
            let choices = |(position, list): (usize, &&[Number])| match position {
                _ if position == longest => vec![Source::Whole],
                _ => list.iter().copied().map(Source::Fixed).collect(),
            };
            let choices: Vec<Vec<Source>> = lists.iter().enumerate().map(choices).collect();
            for pattern in patterns(bank, gate, &choices) {
                add(lists[longest], pattern);
            }
        }
        if let [first, second] = *gate.operand_sorts()
            && first == second
        {
            let sources = SmallVec::from_slice(&[Source::Whole; 2]);
            add(bank.level(bank.depth(), first), Pattern { gate, sources });
        }
    }

    let job = |(items, patterns): (&[Number], _)| Job {
        items: items.to_vec(),
        has_nestings: false,
        patterns,
    };
    jobs.into_iter().map(job).collect()
}

/// Each gate on an expression of two operations and on its own part, as in `(x ^ t) - t`.
fn nesting_jobs(bank: &Bank, gates: &[Gate]) -> Vec<Job> {
    let mut by_sorts = std::collections::BTreeMap::<_, Vec<Number>>::new();
    for (nesting, position) in bank.nestings.iter().zip(0..) {
        let sorts = (
            bank.entry(nesting.whole).sort,
            bank.entry(nesting.part).sort,
        );
        by_sorts.entry(sorts).or_default().push(position);
    }

    let mut jobs = Vec::new();
    for ((whole, part), items) in by_sorts {
        let mut all = Vec::new();
        for &gate in gates {
            let choices = |&sort: &_| {
                let mut choices = Vec::new();
                for (own, source) in [(whole, Source::Whole), (part, Source::Part)] {
                    if own == sort {
                        choices.push(source);
                    }
                }
                choices.extend(bank.level(0, sort).iter().copied().map(Source::Fixed));
                choices
            };
            let choices: Vec<Vec<Source>> = gate.operand_sorts().iter().map(choices).collect();
            all.extend(patterns(bank, gate, &choices));
        }
        all.retain(|Pattern { sources, .. }| {
            sources.contains(&Source::Whole) && sources.contains(&Source::Part)
        });
        jobs.push(Job {
            items,
            has_nestings: true,
            patterns: all,
        });
    }
    jobs
}

/// Each way to pick one of `choices` for each operand, but for a choice by a constant.
fn patterns(bank: &Bank, gate: Gate, choices: &[Vec<Source>]) -> Vec<Pattern> {
    let mut all = vec![SmallVec::<[Source; 3]>::new()];
    for own in choices {
        let extend = |sources: &SmallVec<_>| {
            let longer = |&source: &Source| sources.iter().copied().chain([source]).collect();
            own.iter().map(longer).collect::<Vec<_>>()
        };
        all = all.iter().flat_map(extend).collect();
    }
    let is_constant = |source| matches!(source, Source::Fixed(n) if bank.entry(n).is_constant);
    all.retain(|sources| gate.op != Op::Select || !is_constant(sources[0]));
    let pattern = |sources| Pattern { gate, sources };
    all.into_iter().map(pattern).collect()
}

/// The values of some entries row by row, so that one row of them all lies side by side.
fn transposed(bank: &Bank, numbers: impl ExactSizeIterator<Item = Number>) -> Vec<u64> {
    let count = numbers.len();
    let mut table = vec![0; count * bank.rows()];
    for (position, number) in numbers.enumerate() {
        for (row, &bits) in bank.column(number).iter().enumerate() {
            table[row * count + position] = bits;
        }
    }
    table
}

fn run(bank: &Bank, goal: &Goal, bound: u64, job: &Job, items: &[Number]) -> Vec<Form> {
    let nesting = |&item: &Number| &bank.nestings[item as usize];
    let (wholes, parts) = if job.has_nestings {
        let wholes = transposed(bank, items.iter().map(|item| nesting(item).whole));
        (
            wholes,
            transposed(bank, items.iter().map(|item| nesting(item).part)),
        )
    } else {
        (transposed(bank, items.iter().copied()), Vec::new())
    };

    let mut sieve = Sieve::new(items.len());
    let mut found = Vec::new();
    for pattern in &job.patterns {
        for &survivor in sieve.survivors(bank, goal, pattern, [&wholes, &parts]) {
            let item = &items[usize::from(survivor)];
            let operand = |&source: &Source| match source {
                Source::Fixed(number) => Form::Entry(number),
                Source::Whole if !job.has_nestings => Form::Entry(*item),
                Source::Whole => {
                    Form::of_recipe(bank, &nesting(item).recipe).expect("it is a gate")
                }
                Source::Part => Form::Entry(nesting(item).part),
            };
            let form = Form::Gate(pattern.gate, pattern.sources.iter().map(operand).collect());
            if form.cost(bank) < bound {
                found.push(form);
            }
            if found.len() == MOST_FOUND {
                return found;
            }
        }
    }
    found
}

/// Room for one row of a chunk.
struct Sieve {
    /// The positions in the chunk that are right in all rows so far.
    alive: Vec<u16>,
    operands: [Vec<u64>; 3],
    out: Vec<u64>,
}

impl Sieve {
    fn new(count: usize) -> Sieve {
        Sieve {
            alive: Vec::with_capacity(count),
            operands: std::array::from_fn(|_| vec![0; count]),
            out: vec![0; count],
        }
    }

    /// `tables` are the transposed wholes and parts.
    fn survivors(
        &mut self,
        bank: &Bank,
        goal: &Goal,
        pattern: &Pattern,
        tables: [&[u64]; 2],
    ) -> &[u16] {
        let count = self.out.len();
        self.alive.clear();
        self.alive.extend(0..count as u16);
        for row in (0..bank.rows()).filter(|&row| goal.care[row] != 0) {
            let alive = self.alive.len();
            for (&source, operand) in pattern.sources.iter().zip(&mut self.operands) {
                let table = match source {
                    Source::Fixed(number) => {
                        operand[..alive].fill(bank.column(number)[row]);
                        continue;
                    }
                    Source::Whole => &tables[0][row * count..][..count],
                    Source::Part => &tables[1][row * count..][..count],
                };
                if alive == count {
                    operand.copy_from_slice(table);
                    continue;
                }
                for (bits, &position) in operand.iter_mut().zip(&self.alive) {
                    *bits = table[usize::from(position)];
                }
            }

            let operands = self.operands.each_ref().map(Vec::as_slice);
            let out = &mut self.out[..alive];
            pattern.gate.apply(&operands[..pattern.sources.len()], out);
            // Writing each position and counting only the right ones needs no branch.
            let mut kept = 0;
            for (next, &bits) in out.iter().enumerate() {
                self.alive[kept] = self.alive[next];
                kept += usize::from(goal.allows(row, bits));
            }
            self.alive.truncate(kept);
            if kept == 0 {
                break;
            }
        }
        &self.alive
    }
}
