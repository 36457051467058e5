//! Fails with a secret in each of many shapes. Every secret holds the letters Q and Z in a row,
//! which this file never spells, except where a literal is the shape.

#![allow(dead_code, unused_variables)]

use std::collections::{BTreeMap, HashMap};
use std::process::Command;
use std::{fmt, io, panic};

use diagnose::{Brief, Location, diagnose, note, section};

type Outcome = Result<(), io::Error>;

fn short() -> String {
    ["q", "z7"].concat().to_uppercase()
}

/// Any part of it holds the mark.
fn long() -> String {
    (10..20).map(|index| format!("{}{index}", short())).collect()
}

fn refuse(message: impl fmt::Display) -> Outcome {
    Err(io::Error::other(message.to_string()))
}

#[derive(Debug)]
struct Login {
    user: &'static str,
    password: String,
}

#[derive(Debug)]
struct Config {
    author: &'static str,
    credentials: Option<(String, Vec<String>)>,
}

#[derive(Debug)]
struct ApiKey(String);

#[derive(Debug)]
enum Method {
    Password(String),
    Token { value: String },
}

#[derive(Debug)]
struct Variable {
    name: &'static str,
    value: String,
}

struct ByHand(String);

impl fmt::Debug for ByHand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<client secret={} region=eu", self.0)
    }
}

#[derive(Debug)]
struct Marked(String);

impl Brief for Marked {
    const SECRET: bool = true;
}

#[derive(Debug)]
struct Wrapping(io::Error);

impl fmt::Display for Wrapping {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot connect")
    }
}

impl std::error::Error for Wrapping {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(&self.0)
    }
}

diagnose::rule!(OWN_RULE(row: &str) { message: "bad row {row}" });

/// Declares a failing function for each line, and `in_arguments`, which calls them all.
macro_rules! arguments {
    ($($function:ident($($name:tt: $type:ty = $value:expr),*);)*) => {
        $(#[diagnose(report)] fn $function($($name: $type),*) -> Outcome { refuse("refused") })*

        fn in_arguments() {
            $(let _ = $function($($value),*);)*
        }
    };
}

arguments! {
    by_name(password: &str = &short());
    owned(api_key: String = short());
    optional(client_secret: Option<&str> = Some(&short()));
    in_pattern((user, passphrase): (&str, &str) = ("ann", &short()));
    in_list(tokens: &[String] = &[long(), long()]);
    in_field(login: &Login = &Login { user: "visible-user", password: short() });
    in_subtree(config: &Config = &Config { author: "visible-author", credentials: Some((short(), vec![short()])) });
    in_type(first: &ApiKey = &ApiKey(short()));
    in_variants(methods: &[Method] = &[Method::Password(short()), Method::Token { value: short() }]);
    in_map(headers: &HashMap<&str, String> = &HashMap::from([("X-Auth-Token", short())]));
    in_nested_map(all: &BTreeMap<u8, BTreeMap<&str, String>> = &[(1, [("dbPassword", short())].into())].into());
    in_tuples(pairs: &[(&str, String)] = &[("Cookie", short())]);
    in_named_value(variable: &Variable = &Variable { name: "PGPASSWORD", value: short() });
    after_its_key(key: &str = "password", value: &str = &short());
    by_hand(client: &ByHand = &ByHand(short()));
    by_mark(first: &Marked = &Marked(short()), second: Option<Marked> = Some(Marked(short())));
    in_url(url: &str = &format!("postgres://ann:{}@visible-host/db", short()));
    in_query(path: &str = &format!("/v1?page=2&access_token={}", short()));
    in_connection_string(dsn: &str = &format!("Server=db;Pwd={};Timeout=3", short()));
    in_json(body: &str = &format!(r#"{{"a":{{"refresh_token":"{}"}}}}"#, short()));
    in_json_in_json(body: &str = &format!(r#"{{"a":"{{\"secret\":\"{}\"}}"}}"#, short()));
    in_yaml(file: &str = &format!("db:\n  password: a {}\n  port: 1", short()));
    in_xml(file: &str = &format!("<a><password>{}</password></a>", short()));
    in_request(head: &str = &format!("GET /\r\nAuthorization: Bearer {}\r\n", short()));
    in_pem(text: &str = &format!("-----BEGIN PRIVATE KEY-----\n{}", (long() + "\n").repeat(60)));
    in_flags(words: &[String] = &["--password".to_owned(), short()]);
    by_prefix(input: &str = &format!("ghp_{}", long()));
    repeated(input: &str = &format!("got {}", long()), secret: &str = &long());
    repeated_and_cut(input: &str = &format!("got {}", long().repeat(90)), secret: &str = &long().repeat(90));
}

#[diagnose(report)]
fn in_message(password: &str) -> Outcome {
    refuse(format_args!("`{password}` and {password:?} were refused"))
}

#[diagnose(report)]
fn in_cause(url: &str) -> Result<(), Wrapping> {
    refuse(format_args!("no route to {url}")).map_err(Wrapping)
}

#[diagnose(report)]
fn in_command() -> Outcome {
    refuse(format_args!("{:?} failed", Command::new("db").arg("--password").arg(short())))
}

#[diagnose(report)]
fn in_notes() -> Outcome {
    let _section = section!("token={}", short());
    note!("{:#?}", Login { user: "ann", password: short() });
    refuse("refused")
}

#[diagnose]
fn in_unwrap() {
    Err::<(), _>(Login { user: "ann", password: short() }).unwrap();
}

#[diagnose]
fn in_assertion() {
    assert_eq!(format!("{:?}", ApiKey(short())), "");
}

#[diagnose(report)]
fn in_source() -> Outcome {
    let password = "QZ-literal";
    inner("visible-literal", "QZ-second").ok();
    by_name("QZ-passed").or_else(|_| refuse(password.len()))
}

#[diagnose(report)]
fn caller_of_literal() -> Outcome {
    inner("visible-literal", "QZ-short")
}

#[diagnose]
fn inner(user: &str, password: &str) -> Outcome {
    refuse("refused")
}

#[diagnose]
fn harmless(label: &str) {
    std::hint::black_box(label.to_owned());
}

fn main() {
    diagnose::Installer::new().print(true).install();
    diagnose::add_sink(|finding: &diagnose::Diagnostic| println!("{finding:?}"));
    fail_in_every_shape();
}

pub fn fail_in_every_shape() {
    // std's own hook would print each panic's message as it is.
    panic::set_hook(Box::new(|_| ()));
    diagnose::install();
    harmless("visible-recorded");
    in_arguments();
    let _ = in_message(&format!("{}\"\n{}", long(), long()));
    let _ = in_cause(&format!("redis://:{}@cache", short()));
    let _ = (in_command(), in_notes(), in_source(), caller_of_literal());
    let _ = (panic::catch_unwind(in_unwrap), panic::catch_unwind(in_assertion));
    let row = format!("ann,password={}", short());
    OWN_RULE.finding(&row).step(Location::new("a.csv", 1), &row).emit();
}
