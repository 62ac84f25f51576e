//! The class and the package that a function belongs to.

use super::{Function, file_name};
use crate::symbols::name::{Language, Name, installed, package_of_file};

impl Function {
    /// The class or type that it is a method of, with its namespaces and without its generics, such as
    /// `java.util.HashMap`, `net/http.conn` or `Symfony\Component\Yaml\Dumper`.
    pub fn class(&self) -> Option<String> {
        self.parsed_name().class()
    }

    /// The unit that its language shares code in.
    ///
    /// That is the package in Go and on the JVM, the crate in Rust, the outermost namespace in C++, the namespace
    /// in .NET, the top-level package in Python, and the npm package, gem or Composer package. Scripts that are
    /// not installed go by their namespace or folder, and other compiled code by its executable or library.
    pub fn package(&self) -> Option<String> {
        let name = self.parsed_name();
        let stated = || name.package().map(String::from);
        let file = self.file.as_deref().or(name.place);
        let by_file = || file.and_then(package_of_file).map(String::from);
        let by_module = || self.module.as_deref().map(|module| file_name(module).to_string());
        match name.language {
            Language::Python | Language::JavaScript | Language::Ruby => by_file().or_else(stated),
            // Without Composer, the path says less than the namespace does.
            Language::Php
                if file.is_some_and(|file| file.contains("vendor") && installed(file).is_some()) =>
            {
                by_file()
            }
            Language::Php => stated().or_else(by_file),
            _ => stated().or_else(by_module).or_else(by_file),
        }
    }

    /// Whether it is a closure, a lambda or generated code, which has no name that its author gave it.
    pub(crate) fn is_anonymous(&self) -> bool {
        const MARKS: [&str; 5] = ["{closure", "lambda$", "{lambda", "$Lambda", "block in "];
        const HASH_DIGITS: usize = 24;
        let is_go_closure = self
            .name
            .rsplit_once(".func")
            .is_some_and(|(_, number)| number.starts_with(|c: char| c.is_ascii_digit()));
        let has_hash =
            self.name.split(|c: char| !c.is_ascii_hexdigit()).any(|digits| digits.len() >= HASH_DIGITS);
        is_go_closure
            || has_hash
            || self.parsed_name().is_nameless()
            || MARKS.iter().any(|mark| self.name.contains(mark))
    }

    /// Whether its name says that it only drives an iterator or makes a call.
    pub(crate) fn is_adapter(&self) -> bool {
        const NAMES: &str = "fold try_fold next for_each map collect from_iter extend sum call call_mut call_once \
            each times forEach forEachRemaining reduce filter accept apply invoke __invoke _M_invoke operator()";
        let own = self.parsed_name().own();
        NAMES.split(' ').any(|name| name == own)
    }

    pub(crate) fn parsed_name(&self) -> Name<'_> {
        Name::parse(&self.name, self.file.as_deref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packages_come_from_names_or_else_from_paths() {
        for (name, file, package) in [
            ("encoding/json.Marshal", "/usr/local/go/src/encoding/json/encode.go", "encoding/json"),
            ("java/util/regex/Pattern$Curly.match", "", "java.util.regex"),
            ("scan", "/srv/site/node_modules/typescript/lib/tsc.js", "typescript"),
            (
                "load",
                "file:///usr/lib/node_modules/npm/node_modules/@npmcli/config/lib/index.js",
                "@npmcli/config",
            ),
            ("f", r"C:\app\node_modules\@scope\tool\index.js", "@scope/tool"),
            ("f", "/app/node_modules/.pnpm/qs@6.1.0/node_modules/qs/lib/parse.js", "qs"),
            ("JS:*parse /app/node_modules/qs/lib/parse.js:12:3", "", "qs"),
            ("Module._load", "node:internal/modules/cjs/loader", "node"),
            ("get", "/srv/.venv/lib/python3.11/site-packages/django/db/models/query.py", "django"),
            ("wraps", "/usr/lib/python3/dist-packages/six.py", "six"),
            ("Client.get", "django/test/client.py", "django"),
            ("run", "/usr/lib/python3.11/asyncio/runners.py", "asyncio"),
            ("merge", r"C:\Python312\Lib\heapq.py", "heapq"),
            ("_find_spec", "<frozen importlib._bootstrap>", "importlib"),
            ("byline", "/srv/site/shop/models.py", "shop"),
            ("<method 'sub' of 're.Pattern' objects>", "", "re"),
            (
                "Rack::Lint#call",
                "/app/vendor/bundle/ruby/3.1.0/gems/rack-test-2.1.0/lib/rack.rb",
                "rack-test",
            ),
            ("ERB#result", "/usr/lib/ruby/3.1.0/erb.rb", "erb"),
            (r"Twig\Node\Node->compile", "/app/vendor/twig/twig/src/Node/Node.php", "twig/twig"),
            (r"Twig\Node\Node->compile", "/usr/share/php/Twig/Node/Node.php", r"Twig\Node"),
            ("php::strlen", "", "php"),
            ("<serde_json::de::Deserializer<R>>::parse_str", "", "serde_json"),
            ("parse", "/root/.cargo/registry/src/index-6f17d22bba15001f/sha2-0.10.8/src/lib.rs", "sha2"),
            ("std::vector<int>::size() const", "/usr/include/c++/12/bits/stl_vector.h", "std"),
        ] {
            assert_eq!(Function::named(name).in_file(file).package().as_deref(), Some(package), "{name}");
        }
        assert_eq!(Function::named("malloc").in_module("/lib/libc.so.6").package().unwrap(), "libc.so.6");
        assert_eq!(Function::named("(garbage collector)").package(), None);
    }
}
