//! A function's statements, with its calls resolved against the inventory.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::{Function, unordered};
use crate::ir::{Kind, Unit};
use crate::table::{Form, Instruction};

/// Names that a body more likely imports from std or a common crate than from its own crate.
const FOREIGN: [&str; 20] = [
    "env", "fmt", "fs", "io", "iter", "mem", "process", "ptr", "str", "task", "thread", "time",
    "Command", "Error", "File", "Path", "Builder", "Client", "Mutex", "Instant",
];

static BY_OWN_NAME: LazyLock<HashMap<&str, Vec<&Function>>> = LazyLock::new(|| {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    unordered().for_each(|it| by_name.entry(it.table().name.as_str()).or_default().push(it));
    by_name
});

impl Function {
    /// Its statements. A call of another annotated function has the kind [`Kind::Call`], and that
    /// function's path, where the name leaves no doubt.
    #[inline]
    pub fn unit(&self) -> Unit {
        let mut unit = self.unresolved_unit();
        for (statement, written) in
            unit.statements.iter_mut().zip(&self.table().statements.instructions)
        {
            if let Some(callee) = self.resolve(written) {
                (statement.kind, statement.callee) = (Kind::Call, callee.path().to_owned().into());
            }
        }
        unit
    }

    /// Enough for a slice, and it decodes no other function.
    pub(crate) fn unresolved_unit(&self) -> Unit {
        let table = self.table();
        let types: Vec<_> = table.parameters.iter().map(|it| it.type_name.as_str()).collect();
        Unit::from_body(self.path(), &types, &table.statements, |range| self.place(range))
    }

    #[inline]
    fn resolve(&self, call: &Instruction) -> Option<&'static Self> {
        let written = call.callee.as_str();
        let namesakes = BY_OWN_NAME.get(written.rsplit("::").next()?)?;
        let only = |is_meant: &dyn Fn(&Self) -> bool| {
            let mut meant = namesakes.iter().copied().filter(|it| is_meant(it));
            let only = meant.next().filter(|_| meant.next().is_none());
            only.filter(|it| it.parameters().count() == call.arguments.len())
        };
        let is_sibling = |it: &Self| {
            let owner =
                |function: &Self| function.path().rsplit_once("::").map(|it| it.0.to_owned());
            // Another trait's method of that name may lose against one that is not annotated.
            let is_sure = it.implements() == Some("") || it.implements() == self.implements();
            self.implements().is_some() && is_sure && owner(it) == owner(self)
        };
        let (first, rest) = written.split_once("::").unwrap_or((written, ""));
        match call.form {
            Form::OwnMethod => return only(&|it| it.table().has_receiver && is_sibling(it)),
            Form::Function if first == "Self" && !rest.contains("::") => return only(&is_sibling),
            Form::Function => {}
            _ => return None,
        }
        let path = absolute(self.module(), written)?;
        only(&|it| it.path() == path).or_else(|| {
            // A bare name may be imported from anywhere. With its module or type, it is telling.
            let is_telling = !rest.is_empty() && !FOREIGN.contains(&first) && first != "std";
            is_telling.then(|| only(&|it| it.is_named(written)))?
        })
    }
}

/// The path that `written` has in `module`, unless a `use` says otherwise.
#[inline]
fn absolute(module: &str, written: &str) -> Option<String> {
    let mut path: Vec<_> = module.split("::").collect();
    for segment in written.split("::") {
        match segment {
            "crate" => path.truncate(1),
            "self" => {}
            "super" => _ = path.pop()?,
            name => path.push(name),
        }
    }
    Some(path.join("::"))
}
