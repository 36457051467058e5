//! `report --swallowed`, on a program that marks each line where it throws an error away.

use crate::own::report;

#[test]
fn errors_that_are_thrown_away_are_listed_there_and_no_others() {
    let marked = (include_str!("own/lenient.rs").lines().zip(1..))
        .filter_map(|(text, line)| Some((line, text.split_once("// swallowed ")?.1.parse().ok()?)));
    let ran = report("--swallowed -- run --quiet --bin lenient");
    let found = ran.sarif["results"].as_array().unwrap().iter().map(|result| {
        assert_eq!([&result["ruleId"], &result["level"]], ["error-swallowed", "warning"]);
        let line = &result["locations"][0]["physicalLocation"]["region"]["startLine"];
        (line.as_u64().unwrap(), result["occurrenceCount"].as_u64().unwrap_or(1))
    });
    assert_eq!(Vec::from_iter(found), Vec::from_iter(marked));
    ran.said(0, r#"in shop::number(field: "sample")"#).said(0, "`--all` covers the rest");
    report("-- run --quiet --bin lenient").said(0, "no findings");
}
