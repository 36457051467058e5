//! The words of a cargo command.

/// The options of cargo and nextest whose value may be a word of its own.
pub const WITH_VALUE: &str = "-p --package --exclude -F --features --profile --target --config -Z \
    -j --jobs --bin --example --test --bench --manifest-path --target-dir --color \
    --message-format --cargo-profile -E --filterset";
/// The subcommands whose output the tool knows.
const KNOWN: &str = "test t bench run r nextest";
/// The options that may stand before a subcommand.
const GLOBAL: &str = "-q --quiet -v -vv --verbose --color --config -Z --locked --offline --frozen";

/// Adds `test` to a command that has no subcommand, and gives the index of the subcommand. That
/// of a wrapper is the one that it wraps, as in `llvm-cov nextest`.
pub fn subcommand(words: &mut Vec<String>) -> usize {
    let start = usize::from(words.first().is_some_and(|first| first.starts_with('+')));
    let is_value = |at: usize| at > 0 && is_among(&words[at - 1], WITH_VALUE);
    let mut own =
        (start..words.len()).take_while(|at| words[*at] != "--").filter(|at| !is_value(*at));
    let is_known = |at: &usize| is_among(&words[*at], KNOWN);
    let is_global = |at: &usize| is_among(words[*at].split('=').next().unwrap_or_default(), GLOBAL);
    let found = match words.get(start).is_some_and(|word| !word.starts_with('-')) {
        true => own.find(is_known).or(Some(start)),
        // After other options, a word is a filter for `test`.
        false => own.find(|at| !is_global(at)).filter(is_known),
    };
    found.unwrap_or_else(|| {
        words.insert(start, "test".into());
        start
    })
}

/// Terse output names neither the test binaries nor the tests that passed. Tells whether the
/// command asked for it.
pub fn remove_quiet(words: &mut Vec<String>) -> bool {
    let before = words.clone();
    if let Some(at) = words.windows(2).position(|pair| pair == ["--format", "terse"]) {
        words.drain(at..at + 2);
    }
    words.retain(|word| !is_among(word, "-q --quiet --format=terse"));
    // Short flags may be joined, as in `-rq`.
    for word in words.iter_mut().take_while(|word| *word != "--") {
        if word.strip_prefix('-').is_some_and(|it| it.trim_start_matches('r').starts_with('q')) {
            *word = word.replacen('q', "", 1);
        }
    }
    *words != before
}

/// Removes `name VALUE` or `name=VALUE` from cargo's own arguments, and returns the value.
pub fn take_option(arguments: &mut Vec<String>, name: &str) -> Option<String> {
    let mut own = arguments.iter().take_while(|argument| *argument != "--");
    let at = own.position(|argument| argument.split('=').next() == Some(name))?;
    match arguments.remove(at).split_once('=') {
        Some((_, value)) => Some(value.to_owned()),
        None => (at < arguments.len()).then(|| arguments.remove(at)),
    }
}

/// `names` are set apart by spaces.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split_whitespace().any(|known| known == name)
}
