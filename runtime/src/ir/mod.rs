//! The statement IR.
