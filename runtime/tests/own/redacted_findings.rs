//! Secrets in each part of a finding.

use diagnose::{
    Argument, Diagnostic, Explanation, Frame, Location, Note, Rule, Snippet, Value, collect,
};

fn scrubbed(fill: impl FnOnce(&mut Diagnostic)) -> Diagnostic {
    let mut finding = Diagnostic::new(Rule::PANIC, "", Location::new("src/a.rs", 1));
    fill(&mut finding);
    collect(|| finding.emit())[0].clone()
}

fn arguments(pairs: &[(&str, &str)]) -> Vec<Argument> {
    let argument = |&(name, text): &(&str, &str)| Argument {
        name: name.into(),
        value: Value::Shown(text.into()),
    };
    pairs.iter().map(argument).collect()
}

fn frame(pairs: &[(&str, &str)]) -> Frame {
    let mut frame = Frame::default();
    frame.arguments = arguments(pairs);
    frame
}

#[test]
fn arguments_are_hidden_by_name_and_pattern() {
    let finding = scrubbed(|finding| {
        finding.stack.frames.push(frame(&[
            ("(user, password)", r#"("ann", "x")"#),
            ("token", "Plus"),
            ("api_key", "None"),
            ("token", "4242"),
            ("key", r#""password""#),
            ("value", r#""x""#),
        ]));
    });
    assert_eq!(
        finding.stack.frames[0].to_string(),
        r#"((user, password): [redacted], token: Plus, api_key: None, token: [redacted], key: "password", value: [redacted])"#
    );
}

#[test]
fn a_hidden_argument_is_hidden_in_every_other_part() {
    let finding = scrubbed(|finding| {
        finding.message = "refused correct horse battery staple".into();
        finding.causes.push("bad correct h…".into());
        let children = vec![Note { text: "correct horse battery".into(), children: vec![] }];
        finding.notes.push(Note { text: "login".into(), children });
        finding.stack.frames.push(frame(&[("input", r#""correct horse battery staple""#)]));
        finding.stack.frames.push(frame(&[("passphrase", r#""correct horse ba…""#)]));
    });
    let all = format!("{finding:?}");
    assert!(!["correct", "ttery", "staple"].iter().any(|word| all.contains(word)), "{all}");
    assert_eq!(finding.message, "refused [redacted]");
}

#[test]
fn an_operand_is_secret_if_a_name_in_it_is() {
    let finding = scrubbed(|finding| {
        finding.explanation = Some(Explanation {
            clause: r#"user.password.trim() != "abc" && age > 3"#.into(),
            operands: arguments(&[
                ("user.password.trim()", r#""abc""#),
                (r#"headers["authorization"]"#, r#""x""#),
                ("password.is_empty()", "false"),
                ("age", "2"),
            ]),
            ..Explanation::default()
        });
    });
    let explanation = finding.explanation.unwrap();
    assert_eq!(explanation.clause, r#"user.password.trim() != "***" && age > 3"#);
    let values: Vec<_> = explanation.operands.iter().map(|it| it.value.to_string()).collect();
    assert_eq!(values, ["[redacted]", "[redacted]", "false", "2"]);
}

#[test]
fn snippets_are_masked_at_the_same_width() {
    let cases = [
        r#"let password = "«hünter2»"; let user = "ann";"#,
        r#"const API_KEY: &'static str = r"«a\b»";"#,
        r#"const SECRET: [u8; 2] = [«1», «0x2f»];"#,
        r#"Login { user: "ann".into(), password: Some(String::from("«x»")), port: 8080 }"#,
        r#"request.header("Authorization", "«x»").header("Accept", "y")"#,
        r#"assert_eq!(password, "«x»", "differs"); assert!(has_password, "unset");"#,
        r#"let secret = env::var("APP_SECRET").expect("unset");"#,
        r#"let secret = env::var("S").unwrap_or_else(|_| "«x»".into());"#,
        r#"connect("postgres://ann:«x»@db"); // password=«y»"#,
        r#"format!("postgres://{user}:{password}@db?token={} Bearer {token} {secret:?}")"#,
        r#"login("ann", "«short»", '"')?;"#,
        "let token = lexer.next();",
        r#"match token { Token::Eof => "end-of-input", _ => "\\" }"#,
        "const COOKIE_IS_LEGACY: u32 = 0x800; check(secret[0], &password[1..4]);",
        r#"if token == "let" { tokens[0] } else { Token::Ident("argument") }"#,
        r#"fn login(user: &str, password: &str) -> Result<(), E> { bail!("no password") }"#,
        r#"if password.len() < 1000 { return Err("invalid token: expected ','"); }"#,
    ];
    for case in cases {
        let mask = |(index, part): (usize, &str)| match index % 2 {
            0 => part.to_owned(),
            _ => "*".repeat(part.chars().count()),
        };
        let expected: String = case.split(['«', '»']).enumerate().map(mask).collect();
        let finding = scrubbed(|finding| {
            finding.source = Some(Snippet { line: 1, text: case.replace(['«', '»'], "") });
            finding.location.snippet = finding.source.clone();
            finding.stack.frames.push(frame(&[("password", r#""short""#)]));
        });
        assert_eq!(finding.source.unwrap().text, expected);
        assert_eq!(finding.location.snippet.unwrap().text, expected);
    }
}

#[test]
fn long_texts_are_cut_after_their_secrets_are_hidden() {
    let finding = scrubbed(|finding| {
        finding.message = format!("{} 0123456789abcdef secret=0123456789abcdef", "é".repeat(4090));
        finding.stack.frames.push(frame(&[("rows", &"é".repeat(5000))]));
    });
    assert!(finding.message.ends_with("é [redacte…"), "{}", finding.message);
    assert_eq!(finding.stack.frames[0].arguments[0].value.to_string().len(), 2047);
}
