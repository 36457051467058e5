//! Origin maps for generated code.
