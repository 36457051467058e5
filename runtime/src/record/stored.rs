//! The model in record format 1. The names here are the format: add fields, and rename none.

use std::borrow::Cow;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::ser::{SerializeSeq, SerializeStruct};
use serde::{Deserialize, Serialize, Serializer};

use super::{Coverage, Inventory, Listed};
use crate::diagnostic::{Diagnostic, Edge, Explanation, Graph, Level, Node, Note, Rule, Step};
use crate::failure::AlsoFailed;
use crate::frame::{Frame, Link, Stack};
use crate::location::{Location, Seal, Snippet};
use crate::recorder::RecentCall;
use crate::value::{Argument, Missing, Value};

/// A part of the model. It is written as it stands, and read through a type of its own.
pub(super) trait Stored {
    type Wire: DeserializeOwned + Default;

    /// Whether it is what a missing field is read as.
    fn is_left_out(&self) -> bool;
    fn store<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error>;
    fn load(wire: Self::Wire) -> Self;
}

pub(super) type Wire<T> = <T as Stored>::Wire;

/// Hands a part of the model to a serializer.
pub(super) struct Storing<'a, T>(pub &'a T);

impl<T: Stored> Serialize for Storing<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.0.store(out)
    }
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn field<S: SerializeStruct>(
    out: &mut S,
    name: &'static str,
    value: &impl Stored,
) -> Result<(), S::Error> {
    if value.is_left_out() { Ok(()) } else { out.serialize_field(name, &Storing(value)) }
}

/// Declares the wire type of each struct. A field that the model gains fails to compile here until
/// it is listed. `- field` is stored elsewhere.
macro_rules! structs {
    ($($name:ident as $wire:ident { $($field:ident: $type:ty),* } $(- $unstored:ident)?)*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default)]
        pub(super) struct $wire {
            $($field: Wire<$type>,)*
        }

        impl Stored for $name {
            type Wire = $wire;

            #[inline]
            fn is_left_out(&self) -> bool {
                $(self.$field.is_left_out())&&*
            }

            fn store<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                // JSON needs no count of the fields.
                let mut out = out.serialize_struct(stringify!($name), 0)?;
                $(field(&mut out, stringify!($field), &self.$field)?;)*
                out.end()
            }

            #[inline]
            fn load(wire: $wire) -> Self {
                Self { $($field: Stored::load(wire.$field),)* $($unstored: Default::default())? }
            }
        }
    )*};
}

structs! {
    Diagnostic as WireDiagnostic {
        rule: Rule, level: Level, message: String, causes: Vec<String>, location: Location,
        anchor: String, depends_on: Vec<String>, source: Option<Snippet>, stack: Stack,
        steps: Vec<Step>, related: Vec<Step>, also_failed: Vec<AlsoFailed>,
        explanation: Option<Explanation>, graph: Option<Graph>, notes: Vec<Note>,
        recent: Vec<RecentCall>, thread: Option<String>, tests: Vec<String>, count: u64,
        suppression: Option<String>
    }
    Rule as WireRule {
        id: Text, name: Text, level: Level, summary: Text, description: Text,
        help_url: Option<Text>, tags: Cow<'static, [Text]>
    }
    Location as WireLocation {
        file: String, line: u32, column: Option<u32>, end: Option<(u32, u32)>,
        snippet: Option<Snippet>, seal: Option<Seal>, generated: Option<Box<Location>>
    }
    Snippet as WireSnippet { line: u32, text: String }
    Seal as WireSeal { start: (u32, u32), end: (u32, u32), hash: u32 }
    Stack as WireStack { frames: Vec<Frame> }
    Frame as WireFrame {
        function: String, path: String, location: Location, arguments: Vec<Argument>, link: Link,
        folded: u32, error: Option<String>
    }
    Argument as WireArgument { name: String, value: Value }
    Step as WireStep { message: String, location: Location }
    AlsoFailed as WireAlsoFailed { during: Option<String>, message: String, frames: Vec<Frame> }
    Explanation as WireExplanation {
        clause: String, operands: Vec<Argument>, help: Option<String>, location: Option<Location>,
        inner: Option<Box<Explanation>>
    }
    Graph as WireGraph { description: String, nodes: Vec<Node>, edges: Vec<Edge> }
    Node as WireNode { label: String, location: Option<Location> }
    Edge as WireEdge { from: usize, to: usize, label: String }
    Note as WireNote { text: String, children: Vec<Note> }
    RecentCall as WireRecentCall { frame: Frame, before: Duration, duration: Duration, failed: bool }
    Coverage as WireCoverage {
        text: String, kind: String, function: String, location: Location, evaluated: bool,
        failed: bool
    } - id
    Inventory as WireInventory {
        functions: Vec<Listed>, guards: Vec<Coverage>, rules: Vec<Rule>, faults: Vec<String>
    }
    Listed as WireListed {
        name: String, path: String, location: Location, signature: String, unit: Option<String>
    }
}

