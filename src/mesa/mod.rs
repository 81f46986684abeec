//! Mesa's notation to and from rules.
