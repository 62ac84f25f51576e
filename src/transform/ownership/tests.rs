use crate::profile::{Function, FunctionId, Profile};
use crate::{Query, ReadOptions, Study};

/// Folded stacks, in which each frame may have a place as in `run [at app/job.py in job.so]`.
fn profile(stacks: &[&str]) -> Profile {
    ReadOptions::default().read("stacks.folded", (stacks.join("\n") + "\n").as_bytes()).unwrap()
}

/// The sorted names of the functions that pass `test`.
fn names(profile: &Profile, test: impl Fn(&Study, FunctionId) -> bool) -> Vec<String> {
    let study = profile.query(&Query::default()).unwrap();
    let passing = study.present().into_iter().filter(|&(id, _)| test(&study, id));
    let mut names: Vec<String> = passing.map(|(_, function): (_, &Function)| function.name.clone()).collect();
    names.sort();
    names
}

#[track_caller]
fn assert_own(stacks: &[&str], expected: &[&str]) {
    assert_eq!(names(&profile(stacks), |study, id| !study.is_library(id)), expected);
}

#[track_caller]
fn assert_idle(stacks: &[&str], expected: &[&str]) {
    assert_eq!(names(&profile(stacks), Study::is_idle), expected);
}

#[test]
fn whole_paths_say_what_is_installed() {
    assert_own(
        &[
            "<module> (/v/bin/gunicorn:8);run (/v/lib/python3.12/site-packages/odd/app.py:1);view (/srv/django/views.py:2);\
           put (queue.py:3);dumps (/usr/lib/python3.12/json/__init__.py:4);__init__ (<string>:2) 1",
        ],
        &["put", "view"],
    );
}

#[test]
fn python_packages_with_no_paths_are_judged_by_where_they_stand() {
    let server =
        "<module> (uvicorn:8);run (uvicorn/main.py:1);handle (starlette/routing.py:2);index (api/main.py:3)";
    assert_own(
        &[
            &format!("{server};tax (billing/tax.py:4);deepcopy (copy.py:5) 5"),
            // Only a library that the program calls uses this one.
            &format!("{server};get (requests/api.py:6);detect (oddchardet/api.py:7) 2"),
            // The framework calls this one, as it calls the program.
            "<module> (uvicorn:8);run (uvicorn/main.py:1);audit (hooks/log.py:8) 1",
        ],
        &["audit", "index", "tax"],
    );
    assert_own(&["main (bench.py:1);get (flask/testing.py:2);view (store/views.py:3) 1"], &["main", "view"]);
}

#[test]
fn a_program_that_is_installed_is_still_own_code() {
    let (node, modules) = ("load [at node:internal/main]", "/usr/lib/node_modules/lint");
    assert_own(
        &[
            &format!("{node};cli [at {modules}/cli.js];parse [at {modules}/node_modules/acorn/index.js] 100"),
            &format!("{node};resume [at {modules}/node_modules/glob/index.js] 300"),
            &format!("{node};cli [at {modules}/cli.js];(anonymous) [at /srv/lint.config.js] 1"),
        ],
        &["(anonymous)", "cli"],
    );
    let site = "/v/lib/python3.12/site-packages";
    assert_own(
        &[&format!(
            "serve ({site}/gunicorn/app.py:1);view ({site}/shop/views.py:2);load ({site}/odd/db.py:3) 1"
        )],
        &["view"],
    );
}

#[test]
fn the_entry_point_names_the_program() {
    assert_own(
        &[
            "com/acme/shop/Main.main;com/acme/shop/Main$$Lambda$1.0x1.run;com/acme/tax/Vat.add;org/odd/Math.mul 5",
            "java/lang/Thread.run;org/odd/Pool.work;com/acme/shop/Job.run;JVM_Yield 5",
            "start_thread;Parse::Block::next 1",
        ],
        &["com/acme/shop/Job.run", "com/acme/shop/Main.main", "com/acme/tax/Vat.add"],
    );
    assert_own(
        &[
            "main;std::rt::lang_start::{{closure}};tally_cli::main;tally::load;oddjson::parse;ZSTD_step;inflate 1",
        ],
        &["tally::load", "tally_cli::main"],
    );
    assert_own(
        &[
            "runtime.main [at  in /srv/shop];main.main [at  in /srv/shop];github.com/acme/shop/cart.Load [at  in /srv/shop];\
           github.com/odd/yaml.Parse [at  in /srv/shop];aeshashbody [at  in /srv/shop] 1",
        ],
        &["github.com/acme/shop/cart.Load", "main.main"],
    );
}

