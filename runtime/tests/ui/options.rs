use diagnose::diagnose;

#[diagnose(shwo(id))]
fn unknown_option(id: u8) -> u8 {
    id
}

#[diagnose(skip(idd))]
fn unknown_parameter(id: u8) -> u8 {
    id
}

#[diagnose(show(id), skip(id))]
fn both(id: u8) -> u8 {
    id
}

#[diagnose(show)]
fn no_list() {}

#[diagnose(report = true)]
fn flag_with_value() {}

#[diagnose(level = fatal)]
fn unknown_level() {}

#[diagnose(suppress = "")]
fn no_reason() {}

fn main() {
    unknown_option(unknown_parameter(both(1)));
    (no_list(), flag_with_value(), unknown_level(), no_reason());
}
