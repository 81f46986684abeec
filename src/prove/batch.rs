//! Evaluates terms at 64 inputs at once, by vectorised interpretation.
//!
//! An interpreter spends most of its time on choosing what to do next. So each term has a column of
//! values, with a row for each input, and the choice is made once a column: for `x + y`, one tight
//! loop adds the column of `x` to that of `y`. Each row gets what [`compute`] gives for its input.

use super::compute::compute;
use super::term::{Kind, Model, Sign, Term, Terms};

/// The inputs that a [`Batch`] evaluates at once.
pub const ROWS: usize = 64;

type Column = [u64; ROWS];

/// Terms compiled to loops over columns.
pub struct Batch {
    /// A column for each term that is needed, operands first.
    columns: Vec<Column>,
    /// The column of each term, by the term's index.
    column_of: Vec<usize>,
    inputs: Vec<InputColumn>,
    instructions: Vec<Instruction>,
}

struct InputColumn {
    number: usize,
    column: usize,
}

/// One operation, with the columns that it reads and writes.
struct Instruction {
    kind: Kind,
    operand_width: u32,
    result_width: u32,
    /// An entry past the last operand names column 0, which is read and ignored.
    operands: [usize; 4],
    result: usize,
}

impl Batch {
    pub fn new(terms: &Terms, roots: &[Term]) -> Batch {
        let mut batch = Batch {
            columns: Vec::new(),
            column_of: vec![0; terms.size()],
            inputs: Vec::new(),
            instructions: Vec::new(),
        };
        for term in terms.cone(roots) {
            batch.add(terms, term);
        }
        batch
    }

    fn add(&mut self, terms: &Terms, term: Term) {
        let column = self.columns.len();
        self.column_of[term.index()] = column;
        self.columns.push([terms.value(term).unwrap_or(0); ROWS]);

        let node = &terms[term];
        match node.kind {
            Kind::Const(_) => {}
            Kind::Input(number) => self.inputs.push(InputColumn { number, column }),
            kind => {
                let mut operands = [0; 4];
                for (operand, arg) in operands.iter_mut().zip(&node.args) {
                    *operand = self.column_of[arg.index()];
                }
                self.instructions.push(Instruction {
                    kind,
                    operand_width: terms.width(node.args[0]),
                    result_width: node.width,
                    operands,
                    result: column,
                });
            }
        }
    }

    /// The work that one row takes, in simple integer operations.
    pub fn cost(&self) -> u64 {
        let of_instructions: u64 = self.instructions.iter().map(Instruction::cost).sum();
        of_instructions + 1
    }

    /// Evaluates every row. `input` gives the bits for an input's number and a row.
    pub fn run(&mut self, input: impl Fn(usize, usize) -> u64) {
        for &InputColumn { number, column } in &self.inputs {
            self.columns[column] = std::array::from_fn(|row| input(number, row));
        }
        for instruction in &self.instructions {
            instruction.run(&mut self.columns);
        }
    }

    /// The rows of the last run in which `condition` held.
    pub fn rows_where(&self, condition: Term) -> impl Iterator<Item = usize> {
        let column = &self.columns[self.column_of[condition.index()]];
        (0..ROWS).filter(|&row| column[row] == 1)
    }

    /// The input of one row of the last run.
    pub fn model(&self, row: usize) -> Model {
        let mut model = Model::default();
        for input in &self.inputs {
            model.set(input.number, self.columns[input.column][row]);
        }
        model
    }
}

impl Instruction {
    fn cost(&self) -> u64 {
        use Kind::*;
        match self.kind {
            Library(_) | ComplexLibrary(..) | FRem | Binomial(_) => 60,
            FAdd | FMul | FDiv | Fma | FSqrt | FWhole(_) | FConvert | FromInt(_) | ToInt(_) => 30,
            FLess | FEq | FSame | IsNan | IsInf | Div(_) | Rem(_) => 8,
            _ => 1,
        }
    }

    /// Each arm passes its kind as a constant, so the compiler makes a loop for that kind alone.
    fn run(&self, columns: &mut [Column]) {
        use Kind::*;
        use Sign::{Signed, Unsigned};
        match self.kind {
            Not => self.run_as(Not, columns),
            And => self.run_as(And, columns),
            Or => self.run_as(Or, columns),
            Xor => self.run_as(Xor, columns),
            Add => self.run_as(Add, columns),
            Sub => self.run_as(Sub, columns),
            Mul => self.run_as(Mul, columns),
            Shl => self.run_as(Shl, columns),
            Shr(Unsigned) => self.run_as(Shr(Unsigned), columns),
            Shr(Signed) => self.run_as(Shr(Signed), columns),
            Div(Unsigned) => self.run_as(Div(Unsigned), columns),
            Div(Signed) => self.run_as(Div(Signed), columns),
            Rem(Unsigned) => self.run_as(Rem(Unsigned), columns),
            Rem(Signed) => self.run_as(Rem(Signed), columns),
            Eq => self.run_as(Eq, columns),
            Less(Unsigned) => self.run_as(Less(Unsigned), columns),
            Less(Signed) => self.run_as(Less(Signed), columns),
            Select => self.run_as(Select, columns),
            Extend(Unsigned) => self.run_as(Extend(Unsigned), columns),
            Extend(Signed) => self.run_as(Extend(Signed), columns),
            Truncate => self.run_as(Truncate, columns),
            rare => self.run_as(rare, columns),
        }
    }

    #[inline(always)]
    fn run_as(&self, kind: Kind, columns: &mut [Column]) {
        let (earlier, later) = columns.split_at_mut(self.result);
        let [a, b, c, d] = self.operands.map(|column| &earlier[column]);
        for (row, result) in later[0].iter_mut().enumerate() {
            let operands = [a[row], b[row], c[row], d[row]];
            *result = compute(kind, self.operand_width, self.result_width, operands);
        }
    }
}
