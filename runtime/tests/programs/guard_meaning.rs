//! Random conditions, as guards and as plain Rust. Both must do the same, in the same order.

use std::fmt::Write;

use fastrand::Rng;

use crate::project::Project;

const SEED: u64 = 0x5eed_0004;
const CONDITIONS: usize = 150;
const PARAMETERS: &str = "a: i64, b: i64, list: &[i64], name: String, stack: &mut Vec<i64>";

struct Generator {
    random: Rng,
    /// Each traced call has a number of its own.
    calls: u32,
}

impl Generator {
    /// Fills in `B`, `N` and `#`: a condition, a number, and the number of a call.
    fn expand(&mut self, leaves: &[&str], branches: &[&str], depth: u32) -> String {
        let forms = if depth == 0 || self.random.usize(..6) == 0 { leaves } else { branches };
        let form = forms[self.random.usize(..forms.len())];
        let mut text = String::new();
        for character in form.chars() {
            match character {
                'B' => text += &self.condition(depth.saturating_sub(1)),
                'N' => text += &self.number(depth.saturating_sub(1).min(2)),
                '#' => {
                    self.calls += 1;
                    text += &self.calls.to_string();
                }
                other => text.push(other),
            }
        }
        text
    }

    fn condition(&mut self, depth: u32) -> String {
        let leaves = [
            "N < N",
            "N == N",
            "N >= N",
            "N != N",
            "list.is_empty()",
            "!stack.is_empty()",
            "list.contains(&N)",
            "name == \"ab\"",
            "text(#, &name).starts_with('a')",
            "temporary(#, N).is_odd()",
            "temporary(#, N) <= temporary(#, N)",
            "list.first() == Some(&N)",
            "is_small(N)",
            "matches!(N, 0..=2)",
        ];
        let branches = [
            "B && B",
            "B && B",
            "B || B",
            "B || B",
            "(B || B)",
            "!(B)",
            "flag(#, B)",
            "(B) == (B)",
            "((B) ^ (B))",
            "if B { B } else { B }",
        ];
        let condition = self.expand(&leaves, &branches, depth);
        if condition.starts_with("if") { format!("({condition})") } else { condition }
    }

    fn number(&mut self, depth: u32) -> String {
        let leaves =
            ["a", "b", "2_i64", "list[0]", "trace(#, a)", "pop(#, stack)", "(stack.len() as i64)"];
        let branches = [
            "trace(#, N)",
            "(N + N)",
            "(N * N - N)",
            "(-N)",
            "temporary(#, N).value",
            "(*temporary(#, N).get())",
            "list[(N & 1) as usize]",
            "N.max(N)",
            "stack.pop().unwrap_or(N)",
        ];
        self.expand(&leaves, &branches, depth)
    }
}

#[test]
fn random_conditions_mean_what_they_do_in_plain_rust() {
    let mut generator = Generator { random: Rng::with_seed(SEED), calls: 0 };
    let (mut program, mut cases) =
        (include_str!("sources/guard_meaning.rs").to_owned(), String::new());
    for index in 0..CONDITIONS {
        let condition = generator.condition(index as u32 % 4);
        let signature = format!("({PARAMETERS}) -> bool");
        let guarded = match index % 3 {
            0 => format!(
                "fn guarded{index}{signature} {{ check!({condition}, else = false); true }}"
            ),
            1 => format!(
                "#[requires({condition}, else = false)] fn guarded{index}{signature} {{ true }}"
            ),
            _ => format!(
                "#[guard] fn named{index}{signature} {{ {condition} }}\n\
                 fn guarded{index}{signature} {{\n\
                 check!(named{index}(a, b, list, name, stack), else = false); true }}"
            ),
        };
        writeln!(program, "fn plain{index}{signature} {{ {condition} }}\n{guarded}").unwrap();
        writeln!(cases, "({condition:?}, plain{index}, guarded{index}),").unwrap();
    }
    writeln!(program, "const CASES: &[(&str, Condition, Condition)] = &[{cases}];").unwrap();
    let ran = Project::new("guard_meaning", "2024", "").write("src/main.rs", &program).cargo("run");
    let counts: Vec<usize> = ran.ended(0).stdout.split(' ').map(|it| it.parse().unwrap()).collect();
    assert!(counts.len() == 4 && counts.iter().all(|count| *count > 200), "{counts:?}");
}
