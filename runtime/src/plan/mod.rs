//! Plans built at run time.
