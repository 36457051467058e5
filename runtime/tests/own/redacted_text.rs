//! What is hidden in a text, and what stays.

use diagnose::Redaction;

/// Each case marks its secrets `«so»`, and must read the same with just those hidden.
#[track_caller]
fn check(redaction: &Redaction, cases: &[&str]) {
    let mut wrong = String::new();
    for case in cases {
        let parts = case.split(['«', '»']).enumerate();
        let expected: String =
            parts.map(|(index, part)| if index % 2 == 1 { "[redacted]" } else { part }).collect();
        let shown = redaction.apply(&case.replace(['«', '»'], ""));
        if shown != expected {
            wrong += &format!("\n  case {case}\n  gave {shown}");
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn debug_text_loses_whole_subtrees() {
    check(
        &Redaction::default(),
        &[
            r#"Login { user: "ann", password: «"x"», tries: 3 }"#,
            r#"called `Result::unwrap()` on an `Err` value: Login { password: «"x"» }"#,
            r#"Config { credentials: «Pair { a: "x, }", b: [1, 2] }», port: 80 }"#,
            r#"Config { api_key: «Some("a\"b\\")», retries: 2 }"#,
            r#"{"X-Auth-Token": «"abc"», "accept": "*/*"}"#,
            r#"[("user", "ann"), ("password", «"x"»), (1, "apiKey", «[1, 2]»)]"#,
            r#"[Password(«"x"»), ApiKey(«7»), Token(«"abc"»), Credentials { «user: "a", pass: "b"» }]"#,
            r#"Object {"token": «String("abc")», "n": Number(1)}"#,
            r#"Header { name: "Authorization", value: «"x"» }"#,
            r#"Card { pin: «1234», cvv: «123», token: «[1, 2, 3]», secret: «b"ab"» }"#,
            "Login {\n    password: «Some(\n        \"x\",\n    )»,\n    user: \"ann\",\n}",
            "  left: Login { password: «\"a\"» }\n right: Login { password: «\"b\"» }",
            r#""mysql" "--password" «"x"» "db""#,
            r#"Auth::Basic(«"ann", "x"») failed"#,
            r#"(Password, «"x"»)"#,
        ],
    );
}

#[test]
fn cut_and_unbalanced_text_stays_hidden() {
    check(
        &Redaction::default(),
        &[
            r#"Login { password: «"hunt…»"#,
            r#"Login { secret: «Key { bytes: [1, 2, …»"#,
            r#"Login { note: "ab…, password: «"x"» }"#,
            r#"a 5" disk, '"' and password: «"x"»"#,
            r#"Row { body: "{\"password\":«\"hunt…»", id: 7 }"#,
            r#""postgres://ann:«hunt…»""#,
            "-----BEGIN PRIVATE KEY-----«\nMIIE…»",
        ],
    );
}

#[test]
fn strings_and_messages_are_scanned() {
    check(
        &Redaction::default(),
        &[
            "GET /a?user=ann&access_token=«abc»&page=2 failed",
            "Server=db;User Id=ann;Password=«p@ss;w,rd»;Timeout=3",
            "PGPASSWORD=«x» psql --password «y» --token=«z» -h db",
            r#""host=db\npassword=«x»\nport=1""#,
            r#""{\"user\":\"ann\",\"password\":«\"a\\\"b\"»,\"n\":1}""#,
            r#""\"{\\\"secret\\\": «\\\"x\\\"», \\\"n\\\": 1}\"""#,
            r#"{"pin":«1234»,"a":[{"name":"DB_PASSWORD","value":«"x"»}]}"#,
            "{'password': «'x y'», 'a': 1}",
            "Authorization: «Basic YW5uOng=»\r\nCookie: «a=1; b=2»\r\nHost: a",
            "sent Bearer «abc.def-ghi» and Basic «YW5uOnNlY3JldA==».",
            "postgres://ann:«p@ss»@db:5432/x redis://:«x»@db amqp://a:«b/c#d»@mq",
            r#""-----BEGIN RSA PRIVATE KEY-----«\nMIIE\nabc=\n»-----END RSA PRIVATE KEY-----\n""#,
            "db:\n  password: «correct horse»\n  port: 1",
            "password = «\"x y\"»\nsecret = «abc»\nport = 1",
            "<user>ann</user><password>«x»</password>",
            "wrong password: «swordfish» for ann",
            "invalid API key: «abc123»",
            "wrong password «\"x\"», token «9f8e7d6c5b4a3» expired",
            "user[password]=«x»&next=a%3Ftoken%3D«abc»",
            "pushed with «ghp_0123456789abcdefghij» today",
        ],
    );
}

#[test]
fn ordinary_text_stays() {
    check(
        &Redaction::default(),
        &[
            r#"Book { author: "Ann", authority: "x", secretary: "Bo", tokenizer: "bpe", key: "colour" }"#,
            "Stats { token_count: 3, password_len: 12, secret_kind: Aes, max_tokens: 4096, pass: 2 }",
            "Login { password: None, has_password: true, auth: Anonymous, token: Plus }",
            r#"Parser { token: Token::Plus, tokens: [Number(3), Ident("x"), Op('+'), LParen] }"#,
            "Token { kind: Plus, span: 3..4 } Token::Number(3) UnexpectedToken(\"foo\")",
            r#"Calculator { tokens: ["12", "+", "sqrt"] }"#,
            "invalid token: expected ','",
            "unexpected token: ')' and unexpected token `foo`",
            "password: too short",
            "failed to read secret: No such file or directory",
            "cannot open /etc/passwd: Permission denied at src/auth.rs:12:5 in auth::login",
            "the Bearer token is missing, and Basic authentication is off",
            "http://auth:8080/a?to=ann@example.com ssh://git@example.com/a http://[::1]:80/",
            r#"columns ["user", "password", "email"]"#,
            r#"Prompt { text: "password: ", echo: false }"#,
            "let token = lexer.next();",
            "password must have 12 characters",
        ],
    );
}

#[test]
fn long_values_are_hidden_wherever_they_turn_up() {
    check(
        &Redaction::default(),
        &[
            r#"«correct-horse» refused; password: «"correct-horse"»"#,
            r#"password: «"postgres"», url: "postgres://db""#,
            "secret: «\"tab\\there \\\"and\\\" é\"» raw «tab\there \"and\" é» end",
            r#"secret: «"p@ss/word\u{7f}1234"» in a/«p%40ss%2Fword%7F1234»/b"#,
            r#"secret: «"0123456789abcdef"», log: "got «01234…»", other: "01234""#,
            r#"secret: «"0123456789ab…"», log: "got «0123456789abcdefgh» back""#,
            r#"secret: «"planted-value-one"», name: "planted-value-two""#,
            r#"authorization: «"Bearer abcdefghijklmn"», seen: "«abcdefghijklmn»""#,
        ],
    );
}

#[test]
fn names_can_be_added_and_exempted() {
    let redaction = Redaction::default().secret("tax_id").exempt("page_token").secret("");
    check(
        &redaction,
        &[
            "payerTaxId=«1» TAX-ID=«2» tax=3 tax_id_kind=4 pageToken=abc1 token=«abc2»",
            "page_token=https://a:«b»@c",
        ],
    );
    check(&Redaction::off(), &["password=x https://a:b@c"]);
}
