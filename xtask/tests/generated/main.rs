//! Generated code, with the tools that generators and their users bring.

mod interchange;
mod syntax;
