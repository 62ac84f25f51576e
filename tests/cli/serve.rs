//! `calldot serve`, as far as it shows without a browser. `tests/browser` has the rest.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::support::{Scratch, calldot, data, items, refuse};

const JOBS: &str = "cases/xhprof-shared-callee.json";

/// A running server, which is stopped afterwards.
struct Server {
    process: Child,
    address: String,
    /// With a slash on each side.
    token: String,
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl Server {
    fn start(args: &[&str]) -> Self {
        Self::start_in(Path::new("."), args, "")
    }

    fn start_in(folder: &Path, args: &[&str], input: &str) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_calldot"));
        command.current_dir(folder).arg("serve").args(args);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let mut url = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        let rest = url.trim_end().strip_prefix("http://").expect("a URL");
        let (address, token) = rest.split_at(rest.find('/').unwrap());
        Self { process, address: address.into(), token: token.into() }
    }

    fn connect(&self, text: &str) -> TcpStream {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(text.as_bytes()).unwrap();
        stream
    }

    /// The status and the body.
    fn send(&self, method: &str, path: &str, host: &str) -> (u16, Vec<u8>) {
        let mut response = Vec::new();
        let request = format!("{method} {path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n");
        self.connect(&request).read_to_end(&mut response).unwrap();
        let body = response.windows(4).position(|bytes| bytes == b"\r\n\r\n").unwrap() + 4;
        (str::from_utf8(&response[9..12]).unwrap().parse().unwrap(), response.split_off(body))
    }

    fn get(&self, path: &str) -> (u16, Vec<u8>) {
        self.send("GET", &format!("{}{path}", self.token), &self.address)
    }

    #[track_caller]
    fn text(&self, path: &str, status: u16) -> String {
        let (actual, body) = self.get(path);
        let body = String::from_utf8_lossy(&body).into_owned();
        assert_eq!(actual, status, "{path}: {body}");
        body
    }

    #[track_caller]
    fn json(&self, path: &str) -> Value {
        serde_json::from_str(&self.text(path, 200)).unwrap()
    }

    #[track_caller]
    fn assert_same(&self, path: &str, args: &[&str]) {
        let expected = calldot(args).output().unwrap();
        assert!(expected.status.success(), "{args:?}");
        let (status, body) = self.get(path);
        let [served, printed] = [&body, &expected.stdout].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(
            status == 200 && body == expected.stdout,
            "{path} of {args:?}:\n{served:.2000}\n{printed:.2000}"
        );
    }
}

/// The function whose name is `name`, as the page knows it.
fn id_of(server: &Server, name: &str) -> Value {
    items(&server.json("page/tables")["functions"]).iter().find(|row| row[1] == name).unwrap()[0].clone()
}

#[test]
fn every_file_has_the_bytes_of_its_command() {
    let profile = data(JOBS);
    let server = Server::start(&[&profile]);
    for (path, command) in [
        ("graph.dot", "graph @"),
        (
            "graph.svg?focus=run_job&depth=1&full-names",
            "graph @ --focus run_job --depth 1 --full-names -T svg",
        ),
        (
            "graph.json?hide=run_job&hide=crunch&percent-limit=5",
            "graph @ --hide run_job --hide crunch --threshold 5 -T json",
        ),
        ("graph.png?scale=0.5&no-critical-path=false", "graph @ --scale 0.5 -T png"),
        ("graph.html?root=heavy_task", "graph @ --root heavy_task -T html"),
        ("flame.svg?reverse=1&title=-a+b", "flame @ --reverse --title=-a\u{a0}b"),
        ("top.csv?rows=2&sort=total&metric=calls", "top @ -n 2 --sort total --metric calls -T csv"),
        ("path.txt?ignore=crunch", "path @ --ignore crunch"),
        ("peek.json?function=run_job", "peek run_job @ -T json"),
        ("tree.txt?callers", "tree @ --callers"),
        ("find.txt?text=task", "find task @"),
        ("info.json", "info @ -T json"),
    ] {
        let words: Vec<_> =
            command.split(' ').map(|word| word.replace('@', &profile).replace('\u{a0}', " ")).collect();
        server.assert_same(path, &words.iter().map(String::as_str).collect::<Vec<_>>());
    }
}

/// The server reads every dimension and reuses its last study, and the command line does neither.
#[test]
fn a_series_of_questions_gets_the_answers_of_each_alone() {
    for profile in ["perf/go-fmt.perf.txt.gz", "cases/folded-recursion.folded", JOBS].map(data) {
        let server = Server::start(&[&profile]);
        let top = server.json("top.json?sort=total&rows=0");
        let name =
            |index: usize| items(&top["functions"])[index]["name"].as_str().unwrap().replace('(', "%28");
        let (focus, other) = (name(1), name(2));
        for query in [
            format!("focus={focus}"),
            format!("focus={other}"),
            format!("focus={focus}&hide={other}"),
            format!("focus={focus}&hide={focus}"),
            format!("focus={focus}&root={focus}"),
            format!("library={other}&threshold=2"),
            format!("focus={focus}&own-code&no-inline"),
            "threshold=2".into(),
        ] {
            let options = query.split('&').map(|option| format!("--{}", option.replace("%28", "(")));
            let options: Vec<String> = options.collect();
            let args = [vec!["graph", &profile, "-T", "json"], options.iter().map(String::as_str).collect()];
            server.assert_same(&format!("graph.json?{query}"), &args.concat());
        }
    }
}

