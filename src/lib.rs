pub mod analysis;
pub mod diagnostic;
pub mod eval;
pub mod ir;
pub mod prove;
pub mod rule;
pub mod syntax;
pub mod typing;
