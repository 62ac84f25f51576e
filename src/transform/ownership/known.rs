//! Names that are a library's in any program.
//!
//! They are consulted only where a profile gives no path to go by. The standard libraries are listed whole.
//! Of other packages only the commonest are, chiefly frameworks, which a profile cannot tell from the program
//! because they stand above it.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::clues::Clue;
use crate::symbols::name::Language;

pub(super) const KERNELS: [&str; 6] = ["vmlinux", "unix", "genunix", "kernel", "mach_kernel", "ntoskrnl"];
/// Without their versions.
pub(super) const INTERPRETERS: [&str; 12] =
    ["python", "pypy", "node", "deno", "bun", "ruby", "php", "php-fpm", "php-cgi", "perl", "java", "dotnet"];
/// How the names of system libraries start, wherever they lie.
pub(super) const SYSTEM_MODULES: [&str; 16] = [
    "libc.",
    "libc-",
    "libm.",
    "libm-",
    "ld-",
    "libpthread",
    "libstdc++",
    "libgcc",
    "libjvm",
    "dyld",
    "ntdll",
    "kernel32",
    "KERNEL32",
    "KernelBase",
    "ucrtbase",
    "vgpreload",
];
/// Everything in these is the system's, executables too.
pub(super) const SYSTEM_ROOTS: [&str; 3] = ["/System/", r"C:\Windows\", r"C:\WINDOWS\"];
pub(super) const LIBRARY_FOLDERS: [&str; 6] =
    ["/lib", "/usr/lib", "/usr/local/lib", "/usr/share/", "/nix/store/", "/snap/"];
pub(super) const TOOLCHAIN_FOLDERS: [&str; 9] =
    ["/jre/", "/jdk", "/jvm/", "conda", "mamba", "/Cellar/", "/.rustup/", "/dotnet/", "/cuda"];
pub(super) const SCRIPT_HOSTS: [&str; 6] = [
    "cdn.jsdelivr.net",
    "unpkg.com",
    "cdnjs.cloudflare.com",
    "esm.sh",
    "ajax.googleapis.com",
    "www.googletagmanager.com",
];
/// JVM packages under which the next part names the project.
pub(super) const SHARED_ORGANISATIONS: [&str; 8] = [
    "org.apache",
    "org.eclipse",
    "com.google",
    "com.github",
    "io.github",
    "uk.co",
    "com.sun",
    "org.codehaus",
];

/// The modules that are written in Python, less a few whose names programs often take.
const PYTHON_STANDARD: &str = "\
    abc annotationlib argparse ast asynchat asyncio asyncore base64 bdb bisect bz2 calendar cgi codecs \
    codeop collections colorsys compileall compression concurrent configparser contextlib contextvars copy \
    copyreg cProfile csv ctypes curses dataclasses datetime dbm decimal difflib dis distutils doctest email \
    encodings enum filecmp fileinput fnmatch fractions ftplib functools genericpath getopt getpass gettext \
    glob graphlib gzip hashlib heapq hmac html http imaplib imp importlib inspect io ipaddress json keyword \
    lib2to3 linecache locale logging lzma mailbox mimetypes multiprocessing netrc ntpath nturl2path numbers \
    opcode operator optparse os pathlib pdb pickle pickletools pkgutil platform plistlib poplib posixpath \
    pprint pstats pty py_compile pydoc queue quopri random re reprlib rlcompleter runpy secrets selectors \
    shelve shlex shutil signal site smtplib socket socketserver sqlite3 sre_compile sre_constants sre_parse \
    ssl stat statistics string stringprep struct subprocess symtable sysconfig tarfile tempfile textwrap \
    threading timeit tkinter token tokenize tomllib trace traceback tracemalloc tty types typing unittest \
    urllib uuid venv warnings weakref webbrowser wsgiref xml xmlrpc zipapp zipfile zipimport zoneinfo";
/// The first folders of the standard packages.
const GO_STANDARD: &str = "\
    archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar \
    flag fmt go hash html image index internal io iter log maps math mime net os path plugin reflect regexp \
    runtime slices sort strconv strings structs sync syscall testing text time unicode unique vendor weak";
const JVM_STANDARD: &str =
    "java javax jdk sun com.sun kotlin kotlinx scala groovy org.codehaus.groovy clojure";
const DOTNET_STANDARD: &str = "System Microsoft Internal Interop FSharp";
const SWIFT_STANDARD: &str = "Swift Foundation Dispatch SwiftUI Combine";
const CPP_STANDARD: &str = "std __gnu_cxx __cxxabiv1 __gnu_pbds __pstl hashbrown";
const RUST_STANDARD: &str = "core alloc";

/// Servers, frameworks, and what most programs import.
const PYTHON_PACKAGES: &str = "\
    aiohttp anyio asgiref asyncpg attr babel boto3 botocore bottle bs4 celery certifi cffi \
    charset_normalizer click cryptography dateutil django falcon fastapi flask gevent google graphql \
    greenlet grpc gunicorn h11 httpcore httpx idna IPython itsdangerous jinja2 jsonschema kombu lxml \
    markdown markupsafe marshmallow matplotlib networkx numpy openpyxl packaging pandas peewee PIL pip \
    pkg_resources pluggy polars psycopg psycopg2 pyarrow pydantic pygments pymongo pymysql pyparsing pytest \
    pytz redis requests rest_framework rich sanic scipy sentry_sdk setuptools six sklearn sqlalchemy \
    sqlparse starlette sympy tensorflow torch tornado tqdm transformers trio twisted typer typing_extensions \
    urllib3 uvicorn uvloop waitress werkzeug yaml";
/// Frameworks and their usual parts.
const PHP_NAMESPACES: &str = "\
    Aws Cake Carbon CodeIgniter DI Doctrine Dotenv Faker FastRoute GuzzleHttp Illuminate Laminas Laravel \
    League Monolog Nette Nyholm PhpParser PHPUnit Psr Ramsey React Slim Smarty Symfony Twig yii Zend";
/// Servers, frameworks, drivers and test runners.
const JVM_PACKAGES: &str = "\
    akka ch.qos com.fasterxml com.google com.mysql com.zaxxer io.grpc io.javalin io.ktor io.micrometer \
    io.micronaut io.netty io.quarkus io.reactivex io.undertow io.vertx jakarta junit net.bytebuddy okhttp3 \
    okio one.profiler org.apache org.eclipse org.glassfish org.gradle org.h2 org.hibernate org.jboss \
    org.junit org.openjdk org.postgresql org.scalatest org.slf4j org.springframework org.sqlite reactor";
/// Hosts and accounts that publish only libraries.
const GO_MODULES: &str = "\
    go.opentelemetry.io go.uber.org go.yaml.in golang.org google.golang.org gopkg.in gorm.io github.com/aws \
    github.com/gin-gonic github.com/go-chi github.com/go-sql-driver github.com/gofiber github.com/golang \
    github.com/google github.com/gorilla github.com/jackc github.com/klauspost github.com/labstack \
    github.com/lib github.com/mattn github.com/redis github.com/sirupsen github.com/spf13 github.com/valyala";
/// Libraries of C++ and Rust that are compiled into the program.
const NATIVE_NAMESPACES: &str = "\
    absl asio benchmark boost Catch Eigen fmt folly google grpc nlohmann rapidjson spdlog tbb testing v8 \
    actix_web axum criterion crossbeam_deque futures_util hyper mio rayon rayon_core regex regex_automata \
    serde serde_core serde_json tokio tower";
/// Installed packages of other languages that run a program without being it.
const RUNNERS: &str = "bundler express fastify koa pm2 puma rack railties sinatra stackprof ts-node tsx";

/// The kernel's entries, and the C library's functions that never call the program back.
const SEALED_FUNCTIONS: &str = "\
    do_page_fault do_syscall_64 page_fault ret_from_fork ret_from_fork_asm system_call system_call_fastpath \
    tracesys apic_timer_interrupt accept accept4 aligned_alloc atof atoi bcmp brk calloc cfree clock_gettime \
    clock_nanosleep close connect cos epoll_pwait epoll_wait exp fclose fflush fgets fopen fprintf fputs \
    fread free fsync fwrite getline gettimeofday ioctl kevent log madvise malloc malloc_consolidate memchr \
    memcmp memcpy memmove memset mmap mprotect munmap nanosleep open open64 poll posix_memalign pow pread64 \
    printf puts pwrite64 rand random read realloc recv recvfrom recvmsg select sem_wait send sendmsg sendto \
    sin sleep snprintf sprintf sqrt sscanf strcat strchr strcmp strcpy strdup strlen strncmp strncpy strstr \
    strtod strtol syscall sysmalloc unlink_chunk usleep vfprintf vsnprintf write writev";
const SEALED_STARTS: [&str; 9] = [
    "entry_SYSCALL",
    "asm_exc_",
    "asm_sysvec_",
    "asm_common_",
    "el0t_64_",
    "el1h_64_",
    "_int_",
    "operator new",
    "operator delete",
];
/// These do call the program back.
const CALLING_FUNCTIONS: &str =
    "_start start start_thread clone clone3 thread_start qsort qsort_r msort_with_tmp bsearch exit";
/// The prefixes of libraries that have no namespaces.
const C_PREFIXES: [&str; 14] = [
    "_dl_",
    "pthread_",
    "sqlite3",
    "uv_",
    "ZSTD_",
    "LZ4_",
    "SSL_",
    "EVP_",
    "mi_",
    "je_",
    "tcache_",
    "Builtins_",
    "twig_",
    "ComposerAutoloaderInit",
];

/// Whether a package comes with its language.
pub(super) fn is_standard(language: Language, package: &str) -> bool {
    static PYTHON: LazyLock<HashSet<&str>> = LazyLock::new(|| PYTHON_STANDARD.split(' ').collect());
    static GO: LazyLock<HashSet<&str>> = LazyLock::new(|| GO_STANDARD.split(' ').collect());
    match language {
        // Programs do not start their packages' names with an underscore.
        Language::Python => PYTHON.contains(package) || (package.starts_with('_') && package != "__main__"),
        Language::Go => package.split('/').next().is_some_and(|folder| GO.contains(folder)),
        Language::Jvm => lists(JVM_STANDARD, package),
        Language::DotNet => lists(DOTNET_STANDARD, package),
        Language::Swift => lists(SWIFT_STANDARD, package),
        Language::Native => lists(CPP_STANDARD, package),
        Language::Rust => lists(RUST_STANDARD, package) || lists(CPP_STANDARD, package),
        Language::Php => package == "php",
        _ => false,
    }
}

pub(super) fn is_well_known(language: Language, package: &str) -> bool {
    let names = match language {
        Language::Python => PYTHON_PACKAGES,
        Language::Php => PHP_NAMESPACES,
        Language::Jvm => JVM_PACKAGES,
        Language::Go => GO_MODULES,
        Language::Native | Language::Rust => NATIVE_NAMESPACES,
        _ => RUNNERS,
    };
    lists(names, package)
}

/// What is known of a name with no package, by its first part.
pub(super) fn c_function(word: &str, is_class: bool) -> Clue {
    static SEALED: LazyLock<HashSet<&str>> = LazyLock::new(|| SEALED_FUNCTIONS.split(' ').collect());
    static CALLING: LazyLock<HashSet<&str>> = LazyLock::new(|| CALLING_FUNCTIONS.split(' ').collect());
    // The C standard reserves these for its own library.
    let is_reserved = matches!(word.as_bytes(), [b'_', b'_' | b'A'..=b'Z', ..]) && !word.ends_with("__");
    let starts = |starts: &[&str]| starts.iter().any(|start| word.starts_with(start));
    match is_class {
        false if SEALED.contains(word) || starts(&SEALED_STARTS) => Clue::Sealed,
        false if is_reserved || CALLING.contains(word) => Clue::Library,
        _ if starts(&C_PREFIXES) => Clue::Library,
        _ => Clue::Bare,
    }
}

/// Whether `names` has `package`, or a package that holds it.
fn lists(names: &str, package: &str) -> bool {
    let holds = |name: &str| {
        package.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '/']))
    };
    names.split(' ').any(holds)
}