#[test]
fn the_options_it_started_with_hold_until_a_request_replaces_them() {
    let profile = data(JOBS);
    let server = Server::start(&[&profile, "--focus", "crunch", "--mean"]);
    server.assert_same("top.txt", &["top", &profile, "--focus", "crunch"]);
    server.assert_same("top.txt?focus=read_disk", &["top", &profile, "--focus", "read_disk"]);
    server.assert_same("top.txt?unset=focus", &["top", &profile]);
    assert!(refuse(&["serve", &profile, "--focus", "absent"], "").contains("no function matches `absent`"));
}

#[test]
fn any_runs_of_a_folder_can_be_compared() {
    let scratch = Scratch::new();
    let [a, b, c] = [("a", 10), ("b", 12), ("c", 40)]
        .map(|(name, cost)| scratch.write(name, format!("m;f {cost}\nm 5\n")));
    let server = Server::start(&[scratch.folder().to_str().unwrap()]);
    server.assert_same(
        "graph.json?before=1,2&after=3",
        &["graph", &c, "--base", &a, "--base", &b, "-T", "json"],
    );
    server.assert_same("top.txt?before=3", &["top", &a, &b, "--base", &c]);
    server.assert_same("top.txt?after=2", &["top", &b]);
    assert_eq!(server.text("top.txt?after=4", 400), "there is no run 4; the last is 3\n");
    let files = server.json("page/samples?after=2")["files"].clone();
    let costs: Vec<_> = items(&files).iter().map(|file| [&file[0], &file[1][0]]).collect();
    assert_eq!(json!(costs), json!([[a, "15"], [b, "17"], [c, "45"]]));
}

#[test]
fn it_answers_only_at_its_own_url() {
    let (server, other) = (Server::start(&[&data(JOBS)]), Server::start(&[&data(JOBS)]));
    assert!(server.address.starts_with("127.0.0.1:") && server.token.ends_with('/'));
    let own = format!("{}top.txt", server.token);
    for path in
        ["/", "/top.txt", "//top.txt", &format!("{}top.txt", other.token), &own.replacen('/', "/0", 1)]
    {
        assert_eq!(server.send("GET", path, &server.address).0, 403, "{path}");
    }
    for (host, status) in
        [("localhost:9", 200), ("site.example", 403), ("localhost.example:80", 403), ("", 403)]
    {
        assert_eq!(server.send("GET", &own, host).0, status, "{host}");
    }
    assert_eq!(server.send("POST", &own, &server.address).0, 405);
    for path in ["convert.folded", "serve.txt", "../top.txt", "graph", "page/other"] {
        server.text(path, 404);
    }
    let port = server.address.rsplit(':').next().unwrap();
    assert!(refuse(&["serve", &data(JOBS), "--port", port], "").contains("cannot listen on port"));
}

#[test]
fn a_request_names_no_file_program_or_output() {
    let scratch = Scratch::new();
    scratch.write("other", "secret 1\n");
    let server = Server::start_in(scratch.folder(), &[&data(JOBS)], "");
    for query in
        ["base=other", "paths=other", "output=made.svg", "open", "format=png", "engine=dot", "from=folded"]
    {
        assert!(
            server.text(&format!("graph.svg?{query}"), 400).contains("is not taken from a request"),
            "{query}"
        );
    }
    for query in ["binary=other", "source-dir=."] {
        assert!(server.text(&format!("annotate.txt?function=crunch&{query}"), 400).contains("is not taken"));
    }
    for path in [
        "top.txt?base%3Dother",
        "top.txt?help",
        "top.txt?o=made",
        "top.txt?before=other",
        "peek.txt?function=a&function=other",
    ] {
        server.text(path, 400);
    }
    assert!(server.text("find.txt?text=--base=other", 400).starts_with("no function matches `--base=other`"));
    assert_eq!(std::fs::read_dir(scratch.folder()).unwrap().count(), 1);
}

#[test]
fn a_bad_parameter_gets_the_command_line_s_message() {
    let profile = data(JOBS);
    let server = Server::start(&[&profile]);
    for option in ["threshold=lots", "focus=task", "focus=crunsh", "metric=joules", "time=1s..", "colour=red"]
    {
        let message = server.text(&format!("graph.svg?{option}"), 400);
        assert!(refuse(&["graph", &profile, &format!("--{option}")], "").contains(&message), "{message}");
    }
    assert_eq!(server.text("peek.txt", 400), "peek.txt needs the parameter `function`, once\n");
}

#[test]
fn a_graph_over_the_limit_is_refused() {
    let stacks: String = (0..21_000).map(|index| format!("main;f{index} 1\n")).collect();
    let server = Server::start_in(Path::new("."), &[], &stacks);
    assert!(server.text("graph.svg?threshold=0", 400).contains("raise --threshold"));
    server.text("graph.svg", 200);
}

