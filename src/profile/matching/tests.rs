use proptest::prelude::*;

use super::*;
use crate::profile::{Function, FunctionTable};

fn at(name: &str, file: &str, line: u32) -> Function {
    Function { line: Some(line), ..Function::named(name).in_file(file) }
}

fn places(later: &[Function], earlier: &[Function]) -> Vec<usize> {
    pair_functions(later, earlier).1.iter().map(|id| id.index()).collect()
}

/// What each run's functions are called in the sum.
fn summed(runs: &[Vec<Function>]) -> Vec<Vec<Function>> {
    let table: FunctionTable = runs.iter().flatten().cloned().collect();
    let mut sets = vec![RunSet::default(); table.len()];
    for (index, run) in runs.iter().enumerate() {
        for function in run {
            sets[table.get_index_of(function).unwrap()].insert(index);
        }
    }
    let names = names_in_sum(&table.iter().collect::<Vec<_>>(), &sets);
    let name = |function| names[table.get_index_of(function).unwrap()].clone();
    runs.iter().map(|run| run.iter().map(name).collect()).collect()
}

fn count_in_sum(runs: &[Vec<Function>]) -> usize {
    summed(runs).into_iter().flatten().collect::<FunctionTable>().len()
}

#[test]
fn names_match_despite_hashes_addresses_folders_and_closure_lines() {
    for (old, new, in_sums_too) in [
        ("app::parse::h0123456789abcdef", "app::parse::hfedcba9876543210", true),
        ("app::parse::h0123456789abcdef", "app::parse", true),
        ("app[1a2b3c4d5e6f7a8b]::parse", "app[99aabbccddeeff00]::parse", true),
        ("load::20240101/index.php", "load::20240202/index.php", true),
        ("parse.llvm.123", "parse.llvm.9876", true),
        ("Job$$Lambda/0x00007f01aa00.run", "Job$$Lambda/0x00007f99bb00.run", true),
        ("require::/srv/releases/41/boot.php", "require::/srv/releases/42/boot.php", true),
        ("ns::Foo::calc", "ns::Foo::calc(std::function<void (int)>) const [clone .isra.0]", false),
        ("V::operator()", "V::operator()(int)", false),
        ("{closure:/srv/41/a.php:3-5}", "{closure:/srv/42/a.php:13-15}", false),
    ] {
        let runs = [old, new].map(|name| vec![Function::named(name)]);
        assert_eq!(places(&runs[0], &runs[1]), [0], "{new}");
        assert_eq!(count_in_sum(&runs) == 1, in_sums_too, "{new}");
    }
}

#[test]
fn different_functions_stay_apart() {
    for (old, new) in [
        ("0x00001000", "0x00002000"),
        ("text/template.New", "html/template.New"),
        ("step1", "step2"),
        ("load::a/x.php", "load::b/x.php"),
        ("(idle)", "(program)"),
    ] {
        let runs = [old, new].map(|name| vec![Function::named(name)]);
        assert_eq!((places(&runs[0], &runs[1]), count_in_sum(&runs)), (vec![1], 2), "{new}");
    }
    for [main, first, second] in [
        ["a/util.c", "a/util.c", "b/util.c"],
        ["app.py", "shop/orders/views.py", "shop/users/views.py"],
        ["/srv/shop/app.py", "/srv/shop/api/v1/views.py", "/srv/shop/api/v2/views.py"],
    ] {
        let runs = [first, second].map(|file| vec![at("main", main, 1), at("get", file, 9)]);
        assert_eq!((places(&runs[0], &runs[1]), count_in_sum(&runs)), (vec![0, 2], 3), "{second}");
    }
    for [first, second] in [
        ["/srv/shop/orders/views.py", "/srv/shop/users/views.py"],
        ["/app/node_modules/.pnpm/qs@6.1.0/node_modules/qs/a.js", "/app/node_modules/qs/a.js"],
        ["/srv/shop/migrations/0001_add.py", "/srv/shop/migrations/0002_add.py"],
    ] {
        assert_eq!(count_in_sum(&[vec![at("get", first, 9)], vec![at("get", second, 9)]]), 2, "{second}");
    }
}

