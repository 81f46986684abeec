//! Proves or refutes claims.