#[test]
fn slow_dropped_and_simultaneous_requests_hold_up_no_other() {
    let server = Server::start(&[&data(JOBS)]);
    let expected = server.text("graph.svg", 200);
    let request = format!("GET {} HTTP/1.1\r\nHost: localhost\r\n", server.token);
    let _unfinished: Vec<_> = (0..20).map(|_| server.connect(&request)).collect();
    let _unread: Vec<_> = (0..4).map(|_| server.connect(&format!("{request}\r\n"))).collect();
    for text in [&format!("{request}\r\n"), "nonsense\r\n\r\n"] {
        drop(server.connect(text));
    }
    std::thread::scope(|scope| {
        for _ in 0..20 {
            scope.spawn(|| assert_eq!(server.text("graph.svg", 200), expected));
        }
    });
}

#[test]
fn source_is_quoted_only_from_where_annotate_may() {
    let scratch = Scratch::new();
    let source = scratch.write("src/a.c", "int f() {\n  work(\"<b>\");\n}\n");
    let profile = scratch.write("run/callgrind.out", format!("events: Ir\nfl={source}\nfn=f\n2 70\n"));
    let markup = |args: &[&str]| {
        let server = Server::start_in(&scratch.folder().join("run"), &[&[&*profile], args].concat(), "");
        assert_eq!(server.text("annotate.txt?function=f", 200).contains("work("), !args.is_empty());
        server.json("page/source")["markup"].as_str().unwrap().to_string()
    };
    assert!(!markup(&[]).contains("work("));
    let quoted = markup(&["--source-dir", &scratch.path("src")]);
    assert!(quoted.contains("work(") && !quoted.contains("<b>"));
    let piped = Server::start_in(scratch.folder(), &[], "main;f 1\n");
    assert!(piped.text("annotate.txt?function=f", 400).contains("came from a pipe"));
}

#[test]
fn a_via_expands_to_its_heaviest_route() {
    let server = Server::start_in(Path::new("."), &[], "m;a;b;leaf 4\nm;c;leaf 3\nm;leaf 90\n");
    let ends = format!("{},{}", id_of(&server, "m"), id_of(&server, "leaf"));
    assert_eq!(server.json(&format!("page/between?threshold=10&ends={ends}")), json!(["a", "b"]));
    let graph = server.json("graph.json?threshold=10&show=a&show=b");
    let names: Vec<_> = items(&graph["nodes"]).iter().map(|node| &node["name"]).collect();
    assert_eq!(json!(names), json!(["m", "leaf", "a", "b"]));
}

#[test]
fn the_strip_shows_when_a_function_ran() {
    let sample = |(second, function)| {
        format!("app 1 {second}.000000: 1 cpu-clock:\n\t1 {function} (/app)\n\t2 main (/app)\n\n")
    };
    let samples: String = [(10, "early"), (10, "early"), (15, "late"), (20, "late")].map(sample).concat();
    let server = Server::start_in(Path::new("."), &[], &samples);
    let strip = server.json(&format!("page/time?time=2s..6s&selected={}", id_of(&server, "late")));
    assert_eq!(strip["all"], json!([100, 0, 0, 0, 0, 50, 0, 0, 0, 50]));
    assert_eq!(strip["part"], json!([0, 0, 0, 0, 0, 50, 0, 0, 0, 50]));
    assert_eq!(strip["range"], json!([20.0, 60.0]));
}

#[test]
fn the_command_for_a_view_is_quoted_and_has_only_that_command_s_options() {
    let scratch = Scratch::new();
    scratch.write("my run", "main;$(a) 1\n");
    let server = Server::start_in(scratch.folder(), &["my run", "--port", "0", "--mean"], "");
    let command =
        |view| server.json(&format!("page/command?view={view}&focus=$(a)&show=main"))["command"].clone();
    assert_eq!(
        command("graph"),
        "calldot graph 'my run' --mean --focus '$(a)' --show main --output graph.svg"
    );
    assert_eq!(command("flame"), "calldot flame 'my run' --mean --focus '$(a)' --output flame.svg");
}

#[test]
fn what_the_page_picks_for_a_group_hides_that_group_alone() {
    let server = Server::start_in(Path::new("."), &[], "App::main;Cart::add 4\nApp::main;CartItem::new 3\n");
    let names = |query| {
        let tables = server.json(&format!("page/tables?group-by=class&{query}"));
        json!(items(&tables["functions"]).iter().map(|row| &row[1]).collect::<Vec<_>>())
    };
    assert_eq!(names(""), json!(["App", "Cart", "CartItem"]));
    assert_eq!(names("hide=Cart"), json!(["App", "CartItem"]));
    assert_eq!(names("ignore=Cart"), json!(["App", "CartItem"]));
}

#[test]
fn keeping_inlined_frames_apart_changes_no_count() {
    let profile = data("perf/python-dwarf.perf.txt.gz");
    Server::start(&[&profile]).assert_same("info.txt", &["info", &profile]);
}
