//! A function: its blocks, its variables, and the arena that holds its expressions.

use super::block::{Block, BlockId, End, PerBlock, Site, Statement, Var};
use crate::eval::substitute;
use crate::ir::{Arena, Declared, Id, Ids, Op, Role};
use rustc_hash::{FxHashMap, FxHashSet};
use std::rc::Rc;

/// The language that a function came in, which decides what its operations mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Pleat,
    /// Dividing by zero is an error, a `u32` is a character, and there are few operations.
    Bril,
}

/// The types that a function takes and gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub parameters: Vec<Declared>,
    pub result: Option<Declared>,
}

#[derive(Clone, Debug)]
struct Variable {
    declared: Declared,
    /// The variable of the source that this is a version of: `s` for `s.2`, and for `s`.
    origin: Var,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Rc<str>,
    pub language: Language,
    /// For a bare block, the variables that it may read before it assigns them.
    pub parameters: Vec<Var>,
    pub result: Option<Declared>,
    /// The variables after `live`, if this is a bare block.
    pub outputs: Option<Vec<Var>>,
    /// Variables that a Bril function reads and never assigns. Their values are unknown, and reading one fails.
    pub unassigned: FxHashSet<Var>,
    /// The definition of each function of one expression that was expanded in it, once for each call.
    pub expanded: Vec<String>,
    pub blocks: PerBlock<Block>,
    pub arena: Arena,
    variables: FxHashMap<Var, Variable>,
    labels: FxHashSet<Rc<str>>,
    /// The last number that was put after each stem, to make a new name.
    counters: FxHashMap<String, usize>,
}

impl Function {
    /// A function that has no blocks yet.
    pub fn new(name: &str, language: Language) -> Function {
        Function {
            name: name.into(),
            language,
            parameters: Vec::new(),
            result: None,
            outputs: None,
            unassigned: FxHashSet::default(),
            expanded: Vec::new(),
            blocks: PerBlock(Vec::new()),
            arena: Arena::default(),
            variables: FxHashMap::default(),
            labels: FxHashSet::default(),
            counters: FxHashMap::default(),
        }
    }

    pub fn signature(&self) -> Signature {
        Signature {
            parameters: self
                .parameters
                .iter()
                .map(|&own| self.declared(own).clone())
                .collect(),
            result: self.result.clone(),
        }
    }

    pub fn declared(&self, variable: Var) -> &Declared {
        &self.variables[&variable].declared
    }

    pub fn origin(&self, variable: Var) -> Var {
        self.variables[&variable].origin
    }

    /// The type of any expression, addresses included.
    pub fn type_of(&self, id: Id) -> Declared {
        match self.arena.op(id) {
            Op::Var => self.declared(id).clone(),
            Op::Index => self.declared(self.arena.arg(id, 0)).clone(),
            _ => Declared::Value(self.arena.ty(id)),
        }
    }

    /// A new variable of exactly this name.
    pub fn declare(&mut self, name: &str, declared: Declared) -> Var {
        let origin = self.arena.variable(name, declared.node_type());
        self.variables.insert(origin, Variable { declared, origin });
        origin
    }

    /// A new variable called `name`, or `name_2` and so on if that is taken.
    pub fn declare_like(&mut self, name: &str, declared: Declared) -> Var {
        if !self.arena.knows_name(name) {
            return self.declare(name, declared);
        }
        let name = self.numbered_name(format!("{name}_"));
        self.declare(&name, declared)
    }

    /// A new variable `t1`, `t2` and so on.
    pub fn temporary(&mut self, declared: Declared) -> Var {
        let name = self.numbered_name("t".to_owned());
        self.declare(&name, declared)
    }

    /// A new variable to hold the value of `id`.
    pub fn temporary_for(&mut self, id: Id) -> Var {
        self.temporary(self.type_of(id))
    }