/// Implements `Stored` from a wire type and three expressions of one variable: whether it is left
/// out, what is written for it, and what is made of it when it is read.
macro_rules! conversions {
    ($(
        $(for<$item:ident>)? ($type:ty) as $wire:ty:
            |$it:ident| $is_left_out:expr, $stored:expr, $loaded:expr;
    )*) => {$(
        impl$(<$item: Stored>)? Stored for $type {
            type Wire = $wire;

            #[inline]
            fn is_left_out(&self) -> bool {
                let $it = self;
                $is_left_out
            }

            fn store<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                let $it = self;
                $stored.serialize(out)
            }

            #[inline]
            fn load($it: $wire) -> Self {
                $loaded
            }
        }
    )*};
}

/// Declares the wire type of each enum. Its first variant is the one that is left out.
macro_rules! enums {
    ($($name:ident as $wire:ident { $($variant:ident),* })*) => {$(
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(super) enum $wire { #[default] $($variant,)* }

        impl From<$name> for $wire {
            fn from(model: $name) -> Self {
                match model { $($name::$variant => Self::$variant,)* }
            }
        }

        conversions! {
            ($name) as $wire: |it| is_default(&$wire::from(*it)), $wire::from(*it),
                match it { $($wire::$variant => Self::$variant,)* };
        }
    )*};
}

enums! {
    Level as WireLevel { None, Note, Warning, Error }
    Link as WireLink { Failed, Caller, OnStack, Spawner, OnSpawnerStack }
    Missing as WireMissing {
        NoDebug, Skipped, NeedsShow, Owned, Shed, BuiltinOnly, FormatterFailed, StillRunning, NoRoom,
        NotKept, NotRecorded,
        Hidden
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum WireValue<T> {
    Shown(T),
    #[default]
    Redacted,
    Missing(T, WireMissing),
}

type Text = Cow<'static, str>;

conversions! {
    (bool) as Self: |it| !it, it, it;
    (u32) as Self: |it| *it == 0, it, it;
    (u64) as Self: |it| *it == 0, it, it;
    (usize) as Self: |it| *it == 0, it, it;
    ((u32, u32)) as Self: |it| *it == (0, 0), it, it;
    (String) as Self: |it| it.is_empty(), it, it;
    (Text) as Self: |it| it.is_empty(), it, it;
    (Cow<'static, [Text]>) as Self: |it| it.is_empty(), it, it;
    (Duration) as u64:
        |it| it.is_zero(), u64::try_from(it.as_nanos()).unwrap_or(u64::MAX), Self::from_nanos(it);
    for<T> (Option<T>) as Option<T::Wire>: |it| it.is_none(), it.as_ref().map(Storing), it.map(T::load);
    for<T> (Box<T>) as Box<T::Wire>: |it| T::is_left_out(it), Storing(&**it), T::load(*it).into();
    (Value) as WireValue<String>:
        |it| matches!(it, Value::Redacted),
        match it {
            Value::Shown(text) => WireValue::Shown(text),
            Value::Redacted => WireValue::Redacted,
            Value::Missing { type_name, why } => WireValue::Missing(type_name, (*why).into()),
        },
        match it {
            WireValue::Shown(text) => Value::Shown(text),
            WireValue::Redacted => Value::Redacted,
            WireValue::Missing(type_name, why) => Value::Missing { type_name, why: Stored::load(why) },
        };
}

impl<T: Stored> Stored for Vec<T> {
    type Wire = Vec<T::Wire>;

    fn is_left_out(&self) -> bool {
        self.is_empty()
    }

    fn store<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let mut out = out.serialize_seq(Some(self.len()))?;
        for item in self {
            out.serialize_element(&Storing(item))?;
        }
        out.end()
    }

    fn load(wire: Self::Wire) -> Self {
        wire.into_iter().map(T::load).collect()
    }
}
