//! Reports an error that the program has handled.

use std::fmt::Display;
use std::panic::Location;

use crate::failure::errors;
use crate::value::error::ErrorView;

/// Makes a finding of `error`, with the path of the annotated call that returned it.
///
/// Call it where the error is received: errors have no identity, so the call is found among the
/// latest by the error's type and text. It does nothing until the program opts in.
///
/// ```
/// #[diagnose::diagnose]
/// fn quantity(field: &str) -> Result<u32, std::num::ParseIntError> {
///     field.trim().parse()
/// }
///
/// let findings = diagnose::collect(|| {
///     if let Err(error) = quantity("1O") {
///         diagnose::report(&error);
///     }
/// });
/// let finding = findings.assert_fired("error-returned");
/// assert_eq!(finding.stack.frames[0].arguments[0].to_string(), r#"field: "1O""#);
/// ```
#[track_caller]
pub fn report<E: Display + ?Sized>(error: &E) {
    errors::report(
        &ErrorView { display: Some(&error), ..ErrorView::opaque::<E>() },
        Location::caller(),
    );
}

/// As [`report()`], for an error of any type, with its own `source()` chain or by `Debug`.
///
/// ```
/// #[derive(Debug)]
/// struct Timeout;
///
/// let findings = diagnose::collect(|| diagnose::report!(&Timeout));
/// assert_eq!(findings.assert_fired("error-returned").message, "Timeout");
/// ```
#[macro_export]
macro_rules! report {
    ($error:expr $(,)?) => {
        match $error {
            error => $crate::__private::error_in(error).report(error),
        }
    };
}
