use super::Name;

/// Each row is `whole name | scope | own name | class | package`.
fn check(file: Option<&str>, rows: &[&str]) {
    let mut wrong = Vec::new();
    for row in rows {
        let mut columns: Vec<&str> = row.rsplitn(5, " |").map(str::trim).collect();
        columns.reverse();
        let name = Name::parse(columns[0], file);
        let package = name.package().unwrap_or_default().into_owned();
        let found = [name.scope(24), name.own(), name.class().unwrap_or_default(), package];
        if found != columns[1..] {
            wrong.push(format!("{row}\n    {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn c_and_cpp() {
    check(
        None,
        &[
            "update_one_slot.lto_priv.0 | | update_one_slot | |",
            "parse.isra.0.cold | | parse.cold | |",
            "memcpy@@GLIBC_2.14 | | memcpy | |",
            "operator delete@plt | | operator delete@plt | |",
            "operator new[](unsigned long) | | operator new[] | |",
            "shop::rank(std::vector<Order>&) | shop | rank | | shop",
            "Thread::call_run | Thread | call_run | Thread |",
            "std::vector<int, std::allocator<int> >::push_back(int const&) const | std::vector | push_back | std::vector | std",
            "(anonymous namespace)::Grid<(Axis)1, (2>1)>::scan | Grid | scan | Grid |",
            "std::operator< <char, std::char_traits<char>, std::allocator<char> > | std | operator< | | std",
            "std::operator<<char>(a, b) | std | operator< | | std",
            "std::ostream::operator<<(std::ostream& (*)(std::ostream&)) | std::ostream | operator<< | std::ostream | std",
            "ptr<A>::operator->() const | ptr | operator-> | ptr |",
            "code::operator void (*)()() const | code | operator void (*)() | code |",
            "Text::operator std::string() | Text | operator std::string | Text |",
            "operator()<const shop::Order> | | operator() | |",
            "node::Handle::Close()::{lambda(uv_fs_s*)#1}::operator()(uv_fs_s*) const | node::Handle | Close::{lambda#1} | node::Handle | node",
            "main::$_0::operator()() const | | main::{lambda} | |",
            "unsigned char* pb::Wire::Write<Result>(int, unsigned char*) | pb::Wire | Write | pb::Wire | pb",
            "A<B>::Type const& pb::get<A<B> >(int) | pb | get | | pb",
            "decltype (f(x)) call<F>(F&&) | | call | |",
            "non-virtual thunk to Gen::block_do | Gen | block_do | Gen |",
            "Loop::is_dominator(Node*, Node*) [clone .part.114] | Loop | is_dominator | Loop |",
            "file::name[abi:cxx11]() const | file | name | file |",
            "lock::~lock() | lock | ~lock | lock |",
            "std::sort<std::pair<int, std:: | std | sort | | std",
            "app.exe!ns::run | ns | run | | ns",
        ],
    );
}

#[test]
fn rust() {
    check(
        None,
        &[
            "<alloc::vec::Vec<T,A> as core::ops::drop::Drop>::drop::h0123456789abcdef | alloc::vec::Vec | drop | alloc::vec::Vec | alloc",
            "<app::Row as core::fmt::Debug>::fmt | app::Row | fmt | app::Row | app",
            "<alloc::vec::Vec<u8> as app::Sum>::sum | alloc::vec::Vec | sum | alloc::vec::Vec | app",
            "<T as alloc::string::ToString>::to_string | alloc::string::ToString | to_string | alloc::string::ToString | alloc",
            "app::run::{{closure}}::{{closure}} | app | run::{closure}::{closure} | | app",
            "app::{impl#2}::run::{closure#1} | app | run::{closure#1} | | app",
            "core::ops::function::FnOnce::call_once{{vtable.shim}} | ops::function::FnOnce | call_once | core::ops::function::FnOnce | core",
            "<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec::<alloc::alloc::Global> | u8 | to_vec | u8 | core",
            "alloc::slice::<impl [T]>::sort_by::{{closure}} | slice | sort_by::{closure} | slice | alloc",
            "core::ptr::drop_in_place<app::Row<fn() -> u8>> | core::ptr | drop_in_place | | core",
            "_$LT$term..Terminal$LT$T$GT$$GT$::new::h52a3a52cf0fd4041 | term::Terminal | new | term::Terminal | term",
        ],
    );
}

#[test]
fn go() {
    check(
        None,
        &[
            "go/token.(*File).unpack | token.File | unpack | go/token.File | go/token",
            "runtime.gcBgMarkWorker.func2 | runtime | gcBgMarkWorker.func2 | | runtime",
            "runtime.memmove.abi0 | runtime | memmove | | runtime",
            "sync.Mutex.Lock | sync.Mutex | Lock | sync.Mutex | sync",
            "main.(*Cache[go.shape.int,go.shape.[]uint8]).Put | main.Cache | Put | main.Cache | main",
            "go/ast.walkList[go.shape.interface { End() go/token.Pos; go/ast.exprNode() }] | ast | walkList | | go/ast",
            "google.golang.org/grpc.(*Server).serve.func1.1 | grpc.Server | serve.func1.1 | google.golang.org/grpc.Server | google.golang.org/grpc",
            "gopkg.in/yaml%2ev3.Unmarshal | yaml.v3 | Unmarshal | | gopkg.in/yaml.v3",
            "os.(*File).Read-fm | os.File | Read-fm | os.File | os",
        ],
    );
}

#[test]
fn jvm() {
    check(
        None,
        &[
            "java/util/HashMap.get | java.util.HashMap | get | java.util.HashMap | java.util",
            "int java.util.HashMap.hash(java.lang.Object) | java.util.HashMap | hash | java.util.HashMap | java.util",
            "java/io/File.<init>(Ljava/lang/String;)V | java.io.File | <init> | java.io.File | java.io",
            "Lio/netty/Loop;.run | io.netty.Loop | run | io.netty.Loop | io.netty",
            "Lio/netty/Loop;::run | io.netty.Loop | run | io.netty.Loop | io.netty",
            "io/netty/Loop:.run | io.netty.Loop | run | io.netty.Loop | io.netty",
            "Shop.lambda$load$0 | Shop | lambda$load$0 | Shop |",
            "Shop$$Lambda$5.2090590104.compare | Shop$$Lambda | compare | Shop |",
            "app/Shop$$Lambda/0x00007f01aa00.run | app.Shop$$Lambda | run | app.Shop | app",
            "org.scalatest.OutcomeOf.outcomeOf$ | org.scalatest.OutcomeOf | outcomeOf$ | org.scalatest.OutcomeOf | org.scalatest",
        ],
    );
}

#[test]
fn dotnet_and_apple() {
    check(
        None,
        &[
            "System.Private.CoreLib.il!System.Collections.List`1[System.__Canon].Add(!0) | System.Collections.List | Add | System.Collections.List | System.Collections",
            "instance void [Shop] Shop.Cart+<Load>d__4::MoveNext()[Tier1] | Shop.Cart | Load.MoveNext | Shop.Cart | Shop",
            "Shop.Cart+<>c.<Total>b__0_0(int32) | Shop.Cart | Total.{lambda} | Shop.Cart | Shop",
            "Shop.Cart..ctor() | Shop.Cart | .ctor | Shop.Cart | Shop",
            "Shop.Web.Cart.Total(class System.String) | Shop.Web.Cart | Total | Shop.Web.Cart | Shop.Web",
            "-[NSString(Paths) stringByAppending:] | NSString | stringByAppending: | NSString |",
            "__21-[Cart loadWithItems:]_block_invoke_2 | Cart | loadWithItems: block | Cart |",
            "closure #1 (Swift.Int) -> () in Shop.Cart.total(for: Swift.String) throws -> Swift.Int | Shop.Cart | closure in total | Shop.Cart | Shop",
            "specialized Array.append(_:) | Array | append | Array |",
            "Cart.total.getter | Cart | total.getter | Cart |",
        ],
    );
}

#[test]
fn php() {
    check(
        None,
        &[
            r"Symfony\Component\Yaml\Dumper->dump | Component\Yaml\Dumper | dump | Symfony\Component\Yaml\Dumper | Symfony\Component\Yaml",
            r"App\serve | App | serve | | App",
            r"App\Shop::App\{closure:/srv/shop/app.php:20-20} | App\Shop | {closure} | App\Shop | App",
            r"React\Promise\{closure} | React\Promise | {closure} | | React\Promise",
            "php::PDO->query | PDO | query | PDO | php",
            "PDOStatement::execute | PDOStatement | execute | PDOStatement |",
            "load::Extension/CoreExtension.php | load | CoreExtension.php | |",
            "/srv/app/shop.php | | shop.php | |",
        ],
    );
}

#[test]
fn python_javascript_and_ruby() {
    check(
        Some("a.py"),
        &[
            "Book.byline | Book | byline | Book |",
            "Compiler.as_sql.<locals>.<listcomp> | Compiler | as_sql.<listcomp> | Compiler |",
            "convert.<locals>.inner | | convert.inner | |",
            "run bzrlib.builtins:1390 | | run | |",
        ],
    );
    check(
        Some("a.js"),
        &["Module._extensions..js | Module | _extensions..js | Module |", "get a.b | | get a.b | |"],
    );
    check(
        None,
        &[
            "<method 'match' of 're.Pattern' objects> | re.Pattern | match | re.Pattern | re",
            "<built-in method builtins.exec> | builtins | exec | | builtins",
            "JS:*render /app/my view.js:12:3 | | render | |",
            "RDoc::Markup::Parser#tokenize | RDoc::Markup::Parser | tokenize | RDoc::Markup::Parser | RDoc",
            "block (2 levels) in Array#<=> | Array | block in <=> | Array | Array",
            "ERB::Scanner.make | ERB::Scanner | make | ERB::Scanner | ERB",
            "#<#<Class:0x007fec81d10108>:0x007fec81d10158>#id | #<Class> | id | |",
            "block in <main> | | block in <main> | |",
        ],
    );
}

#[test]
fn what_fits_no_grammar_stays_whole() {
    for whole in [
        r"RegExp: ^\s*<(\w+)>",
        r"RegExp: a.b::c",
        r"RegExp:\bFoo ?Bar(?:/[\d.]+)",
        "foo</script>bar",
        "(garbage collector)",
        "[unknown]",
        "<module>",
        "{main}",
        "main()",
        "itable stub",
        "I2C/C2I adapters(0xb)",
        "libc.so.6",
        "GET /index.html",
        "tenant=acme.com",
    ] {
        let name = Name::parse(whole, None);
        assert_eq!([name.scope(24), name.own()], ["", whole]);
    }
}

#[test]
fn a_name_is_known_without_its_arguments() {
    for (whole, without) in [
        ("void ns::f<int>(std::function<void (int)>) const [clone .isra.0]", Some("ns::f<int>")),
        ("V::operator()(int)", Some("V::operator()")),
        ("V::operator()", None),
        ("java/io/File.exists()Z", Some("java/io/File.exists")),
    ] {
        assert_eq!(Name::parse(whole, None).without_arguments, without, "{whole}");
    }
}

proptest::proptest! {
    #![proptest_config(crate::seeded(4096))]
    #[test]
    fn any_text_has_an_own_name(
        whole in r"(operator|impl | as |::|->|php::|JS:|block in |closure #|\$LT\$|lambda|[aB1é<>(){}\[\]:.#/\\ *;+!@`$-]){1,12}",
        file in "a\\.(py|js|rb|php|java|go|rs|cs|swift|c|x|x|x|x)",
    ) {
        let name = Name::parse(&whole, Some(&file));
        proptest::prop_assert!(!name.own().is_empty());
        proptest::prop_assert!(name.class_end <= name.own_start);
    }
}