    /// The next version of a variable: `s.1`, `s.2` and so on.
    pub fn new_version(&mut self, variable: Var) -> Var {
        let Variable { declared, origin } = self.variables[&variable].clone();
        let name = self.numbered_name(format!("{}.", self.arena.name(origin)));
        let version = self.arena.variable(&name, declared.node_type());
        self.variables
            .insert(version, Variable { declared, origin });
        version
    }

    fn numbered_name(&mut self, stem: String) -> String {
        let counter = self.counters.entry(stem.clone()).or_default();
        loop {
            *counter += 1;
            let name = format!("{stem}{counter}");
            if !self.arena.knows_name(&name) {
                return name;
            }
        }
    }

    /// Keeps `label` from being given to a block that has none.
    pub fn reserve_label(&mut self, label: &str) {
        self.labels.insert(label.into());
    }

    /// A name that no block has had: `B` and a number, from `least` on.
    pub fn unused_label(&mut self, least: usize) -> Rc<str> {
        let counter = self.counters.entry("B".to_owned()).or_default();
        *counter = least.max(*counter);
        loop {
            let label: Rc<str> = format!("B{counter}").into();
            *counter += 1;
            if self.labels.insert(label.clone()) {
                return label;
            }
        }
    }

    /// Adds an empty block that has a new name.
    pub fn add_block(&mut self, end: End) -> BlockId {
        let name = self.unused_label(self.blocks.0.len());
        self.add_named_block(name, end)
    }

    pub fn add_named_block(&mut self, name: Rc<str>, end: End) -> BlockId {
        self.blocks.0.push(Block {
            name,
            phis: Vec::new(),
            statements: Vec::new(),
            end,
            falls_through: false,
        });
        BlockId(self.blocks.0.len() - 1)
    }

    /// The blocks that have not been removed.
    pub fn block_ids(&self) -> Vec<BlockId> {
        self.blocks
            .ids()
            .filter(|&id| !self.blocks[id].is_removed())
            .collect()
    }

    pub fn label(&self, block: BlockId) -> &str {
        &self.blocks[block].name
    }

