// What tells whether an origin map still belongs to its generated file.

/// The hash of a file as the compiler reads it, whichever way a checkout saved it.
pub fn text_hash(text: &str) -> u64 {
    content_hash(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// Allows two seconds, in which a generator or a checkout may write the two in either order.
pub fn map_is_older(map: &std::path::Path, file: &std::path::Path) -> bool {
    match [map, file].map(|path| path.metadata().and_then(|metadata| metadata.modified())) {
        [Ok(map), Ok(file)] => file.duration_since(map).is_ok_and(|gap| gap.as_secs() >= 2),
        _ => false,
    }
}
