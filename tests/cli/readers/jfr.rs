//! Flight recordings. The figures of real ones come from the JDK's own parser.

use super::{metrics, node, total};
use crate::answers::check_folder;
use crate::support::{content, expected, figures, json, refuse, run, stderr, succeed};

#[test]
fn answers() {
    check_folder("jfr");
}

#[test]
fn each_kind_of_event_is_a_metric() {
    let jdk = content("jfr/shop-jdk.jfr.gz");
    assert_eq!(
        metrics(&jdk),
        ["samples", "alloc", "alloc-samples", "lock", "lock-samples", "park", "park-samples"]
    );
    assert_eq!(
        ["alloc", "lock", "park"].map(|name| total(&["--metric", name], &jdk)),
        [1036844136.0, 1360823843.0, 4533822843.0]
    );

    // 369 samples at 10 ms. Its parks are all on locks.
    let profiler = content("jfr/shop-async.jfr.gz");
    assert_eq!(metrics(&profiler), ["cpu", "samples", "alloc", "alloc-samples", "lock", "lock-samples"]);
    assert_eq!(total(&[], &profiler), 369.0 * 10e6);
    assert_eq!(total(&["--metric", "lock"], &profiler), 1119635984.0 + 1187011505.0);
    assert_eq!(total(&["--metric", "wall"], &content("jfr/shop-async-wall.jfr.gz")), 4842.0 * 20e6);
}

#[test]
fn no_name_holds_an_address() {
    for file in ["jfr/shop-jdk.jfr.gz", "jfr/shop-async.jfr.gz"] {
        let stacks = succeed(&["convert", "--metric", "alloc"], content(file));
        assert!(stacks.contains("Shop.lambda$") && !stacks.contains("0x") && !stacks.contains("$$Lambda$"));
    }
}

