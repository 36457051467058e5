diagnose::rule!(pub BAD_ROW {});

/// ```
/// assert_eq!(importer::rows(), 1, "merged");
/// ```
///
/// ```edition2021
/// assert_eq!(importer::rows(), 2, "apart");
/// ```
///
/// ```should_panic
/// assert_eq!(importer::rows(), 3, "expected");
/// ```
pub fn rows() -> u32 {
    0
}