#[test]
fn redeployed_namesakes_follow_their_folders() {
    let release = |folder: &str, line| {
        let file = |name| format!("{folder}/{name}");
        let library = at("serve", "/usr/lib/python3/server.py", 1);
        vec![
            library,
            at("init", &file("net/mod.py"), 4),
            at("init", &file("gui/mod.py"), 4),
            at("main", &file("app.py"), line),
        ]
    };
    for [old, new] in [
        ["/srv/releases/9", "/srv/releases/10"],
        ["/srv/20240101T120000", "/srv/20240202T120000"],
        ["/usr/app-3f2a1b9", "/usr/app-9c8d7e1"],
        ["/home/bob/shop", "/home/alice/shop"],
        ["/srv/blue", "/srv/green"],
    ] {
        let runs = [release(old, 1), release(new, 7)];
        assert_eq!(summed(&runs), [release(new, 7), release(new, 7)], "{new}");
        assert_eq!(places(&runs[1], &runs[0]), [0, 1, 2, 3], "{new}");
    }
    let sampled = [("41", "orders"), ("42", "users")].map(|(release, part)| {
        vec![
            at("main", &format!("/r/{release}/app.py"), 1),
            at("get", &format!("/r/{release}/{part}/views.py"), 9),
        ]
    });
    assert_eq!((places(&sampled[0], &sampled[1]), count_in_sum(&sampled)), (vec![0, 2], 3));
}

#[test]
fn a_binary_matches_its_next_build() {
    let runs = ["/tmp/go-build1234567/exe/shop", "/tmp/go-build7654321/exe/shop"];
    assert_eq!(count_in_sum(&runs.map(|module| vec![Function::named("main").in_module(module)])), 1);
    let runs = ["/usr/bin/sort", "/usr/bin/uniq"];
    assert_eq!(count_in_sum(&runs.map(|module| vec![Function::named("main").in_module(module)])), 2);
}

#[test]
fn a_function_with_no_place_joins_only_a_sole_namesake() {
    let (placed, bare) = (vec![at("run", "a.py", 3), at("run", "b.py", 3)], vec![Function::named("run")]);
    assert_eq!(count_in_sum(&[placed.clone(), bare.clone()]), 3);
    assert_eq!(summed(&[bare, placed[..1].to_vec()])[0], placed[..1]);
    assert_eq!(summed(&[vec![Function::named("run").in_file("b.py")], placed.clone()])[0], placed[1..]);
}

#[test]
fn unnamed_functions_move_only_in_a_comparison() {
    let runs = [vec![at("", "a.js", 10), at("", "a.js", 50)], vec![at("", "a.js", 57), at("", "a.js", 17)]];
    assert_eq!((places(&runs[0], &runs[1]), count_in_sum(&runs)), (vec![1, 0], 4));
}

/// Runs that each sampled some of one program's functions, in some release.
fn sampled_runs() -> impl Strategy<Value = Vec<Vec<Function>>> {
    let function = ("get|", "orders|users|api/1|api/2", "views|models", 1..3u32);
    let run = (41..44u32, prop::collection::btree_set(function, 1..4)).prop_map(|(release, functions)| {
        let place = |(name, folder, file, line): (String, String, String, u32)| {
            // A named function is the only one of its name in its file, and each folder has it on another line.
            let line = if name.is_empty() { line } else { folder.bytes().map(u32::from).sum() };
            at(&name, &format!("/srv/{release}/{folder}/{file}.py"), line)
        };
        let functions: FunctionTable = functions.into_iter().map(place).collect();
        functions.into_iter().chain([at("main", &format!("/srv/{release}/app.py"), 1)]).collect()
    });
    prop::collection::vec(run, 2..6)
}

proptest! {
    #![proptest_config(crate::seeded(200))]

    #[test]
    fn sums_merge_releases_and_nothing_else_in_any_order_and_grouping(runs in sampled_runs(), cut in 1..5usize) {
        let whole = summed(&runs);
        let latest = runs.iter().map(|run| &run[0].file.as_ref().unwrap()[.."/srv/41".len()]).max().unwrap();
        for (function, name) in runs.iter().flatten().zip(whole.iter().flatten()) {
            let file = [latest, &function.file.as_ref().unwrap()[latest.len()..]].concat();
            prop_assert_eq!(name, &function.clone().in_file(file));
        }

        let backwards: Vec<_> = runs.iter().rev().cloned().collect();
        prop_assert!(summed(&backwards).iter().rev().eq(&whole));
        let (left, right) = runs.split_at(cut.min(runs.len() - 1));
        prop_assert_eq!(summed(&[summed(left).concat(), summed(right).concat()]).concat(), whole.concat());
    }
}