fn number(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

fn numbers(values: &[u64]) -> Vec<u8> {
    values.iter().copied().flat_map(number).collect()
}

fn string(text: &str) -> Vec<u8> {
    [&[3][..], &number(text.len() as u64), text.as_bytes()].concat()
}

/// The size is padded to four bytes, as writers do.
fn record(fields: &[u8]) -> Vec<u8> {
    let size = fields.len() + 4;
    [&[size as u8 | 0x80, (size >> 7) as u8 | 0x80, (size >> 14) as u8 | 0x80, 0], fields].concat()
}

/// A class has the id 10 more than its index. `*` marks a constant, and `[]` an array.
const CLASSES: [&str; 12] = [
    "long",
    "java.lang.String",
    "java.lang.Class name:java.lang.String",
    "jdk.types.Method descriptor:java.lang.String type:*java.lang.Class name:java.lang.String",
    "jdk.types.StackFrame lineNumber:long method:*jdk.types.Method",
    "jdk.types.StackTrace truncated:long frames:[]jdk.types.StackFrame",
    "jdk.types.ThreadState name:java.lang.String",
    "jdk.ExecutionSample contextId:long stackTrace:*jdk.types.StackTrace state:*jdk.types.ThreadState",
    "jdk.CPUTimeSample stackTrace:*jdk.types.StackTrace samplingPeriod:long",
    "jdk.ActiveSetting name:java.lang.String value:java.lang.String",
    "jdk.InitialEnvironmentVariable key:java.lang.String value:java.lang.String",
    "jdk.NativeMethodSample stackTrace:*jdk.types.StackTrace",
];

fn id(class: &str) -> u64 {
    10 + CLASSES.iter().position(|known| known.split(' ').next() == Some(class)).unwrap() as u64
}

fn metadata() -> Vec<u8> {
    let mut strings: Vec<String> = Vec::new();
    let mut element = |name: &str, attributes: &[&str], children: usize| {
        let mut index = |text: &str| {
            strings.push(text.into());
            strings.len() as u64 - 1
        };
        let mut values = vec![index(name), attributes.len() as u64 / 2];
        values.extend(attributes.iter().map(|text| index(text)));
        values.push(children as u64);
        numbers(&values)
    };
    let mut tree = [element("root", &[], 1), element("metadata", &[], CLASSES.len())].concat();
    for class in CLASSES {
        let words: Vec<&str> = class.split(' ').collect();
        tree.extend(element("class", &["name", words[0], "id", &id(words[0]).to_string()], words.len() - 1));
        for (name, class) in words[1..].iter().map(|field| field.split_once(':').unwrap()) {
            let (pooled, dimension) =
                (class.starts_with('*').to_string(), if class.starts_with('[') { "1" } else { "0" });
            let class = id(class.trim_start_matches(['*', '[', ']'])).to_string();
            tree.extend(element(
                "field",
                &["name", name, "class", &class, "constantPool", &pooled, "dimension", dimension],
                0,
            ));
        }
    }
    let table: Vec<u8> = strings.iter().flat_map(|text| string(text)).collect();
    record(&[numbers(&[0, 0, 0, 0, strings.len() as u64]), table, tree].concat())
}

/// A chunk whose clock ticks every 2 ns. Stack `n` is `stacks[n - 1]`: methods as `class name descriptor`, outermost
/// first, after `...` if it is truncated. State 1 is async-profiler's default, and 2 is asleep.
fn chunk(stacks: &[&[&str]], events: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let (mut classes, mut methods, mut traces, mut count) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for (index, stack) in stacks.iter().enumerate() {
        let is_truncated = stack[0] == "...";
        let frames = &stack[usize::from(is_truncated)..];
        traces.extend(numbers(&[index as u64 + 1, is_truncated.into(), frames.len() as u64]));
        for frame in frames.iter().rev() {
            let [class, name, descriptor] = frame.split(' ').collect::<Vec<_>>()[..] else {
                panic!("{frame}")
            };
            count += 1;
            classes.extend([number(count), string(class)].concat());
            methods.extend([number(count), string(descriptor), number(count), string(name)].concat());
            traces.extend(numbers(&[7, count]));
        }
    }
    let states = [number(1), string("STATE_DEFAULT"), number(2), string("STATE_SLEEPING")].concat();
    let pool = |class, count, values| [numbers(&[id(class), count]), values].concat();
    let constants = [
        numbers(&[1, 0, 0, 0, 0, 4]),
        pool("jdk.types.StackTrace", stacks.len() as u64, traces),
        pool("jdk.types.Method", count, methods),
        pool("java.lang.Class", count, classes),
        pool("jdk.types.ThreadState", 2, states),
    ];
    let events = events.iter().flat_map(|(class, fields)| record(&[&number(id(class))[..], fields].concat()));
    let before_constants: Vec<u8> = metadata().into_iter().chain(events).collect();
    let constants = record(&constants.concat());
    let at = 68 + before_constants.len() as u64;
    let header = [at + constants.len() as u64, at, 68, 0, 0, 0, 500_000_000].map(u64::to_be_bytes);
    [b"FLR\0\0\x02\0\x01", header.as_flattened(), &[0, 0, 0, 1], &before_constants, &constants].concat()
}

fn sample(stack: u64) -> (&'static str, Vec<u8>) {
    ("jdk.ExecutionSample", numbers(&[99, stack, 1]))
}

fn pair(class: &'static str, key: &str, value: &str) -> (&'static str, Vec<u8>) {
    (class, [string(key), string(value)].concat())
}

const MAIN: &str = "shop/App main ([Ljava/lang/String;)V";

#[test]
fn overloads_stay_apart_even_in_different_chunks() {
    let first =
        chunk(&[&["A f (I)V"], &["A f (Ljava/util/Date;)V"]], &[sample(1), sample(2), sample(2), sample(0)]);
    let second = chunk(&[&["A f (Ljava/sql/Date;)V"], &["A f (I)V"]], &[sample(1), sample(2)]);
    assert_eq!(
        figures("self", &[], [first, second].concat()),
        expected([("A.f(int)", 2), ("A.f(Date)", 2), ("A.f(java.sql.Date)", 1), ("(no stack)", 1)])
    );
}

#[test]
fn a_lambda_is_called_by_whoever_called_its_class() {
    let run = |class: &str| {
        let forwarder = format!("{class} run ()V");
        chunk(
            &[&[MAIN, &forwarder, "shop/App lambda$main$0 ()V"], &[MAIN, &forwarder]],
            &[sample(1), sample(1), sample(2)],
        )
    };
    let stacks = succeed(&["convert"], run("shop/App$$Lambda$41.0x00007f86dc001000"));
    assert_eq!(stacks, succeed(&["convert"], run("shop.App$$Lambda$7+0x00007f297800b000/1468625353")));
    let mut lines: Vec<&str> = stacks.lines().collect();
    lines.sort_unstable();
    assert_eq!(
        lines,
        [
            "shop.App.main(String[]);shop.App$$Lambda.run() 1",
            "shop.App.main(String[]);shop.App.lambda$main$0() 2"
        ]
    );
}

#[test]
fn samples_of_different_kinds_are_not_added() {
    let events = [
        sample(1),
        ("jdk.CPUTimeSample", numbers(&[1, 500])),
        ("jdk.NativeMethodSample", numbers(&[1])),
        sample(1),
    ];
    let jdk = chunk(&[&[MAIN]], &events);
    let totals =
        ["cpu", "samples", "java-samples", "native-samples"].map(|name| total(&["--metric", name], &jdk));
    assert_eq!(totals, [1000.0, 1.0, 2.0, 1.0]);
    assert_eq!(total(&[], &jdk), 1000.0);

    let setting = |name, value| pair("jdk.ActiveSetting", name, value);
    let asleep = ("jdk.ExecutionSample", numbers(&[0, 1, 2]));
    let events = [
        sample(1),
        sample(1),
        asleep,
        setting("event", "cpu"),
        setting("interval", "3000"),
        setting("wall", "0"),
    ];
    let both = chunk(&[&[MAIN]], &events);
    assert_eq!(["cpu", "wall"].map(|name| total(&["--metric", name], &both)), [6000.0, 50e6]);
}

#[test]
fn truncated_stacks_have_a_root_that_says_so() {
    let recording = chunk(&[&["...", "A deep ()V"], &[MAIN]], &[sample(1), sample(2)]);
    assert_eq!(node("(truncated)", &[], &recording)["inclusive"], 1);
    assert!(stderr(&run(&[], recording)).contains("1 of 2 stacks lost their outermost callers"));
}

#[test]
fn the_environment_reaches_no_output() {
    let secrets = [
        pair("jdk.InitialEnvironmentVariable", "TOKEN", "opensesame"),
        pair("jdk.ActiveSetting", "file", "opensesame"),
    ];
    let recording = chunk(&[&[MAIN]], &[&secrets[..], &[sample(1)]].concat());
    for args in [&["info"][..], &["-T", "html"], &["-T", "json"], &["convert", "-T", "callgrind"]] {
        let output = run(args, &*recording);
        assert!(output.status.success());
        assert!(!String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).contains("opensesame"));
    }
}

#[test]
fn a_lost_chunk_is_named_by_its_place() {
    let whole = chunk(&[&[MAIN]], &[sample(1)]);
    let cut = &whole[..whole.len() - 1];
    assert!(refuse(&[], cut).contains(&format!("cut short at byte {}", cut.len())));

    let mut unfinished = whole.clone();
    unfinished[16..24].fill(0);
    for rest in [cut, &unfinished] {
        let recording = [&whole, rest].concat();
        assert_eq!(json(&[], &*recording)["total"], 1);
        assert!(stderr(&run(&[], recording)).contains(&format!("chunk from byte {} on", whole.len())));
    }

    let mut huge = whole.clone();
    huge[8] = 0x7f;
    assert!(refuse(&[], huge).contains("larger than the limit"));
    let mut broken = chunk(&[&[MAIN]], &[sample(1)]);
    let event = 68 + metadata().len();
    broken[event..event + 4].fill(0);
    assert!(refuse(&[], broken).contains(&format!("impossible size at byte {event}")));
}
