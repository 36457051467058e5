//! Seeded random input for the redactor. `FUZZ_ROUNDS` and `FUZZ_SEED` make a longer run.

use std::collections::BTreeMap;
use std::env;

use diagnose::{Argument, Diagnostic, Frame, Location, Redaction, Rule, Snippet, Value, collect};
use fastrand::Rng;

#[rustfmt::skip]
const PIECES: &[&str] = &[
    "password", "token", "Token", "Password", "api key", "--secret", "Authorization", "pin", "value",
    "Bearer ", "Basic ", "-----BEGIN KEY-----", "-----", "x://", "@", "ghp_12345678", "Some", "None",
    "Ident", "let ", "assert_eq", "unwrap_or", "r", "b", "#", "//", "\"", "\"", "'", "`", "\\", "\\",
    "\\n", "\\u{e9}", "\\u00", "\\x", "%", "%3D", "%c3", ":", ": ", "::", "=", " = ", "==", "=>", ",",
    ", ", ";", "&", "(", ")", "[", "]", "{", " {", "}", "<", ">", "</", " ", " ", "\n", "\r", "\0", "…",
    "é", "語", "😀", "→", "1234", "0123456789abcdef", "is ", "/", ".", "-",
];

fn noise(random: &mut Rng, most: usize) -> String {
    (0..random.usize(..most)).map(|_| PIECES[random.usize(..PIECES.len())]).collect()
}

fn rounds(mut round: impl FnMut(&mut Rng)) {
    let number = |name, default| env::var(name).map_or(default, |text| text.parse().unwrap());
    let mut random = Rng::with_seed(number("FUZZ_SEED", 1));
    (0..number("FUZZ_ROUNDS", 3000)).for_each(|_| round(&mut random));
}

#[test]
fn any_text_is_survived_and_snippets_keep_their_shape() {
    let shape = |text: &str| text.split('\n').map(|line| line.chars().count()).collect::<Vec<_>>();
    rounds(|random| {
        let (text, file) = (noise(random, 30), ["a.rs", "a.env"][random.usize(..2)]);
        let mut finding = Diagnostic::new(Rule::GUARD_VIOLATED, &text, Location::new(file, 1));
        finding.source = Some(Snippet { line: 1, text: text.clone() });
        let mut frame = Frame::default();
        frame.arguments = [noise(random, 3), "secret".into()]
            .map(|name| Argument { name, value: Value::Shown(noise(random, 12)) })
            .into();
        finding.stack.frames.push(frame);
        let findings = collect(|| finding.emit());
        assert_eq!(shape(&findings[0].source.as_ref().unwrap().text), shape(&text), "{text:?}");
    });
}

#[test]
fn a_secret_field_stays_hidden_however_it_is_nested_escaped_and_cut() {
    #[derive(Debug)]
    #[expect(dead_code, reason = "the fields are read by `Debug`")]
    struct Login<T> {
        user: &'static str,
        password: T,
    }
    rounds(|random| {
        let secret = format!("{}QZ{}QZ", noise(random, 5), noise(random, 5));
        let mut text = match random.usize(..6) {
            0 => format!("{:?}", Login { user: "ann", password: &secret }),
            1 => format!("{:#?}", Login { user: "ann", password: Some((1, [&secret])) }),
            2 => format!("{:?}", BTreeMap::from([("a", "b"), ("api-key", &secret)])),
            3 => format!("{:#?}", [("Cookie", &secret)]),
            4 => {
                format!("{:?}", Login { user: "ann", password: Login { user: "QZ", password: 1 } })
            }
            _ => format!(r#"{{"a":1,"token":{secret:?}}}"#),
        };
        for _ in 0..random.usize(..4) {
            text = format!("Wrapped({text:?})");
        }
        if random.usize(..2) == 0 {
            text.truncate(text.floor_char_boundary(random.usize(..text.len())));
            text.push('…');
        }
        let shown = Redaction::default().apply(&text);
        assert!(!shown.contains("QZ"), "\n{text}\n{shown}");
    });
}
