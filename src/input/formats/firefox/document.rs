//! The JSON of both formats. Tables have moved from threads to `shared` over the versions, so all are optional.

use std::fmt;
use std::marker::PhantomData;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use super::table::Table;
use crate::input::json::Text;

/// A processed profile, or one process of a gecko profile.
#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Process {
    pub meta: Meta,
    pub libs: MaybeQuoted<Vec<Library>>,
    pub shared: Tables,
    threads: Vec<ThreadOrProcess>,
    processes: Vec<MaybeQuoted<Process>>,
    /// Old developer tools wrap everything in this.
    profile: Option<Box<Process>>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Meta {
    /// In milliseconds, as are all times.
    pub interval: f64,
    pub start_time: f64,
    pub product: String,
    pub stackwalk: Option<Scalar>,
    pub categories: Vec<Category>,
    pub sample_units: SampleUnits,
}

#[derive(Deserialize)]
pub(super) struct Category {
    pub name: String,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct SampleUnits {
    #[serde(rename = "threadCPUDelta")]
    pub cpu: String,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Library {
    pub name: Option<String>,
    pub path: Option<String>,
    pub debug_name: Option<String>,
    pub breakpad_id: Option<String>,
    pub code_id: Option<String>,
    /// Where it was mapped, in the gecko format.
    pub start: u64,
    pub end: u64,
    pub offset: u64,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Tables {
    pub stack_table: Option<Table>,
    pub frame_table: Option<Table>,
    pub func_table: Option<Table>,
    pub resource_table: Option<Table>,
    pub sources: Option<Table>,
    pub string_array: Option<Vec<Text>>,
}

/// serde's `flatten` would buffer every marker, so the members of [`Tables`] are spelt out again.
#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct Thread {
    pub name: Option<String>,
    pub process_name: Option<String>,
    pub pid: Option<Scalar>,
    pub tid: Option<Scalar>,
    pub libs: Option<Vec<Library>>,
    pub samples: Table,
    pub js_allocations: Option<Table>,
    pub native_allocations: Option<Table>,
    pub stack_table: Option<Table>,
    pub frame_table: Option<Table>,
    pub func_table: Option<Table>,
    pub resource_table: Option<Table>,
    #[serde(alias = "stringTable")]
    pub string_array: Option<Vec<Text>>,
}

pub(super) type Scalar = serde_json::Value;

/// Old versions put some JSON in strings. Such a string is a `Quoted`, and anything else is `Plain`.
pub(super) enum OrQuoted<Plain, Quoted> {
    Plain(Plain),
    Quoted(Quoted),
}

pub(super) type MaybeQuoted<T> = OrQuoted<T, T>;
type ThreadOrProcess = OrQuoted<Thread, Process>;

impl<T> MaybeQuoted<T> {
    pub fn get(&self) -> &T {
        let (Self::Plain(value) | Self::Quoted(value)) = self;
        value
    }
}

impl<T: Default> Default for MaybeQuoted<T> {
    fn default() -> Self {
        Self::Plain(T::default())
    }
}

impl<'de, P: Deserialize<'de>, Q: DeserializeOwned> Deserialize<'de> for OrQuoted<P, Q> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<P, Q>(PhantomData<(P, Q)>);
        impl<'de, P: Deserialize<'de>, Q: DeserializeOwned> Visitor<'de> for Either<P, Q> {
            type Value = OrQuoted<P, Q>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("an object or a list")
            }

            fn visit_str<E: Error>(self, json: &str) -> Result<Self::Value, E> {
                serde_json::from_str(json).map(OrQuoted::Quoted).map_err(E::custom)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
                P::deserialize(MapAccessDeserializer::new(map)).map(OrQuoted::Plain)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                P::deserialize(SeqAccessDeserializer::new(items)).map(OrQuoted::Plain)
            }
        }
        deserializer.deserialize_any(Either(PhantomData))
    }
}

impl Process {
    /// The threads of this process and of those under it, where the pages run.
    pub fn all_threads(&self) -> Vec<(&Process, &Thread)> {
        let (mut threads, mut processes, mut next) = (Vec::new(), vec![self], 0);
        while let Some(&process) = processes.get(next) {
            for entry in &process.threads {
                match entry {
                    OrQuoted::Plain(thread) => threads.push((process, thread)),
                    OrQuoted::Quoted(child) => processes.push(child),
                }
            }
            processes
                .extend(process.processes.iter().map(MaybeQuoted::get).chain(process.profile.as_deref()));
            next += 1;
        }
        threads
    }
}

impl Meta {
    pub fn is_vernier(&self) -> bool {
        self.product == "Ruby/Vernier"
    }

    pub fn category(&self, index: Option<usize>) -> &str {
        index.and_then(|index| self.categories.get(index)).map_or("", |category| &category.name)
    }
}
