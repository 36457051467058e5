//! A misuse of a macro gets one precise error, and the function still exists.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::project::Project;

#[test]
fn each_misuse_gets_its_message() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

const ATTRIBUTES: [&str; 5] = ["diagnose", "requires", "ensures", "invariant", "guard"];
const ITEMS: [&str; 5] = [
    "fn NAME(a: u8, r#type: &str) -> Result<u8, u8> { Ok(a) }",
    "async fn NAME((a, _): (u8, u8)) -> bool { a > 0 }",
    "const fn NAME<const N: usize>(a: u8) -> bool { a > 0 }",
    "struct NAME; #[AGAIN] impl NAME { pub fn get(&mut self, a: u8) -> u8 { a } }",
    "mod NAME { fn inner(a: u8) {} }",
];
const WORDS: &str = r#"show(a) skip(a,) skip(self) show(r#type) show() skip(1) skip_all ignore report op
    rule level suppress crate warn debug else const , , , , = = :: a a>0 a==1&&a<2 old(a) old() |ret|
    |(x,y)| || *ret ret.is_ok() warning self.a "" "{a}" "{" "{0}" "é{}" 'x 1 {} {a} () [] ! ? && .. #
    diagnose vec![a] matches!(a,1) return"#;

/// Puts seeded nonsense in the options. It may be refused, but no macro may panic on it.
fn nonsense_is_survived(seed: usize) {
    let words = Vec::from_iter(WORDS.split_whitespace());
    let mut draws = (0..).map(|draw: u64| {
        BuildHasherDefault::<DefaultHasher>::default().hash_one((seed, draw)) as usize >> 8
    });
    let mut draw = |below: usize| draws.next().unwrap() % below;
    let mut source = String::new();
    for number in 0..500 {
        let options = Vec::from_iter((0..draw(6)).map(|_| words[draw(words.len())])).join(" ");
        let attribute = format!("diagnose::{}({options})", ATTRIBUTES[draw(ATTRIBUTES.len())]);
        let item = ITEMS[draw(ITEMS.len())].replace("NAME", &format!("item{number}"));
        source += &match item.contains("AGAIN") {
            true => item.replace("AGAIN", &attribute) + "\n",
            false => format!("#[{attribute}] {item}\n"),
        };
    }
    let project = Project::new("nonsense", "2024", "");
    let ran = project.write("src/lib.rs", &source).cargo("check --message-format short");
    ran.ended(101).said("unknown option").never_said("panicked");
}

#[test]
fn no_options_make_a_macro_panic() {
    nonsense_is_survived(0);
}

#[test]
#[ignore = "it takes minutes"]
fn no_options_make_a_macro_panic_in_a_long_run() {
    (1..100).for_each(nonsense_is_survived);
}