#[test]
fn a_thin_main_hands_over_to_the_real_program() {
    assert_own(
        &["std::rt::lang_start::{{closure}};cli::main;engine::run;oddjson::parse 1"],
        &["cli::main", "engine::run"],
    );
}

#[test]
fn with_no_entry_point_what_a_framework_calls_is_the_program() {
    assert_own(
        &["java/lang/Thread.run;org/apache/catalina/Valve.invoke;org/springframework/web/Servlet.service;\
           shop/Orders.list;org/hibernate/Query.list;org/oddantlr/Lexer.next 1"],
        &["shop/Orders.list"],
    );
}

#[test]
fn compiled_code_goes_by_its_module_and_namespace() {
    assert_own(
        &[
            "_start [at  in /usr/bin/game];main [at  in /usr/bin/game];core::Engine::run [at  in /usr/bin/game];\
           std::sort<int> [at  in /usr/bin/game];draw [at  in /srv/build/libui.so];deflate [at  in /usr/lib/libz.so.1] 1",
        ],
        &["core::Engine::run", "draw", "main"],
    );
    assert_own(
        &["main;load;read;entry_SYSCALL_64;vfs_read 1", "main;qsort;compare 1", "main;malloc;grow_heap 1"],
        &["compare", "load", "main"],
    );
}

#[test]
fn an_interpreter_is_the_program_only_if_no_script_shows() {
    let node = "main [at  in /opt/node/bin/node]";
    assert_own(&[&format!("{node};JS:*index /srv/app.js:2:7 1")], &["index"]);
    assert_own(&[&format!("{node};malloc [at  in /lib/libc.so.6] 1")], &["main"]);
}

#[test]
fn letter_case_says_nothing_in_php() {
    let json = br#"{"main()": {"ct": 1, "wt": 9}, "main()==>render_row": {"ct": 1, "wt": 8},
        "render_row==>str_repeat": {"ct": 1, "wt": 1}, "render_row==>PDO::query": {"ct": 1, "wt": 1},
        "render_row==>Twig\\Template::render": {"ct": 1, "wt": 1}, "render_row==>usleep": {"ct": 1, "wt": 1}}"#;
    let profile = ReadOptions::default().read("run.json", &json[..]).unwrap();
    assert_eq!(names(&profile, |study, id| !study.is_library(id)), ["main()", "render_row"]);
    // The request had to wait for that sleep.
    assert!(names(&profile, Study::is_idle).is_empty());
}

#[test]
fn waiting_for_work_is_idle_and_waiting_for_data_is_not() {
    assert_idle(
        &[
            "java/lang/Thread.run;jdk/internal/misc/Unsafe.park;Unsafe_Park;futex_wait 50",
            "java/lang/Thread.run;shop/Db.load;sun/nio/ch/NioSocketImpl.implRead;sun/nio/ch/Net.poll;poll 30",
            "java/lang/Thread.run;shop/Db.sleep 20",
        ],
        &["futex_wait", "jdk/internal/misc/Unsafe.park"],
    );
    assert_idle(
        &[
            "run (asyncio/runners.py:1);_run_once (asyncio/base_events.py:2);select (selectors.py:3) 50",
            "_worker (concurrent/futures/thread.py:4) 40",
            "_worker (concurrent/futures/thread.py:4);job (app.py:5);readinto (socket.py:6) 10",
        ],
        &["_worker", "select"],
    );
    // Go parks a goroutine in one place, whatever it waits for.
    let reading = "main.load;net.(*conn).Read;runtime.gopark";
    assert_idle(&[&format!("{reading} 9"), "main.work;runtime.chanrecv;runtime.gopark 1"], &[]);
    assert_idle(
        &[&format!("{reading} 1"), "main.work;runtime.chanrecv;runtime.gopark 9"],
        &["runtime.gopark"],
    );
}

#[test]
fn nothing_is_idle_in_a_cpu_profile() {
    // Folded stacks do not say, but in wall time a server's threads would wait for far longer.
    assert_idle(&["main;epoll_wait 1", "main;serve 99"], &[]);
    assert_idle(&["main;epoll_wait 60", "main;serve 40"], &["epoll_wait"]);
    let sample =
        "app 1 1.0: 1000 cpu-clock:\n\t1 epoll_wait+0x1 (/lib/libc.so.6)\n\t2 main+0x1 (/srv/app)\n\n";
    let profile = ReadOptions::default().read("perf.txt", sample.as_bytes()).unwrap();
    assert_eq!(names(&profile, Study::is_library), ["epoll_wait"]);
    assert!(names(&profile, Study::is_idle).is_empty());
}
