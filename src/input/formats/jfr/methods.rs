//! The functions that a recording's methods stand for.

use foldhash::HashMap;

use super::chunk::Value;
use crate::input::scan::symbol;
use crate::profile::{Function, Origin};
use crate::symbols::java;

/// async-profiler gives these descriptors to functions that are not Java.
const NATIVE: &str = "()L;";
const KERNEL: &str = "(Lk;)L;";

pub(super) struct Method {
    pub function: Function,
    /// Where its source would be, if it is Java: recordings name no files.
    pub likely_file: Option<String>,
    /// Whether it is the JVM's plumbing for lambdas and method handles, which stack traces leave out.
    pub is_hidden: bool,
    pub is_kernel: bool,
}

/// Names methods. It lasts for the whole recording, so that overloads in different chunks stay apart too.
#[derive(Default)]
pub(super) struct Namer {
    /// For each name given so far, the full parameter types that it stands for.
    taken: HashMap<String, Vec<String>>,
}

impl Namer {
    pub fn method(&mut self, method: Option<&Value>) -> Method {
        let text = |field| method.and_then(|method| method.text(field)).unwrap_or_default();
        let class = method.and_then(|method| method.get("type")?.text("name")).unwrap_or_default();
        let (name, descriptor) = (text("name"), text("descriptor"));
        if class.is_empty() || [NATIVE, KERNEL].contains(&descriptor.as_str()) {
            return native(&name, &class, descriptor == KERNEL);
        }
        let class = java::class_name(&class);
        let is_generated = java::is_generated(&class);
        let origin = if is_generated { Origin::Runtime } else { Origin::Unknown };
        let outer_class = class.split('$').next().unwrap_or_default();
        Method {
            function: Function::named(self.with_parameters(format!("{class}.{name}"), &descriptor))
                .with_origin(origin),
            likely_file: Some(format!("{}.java", outer_class.replace('.', "/"))),
            is_hidden: is_generated || method.and_then(|method| method.number("hidden")) == Some(1),
            is_kernel: false,
        }
    }

    /// `Shop.valid(List)`. Packages are spelt out only where two overloads would otherwise look the same.
    fn with_parameters(&mut self, name: String, descriptor: &str) -> String {
        let Some(types) = java::parameter_types(descriptor) else { return name };
        let simple: Vec<&str> = types.iter().map(|name| name.rsplit('/').next().unwrap_or(name)).collect();
        let short = format!("{name}({})", simple.join(", "));
        if *self.taken.entry(short.clone()).or_insert_with(|| types.clone()) == types {
            short
        } else {
            format!("{name}({})", types.join(", ").replace('/', "."))
        }
    }
}

/// A function of the JVM, a native library or the kernel. Its library stands in the place of a class.
fn native(name: &str, library: &str, is_kernel: bool) -> Method {
    let function = symbol(if name.is_empty() { Function::UNKNOWN.as_bytes() } else { name.as_bytes() })
        .in_module(library);
    let origin = match () {
        () if is_kernel => Origin::Kernel,
        () if library.is_empty() || library.contains("libjvm") => Origin::Runtime,
        () => Origin::Library,
    };
    Method { function: function.with_origin(origin), likely_file: None, is_hidden: false, is_kernel }
}