    /// The places of a block's statements, and then that of its terminator.
    pub fn sites(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Site> + use<> {
        (0..self.blocks[block].statements.len() + 1).map(move |position| Site { block, position })
    }

    /// The place of a block's terminator.
    pub fn end_of(&self, block: BlockId) -> Site {
        let position = self.blocks[block].statements.len();
        Site { block, position }
    }

    /// The statement at `site`, unless the terminator is there.
    pub fn statement(&self, site: Site) -> Option<&Statement> {
        self.blocks[site.block].statements.get(site.position)
    }

    /// Puts `statement` at `site`, and returns the one that was there.
    pub fn replace(&mut self, site: Site, statement: Statement) -> Statement {
        std::mem::replace(
            &mut self.blocks[site.block].statements[site.position],
            statement,
        )
    }

    /// Adds a statement before a block's terminator.
    pub fn append(&mut self, block: BlockId, statement: Statement) -> Site {
        let site = self.end_of(block);
        self.blocks[block].statements.push(statement);
        site
    }

    /// The expressions that are evaluated at `site`.
    pub fn operands(&self, site: Site) -> Ids {
        match self.statement(site) {
            Some(statement) => statement.operands(),
            None => self.blocks[site.block].end.operand().into_iter().collect(),
        }
    }

    pub fn set_operand(&mut self, site: Site, number: usize, operand: Id) {
        let block = &mut self.blocks[site.block];
        if let Some(statement) = block.statements.get_mut(site.position) {
            *statement.operands_mut()[number] = operand;
        } else if let Some(own) = block.end.operand_mut() {
            *own = operand;
        }
    }

    /// Replaces parts of the operands at `site`, and says whether that changed any.
    pub fn substitute_at(&mut self, site: Site, replacement: impl Fn(Id) -> Option<Id>) -> bool {
        let mut has_changed = false;
        for (number, operand) in self.operands(site).into_iter().enumerate() {
            let new = substitute(&mut self.arena, operand, &replacement);
            self.set_operand(site, number, new);
            has_changed |= new != operand;
        }
        has_changed
    }

    /// The variables that are read at `site`, each once.
    pub fn reads(&self, site: Site) -> Ids {
        if let End::Exit(outputs) = &self.blocks[site.block].end
            && self.statement(site).is_none()
        {
            return Ids::from_slice(outputs);
        }
        self.variables_in(&self.operands(site))
    }

    /// The variables under `roots`, each once.
    pub fn variables_in(&self, roots: &[Id]) -> Ids {
        let nodes = self.arena.walk_all(roots).into_iter();
        nodes.filter(|&id| self.is_variable(id)).collect()
    }

    pub fn is_variable(&self, id: Id) -> bool {
        self.arena.op(id) == Op::Var
    }

    /// Whether `id` is a variable or a literal.
    pub fn is_atom(&self, id: Id) -> bool {
        self.is_variable(id) || self.arena.is_literal(id)
    }

    /// The names of the functions that it calls, once for each call.
    pub fn callees(&self) -> Vec<Rc<str>> {
        let mut callees = Vec::new();
        for block in &self.blocks.0 {
            for statement in &block.statements {
                if let Statement::Call { callee, .. } = statement {
                    callees.push(callee.clone());
                }
            }
        }
        callees
    }

    pub fn close_gaps(&mut self) {
        for block in &mut self.blocks.0 {
            block
                .statements
                .retain(|statement| *statement != Statement::Gap);
        }
    }

    /// Keeps only the blocks of `order`, in that order. No edge may lead from them to another.
    pub fn reorder(&mut self, order: &[BlockId]) {
        let mut new_ids = self.blocks.table(None);
        for (position, &old) in order.iter().enumerate() {
            new_ids[old] = Some(BlockId(position));
        }
        let mut blocks = Vec::with_capacity(order.len());
        for &old in order {
            let mut block = self.blocks[old].clone();
            for target in block.end.targets_mut() {
                *target = new_ids[*target].expect("a kept block leads only to kept blocks");
            }
            for phi in &mut block.phis {
                let inputs = std::mem::take(&mut phi.inputs).into_iter();
                phi.inputs = inputs
                    .filter_map(|(from, input)| Some((new_ids[from]?, input)))
                    .collect();
            }
            blocks.push(block);
        }
        self.blocks = PerBlock(blocks);
    }
}

/// Copies the expression `root` from one arena to another, with `variable` giving the node for each variable.
pub fn copy_expression(
    from: &Arena,
    root: Id,
    to: &mut Arena,
    mut variable: impl FnMut(&mut Arena, Var) -> Id,
) -> Id {
    let mut copies = FxHashMap::<Id, Id>::default();
    for id in from.walk(root) {
        let node = from[id];
        let copy = if let Some(value) = from.value(id) {
            to.constant(value, node.ty.lanes)
        } else if node.op == Op::Var {
            variable(to, id)
        } else {
            let args: Ids = from.args(id).iter().map(|arg| copies[arg]).collect();
            to.detailed(node.op, node.ty, node.detail, &args)
        };
        copies.insert(id, copy);
    }
    copies[&root]
}

/// The same, with each variable keeping its name.
pub fn copy_with_names(from: &Arena, root: Id, to: &mut Arena) -> Id {
    copy_expression(from, root, to, |to, own| {
        to.variable(from.name(own), from.ty(own))
    })
}

/// Lets the literals under `roots` keep, in the arena `to`, the bases that they were written in.
pub fn keep_bases(from: &Arena, roots: &[Id], to: &mut Arena) {
    for value in from
        .walk_all(roots)
        .into_iter()
        .filter_map(|id| from.int_value(id))
    {
        for role in [Role::Number, Role::Mask, Role::Count] {
            if let Some(base) = from.bases.in_role(value, role) {
                to.bases.note_integer(value, role, base);
            }
        }
    }
}
