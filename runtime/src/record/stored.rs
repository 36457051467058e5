//! The model in record format 1. The names here are the format: add fields, and rename none.

use std::borrow::Cow;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::{Coverage, Inventory, Listed};
use crate::diagnostic::{Diagnostic, Edge, Explanation, Graph, Level, Node, Note, Rule, Step};
use crate::failure::AlsoFailed;
use crate::frame::{Frame, Link, Stack};
use crate::location::{Location, Seal, Snippet};
use crate::recorder::RecentCall;
use crate::value::{Argument, Missing, Value};

/// A part of the model, with a type of its own for the file.
pub(super) trait Stored {
    type Wire: Serialize + DeserializeOwned + Default + PartialEq;

    fn store(&self) -> Self::Wire;
    fn load(wire: Self::Wire) -> Self;
}

pub(super) type Wire<T> = <T as Stored>::Wire;

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Declares the wire type of each struct. Empty fields are left out of the file. A field that the
/// model gains fails to compile here until it is listed. `- field` is stored elsewhere.
macro_rules! structs {
    ($($name:ident as $wire:ident { $($field:ident: $type:ty),* } $(- $unstored:ident)?)*) => {$(
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(default)]
        pub(super) struct $wire {
            $(#[serde(skip_serializing_if = "is_default")] $field: Wire<$type>,)*
        }

        impl Stored for $name {
            type Wire = $wire;

            #[inline]
            fn store(&self) -> $wire {
                $wire { $($field: self.$field.store(),)* }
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

/// Declares the wire type of each enum. Its first variant is the one that is left out.
macro_rules! enums {
    ($($name:ident as $wire:ident { $($variant:ident),* })*) => {$(
        #[derive(Default, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(super) enum $wire { #[default] $($variant,)* }

        impl Stored for $name {
            type Wire = $wire;

            fn store(&self) -> $wire {
                match self { $(Self::$variant => $wire::$variant,)* }
            }

            fn load(wire: $wire) -> Self {
                match wire { $($wire::$variant => Self::$variant,)* }
            }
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

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum WireValue {
    Shown(String),
    #[default]
    Redacted,
    Missing(String, WireMissing),
}

type Text = Cow<'static, str>;

/// Implements `Stored` from a wire type and the two conversions.
macro_rules! conversions {
    ($($(for<$item:ident>)? ($type:ty) as $wire:ty: $store:expr, $load:expr;)*) => {$(
        impl$(<$item: Stored>)? Stored for $type {
            type Wire = $wire;

            #[inline]
            fn store(&self) -> $wire {
                let store: fn(&Self) -> $wire = $store;
                store(self)
            }

            fn load(wire: $wire) -> Self {
                let load: fn($wire) -> Self = $load;
                load(wire)
            }
        }
    )*};
}

conversions! {
    (bool) as Self: Self::clone, Self::from;
    (u32) as Self: Self::clone, Self::from;
    (u64) as Self: Self::clone, Self::from;
    (usize) as Self: Self::clone, Self::from;
    ((u32, u32)) as Self: Self::clone, Self::from;
    (String) as Self: Self::clone, Self::from;
    (Text) as Self: Self::clone, Self::from;
    (Cow<'static, [Text]>) as Vec<Text>: |tags| tags.to_vec(), Self::from;
    (Duration) as u64: |time| time.as_nanos().try_into().unwrap_or(u64::MAX), Self::from_nanos;
    for<T> (Option<T>) as Option<T::Wire>: |item| item.as_ref().map(T::store), |wire| wire.map(T::load);
    for<T> (Box<T>) as Box<T::Wire>: |item| T::store(item).into(), |wire| T::load(*wire).into();
    for<T> (Vec<T>) as Vec<T::Wire>:
        |items| items.iter().map(T::store).collect(),
        |wire| wire.into_iter().map(T::load).collect();
    (Value) as WireValue:
        |value| match value {
            Value::Shown(text) => WireValue::Shown(text.clone()),
            Value::Redacted => WireValue::Redacted,
            Value::Missing { type_name, why } => WireValue::Missing(type_name.clone(), why.store()),
        },
        |wire| match wire {
            WireValue::Shown(text) => Value::Shown(text),
            WireValue::Redacted => Value::Redacted,
            WireValue::Missing(type_name, why) => Value::Missing { type_name, why: Stored::load(why) },
        };
}
