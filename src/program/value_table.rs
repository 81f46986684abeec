//! Local value numbering as the textbooks do it by hand: a table for each block, filled in line by line.
//!
//! Each value gets a number, and an operation is looked up by its operands' numbers and not by their names. After
//! `a = b + c; b = a - d`, a second `b + c` is new, since `b` has another number by then. The rows of the table are the
//! nodes of the block's DAG, and the variables that hold a number are that node's labels.
//!
//! Invariant: two expressions that have one number have one value. A store or a call makes each later load new.

use super::block::{BlockId, Site, Statement, Var};
use super::function::Function;
use crate::ir::{Arena, Id, Ids, Op};
use crate::syntax::{print, print_untyped};
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;

/// One row of the table. Its number is its position, from 1.
#[derive(Clone, Debug)]
pub struct Entry {
    /// In terms of other numbers, as in `#1 + #2`.
    pub value: String,
    /// The variables that hold it at the end of the block.
    pub holders: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct Line {
    pub statement: String,
    /// The number that its variable gets.
    pub number: Option<usize>,
    /// The numbers that it adds to the table.
    pub added: std::ops::Range<usize>,
    /// What it found in the table already.
    pub remarks: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct ValueTable {
    pub block: BlockId,
    pub lines: Vec<Line>,
    pub entries: Vec<Entry>,
}

struct Builder<'a> {
    function: &'a Function,
    /// It holds operations on variables called `#1`, `#2` and so on.
    keys: Arena,
    numbers: FxHashMap<Id, usize>,
    /// The number of what is at each address, since the last write.
    memory: FxHashMap<usize, usize>,
    variables: FxHashMap<Var, usize>,
    values: Vec<String>,
    holders: Vec<BTreeSet<Var>>,
    remarks: Vec<String>,
}

pub fn value_table(function: &Function, block: BlockId) -> ValueTable {
    let mut builder = Builder {
        function,
        keys: Arena::default(),
        numbers: FxHashMap::default(),
        memory: FxHashMap::default(),
        variables: FxHashMap::default(),
        values: Vec::new(),
        holders: Vec::new(),
        remarks: Vec::new(),
    };
    let mut lines = Vec::new();
    for site in function.sites(block) {
        if function.statement(site).is_some() || function.operations(&function.operands(site)) > 0 {
            lines.push(builder.line(site));
        }
    }
    let names = |holders: &BTreeSet<Var>| holders.iter().map(|&own| function.show(own)).collect();
    let entries = builder
        .values
        .into_iter()
        .zip(&builder.holders)
        .map(|(value, holders)| Entry {
            value,
            holders: names(holders),
        });
    ValueTable {
        block,
        lines,
        entries: entries.collect(),
    }
}

impl Builder<'_> {
    fn add(&mut self, value: String) -> usize {
        self.values.push(value);
        self.holders.push(BTreeSet::new());
        self.values.len()
    }

    fn assign(&mut self, variable: Var, number: usize) {
        if let Some(old) = self.variables.insert(variable, number) {
            self.holders[old - 1].remove(&variable);
        }
        self.holders[number - 1].insert(variable);
    }

    fn line(&mut self, site: Site) -> Line {
        let function = self.function;
        let first_new = self.values.len() + 1;
        let operands = self.number_all(&function.operands(site));
        let statement = function.statement(site);
        let number = match statement {
            Some(Statement::Assign { .. }) => Some(operands[0]),
            Some(&Statement::Load { address, .. }) => Some(self.load(address, operands[0])),
            Some(Statement::Store { .. }) => {
                self.forget_memory();
                self.memory.insert(operands[0], operands[1]);
                None
            }
            Some(Statement::Call { callee, target, .. }) => {
                self.forget_memory();
                target.map(|_| self.add(format!("the result of {callee}")))
            }
            Some(Statement::Allocate { .. }) => Some(self.add("a new array".to_owned())),
            Some(Statement::Undefine(_)) => Some(self.add("no value".to_owned())),
            _ => None,
        };
        if let Some((target, number)) = statement.and_then(Statement::target).zip(number) {
            self.assign(target, number);
        }
        let remarks = std::mem::take(&mut self.remarks);
        Line {
            statement: function.writer().site(site),
            number,
            added: first_new..self.values.len() + 1,
            remarks,
        }
    }

    fn forget_memory(&mut self) {
        if !self.memory.is_empty() {
            self.remarks
                .push("this may change any element, so the loads above are forgotten".to_owned());
        }
        self.memory.clear();
    }

    fn load(&mut self, address: Id, address_number: usize) -> usize {
        if let Some(&number) = self.memory.get(&address_number) {
            self.note_found(self.function.writer().element(address), number);
            return number;
        }
        let number = self.add(format!("load #{address_number}"));
        self.memory.insert(address_number, number);
        number
    }

    fn note_found(&mut self, text: String, number: usize) {
        self.remarks.push(match self.holders[number - 1].first() {
            Some(&holder) => format!(
                "{text} is #{number} again, which {} holds",
                self.function.show(holder)
            ),
            None => format!("{text} is #{number} again, but no variable holds that now"),
        });
    }

    /// The number of each of `roots`.
    fn number_all(&mut self, roots: &[Id]) -> Vec<usize> {
        let function = self.function;
        let arena = &function.arena;
        let known_before = self.values.len();
        let mut numbers = FxHashMap::<Id, usize>::default();
        for id in arena.walk_all(roots) {
            let operands: Vec<usize> = arena.args(id).iter().map(|arg| numbers[arg]).collect();
            numbers.insert(id, self.number(id, &operands));
        }
        // Only the largest parts that were found are worth a remark.
        arena.walk_until(roots, |id| {
            let is_found =
                arena.is_operation(id) && arena.op(id) != Op::Index && numbers[&id] <= known_before;
            if is_found {
                self.note_found(function.show(id), numbers[&id]);
            }
            is_found
        });
        roots.iter().map(|root| numbers[root]).collect()
    }

    fn number(&mut self, id: Id, operands: &[usize]) -> usize {
        let arena = &self.function.arena;
        let node = arena[id];
        if node.op == Op::Var {
            if !self.variables.contains_key(&id) {
                let number = self.add(format!("{} at the start", arena.name(id)));
                self.assign(id, number);
            }
            return self.variables[&id];
        }

        let leaves = operands.iter().zip(arena.args(id));
        let mut args: Ids = leaves
            .map(|(number, &arg)| self.keys.variable(&format!("#{number}"), arena.ty(arg)))
            .collect();
        let key = match (arena.value(id), node.op.mirrored()) {
            (Some(value), _) => self.keys.constant(value, node.ty.lanes),
            (None, Some(mirrored)) if operands[0] > operands[1] => {
                args.swap(0, 1);
                self.keys.detailed(mirrored, node.ty, node.detail, &args)
            }
            _ => self.keys.detailed(node.op, node.ty, node.detail, &args),
        };
        if let Some(&number) = self.numbers.get(&key) {
            return number;
        }
        let number = self.add(match node.op {
            Op::Index => format!("&{}", print(&self.keys, key)),
            _ => print_untyped(&self.keys, key),
        });
        self.numbers.insert(key, number);
        number
    }
}
