//! Short names, and typing them back.

use std::collections::BTreeSet;

use crate::support::{expected, figures, items, json, refuse, succeed};

/// Each leaf has its own cost, so that a total says which function was picked.
const STACKS: &str = "\
main;std::vector<int, std::allocator<int> >::push_back(int const&) 1
main;std::vector<char, std::allocator<char> >::push_back(char const&) 2
main;shop::rank(std::vector<Order>&)::{lambda(Order const&)#1}::operator()(Order const&) const 3
main;bool std::operator< <char, std::char_traits<char> >(std::string const&, std::string const&) 4
main;Log::put(int) 5
main;Log::put(int, char) 6
main;Log::put_all(int) 7
main;java/util/HashMap.get 8
main;Shop$$Lambda$5.2090590104.compare 9
main;Cart$$Lambda$6.2090590105.compare 10
main;net/http.(*conn).serve 11
main;<u8 as <[_]>::to_vec_in::ConvertVec>::to_vec::<alloc::alloc::Global> 12
main;RegExp: ^\\s*<(\\w+)> 13
main;foo</script>bar 14
main;render (django/template/base.py:166) 15
main;render (django/forms/widgets.py:3) 16
main;__TwigTemplate_9521024b5dca7dc8105b05fe81485aa9::doDisplay 17
main;a_function_whose_name_is_far_too_long_for_any_box_to_show 18
";

fn total_under(function: &str) -> f64 {
    json(&["-", "--focus", function], STACKS)["total"].as_f64().unwrap()
}

#[test]
fn every_name_in_a_report_picks_its_function() {
    let report = succeed(&["top", "-", "-n", "18"], STACKS);
    let rows: Vec<&str> =
        report.lines().skip_while(|line| !line.ends_with("function")).skip(1).take(18).collect();
    assert_eq!(rows.len(), 18, "{report}");
    for row in rows {
        let (figures, label) = row.rsplit_once("%  ").unwrap();
        assert!(label.chars().count() <= 50, "{label}");
        assert_eq!(
            total_under(label),
            figures.split_whitespace().next().unwrap().parse::<f64>().unwrap(),
            "{label}"
        );
    }
    for kept in
        ["std::operator<", "rank::{lambda#1}", "u8::to_vec", r"RegExp: ^\s*<(\w+)>", "foo</script>bar"]
    {
        assert!(report.contains(&format!("{kept}\n")), "{kept}\n{report}");
    }
}

#[test]
fn a_name_needs_no_arguments_but_must_not_be_ambiguous() {
    assert_eq!(total_under("std::vector<char, std::allocator<char> >::push_back"), 2.0);
    assert_eq!(total_under("java.util.HashMap.get"), 8.0);
    assert_eq!(total_under("conn.serve"), 11.0);
    assert_eq!(total_under("django/template/base.py render"), 15.0);
    for overloaded in ["Log::put", "std::vector::push_back"] {
        assert!(
            refuse(&["-", "--focus", overloaded, "--format", "json"], STACKS).contains("matches 2 functions")
        );
    }
}

#[test]
fn a_dot_matches_the_slash_in_a_java_package() {
    let stacks = "app/Main.run;java/util/HashMap.get 3\napp/Main.run;java/lang/String.trim 4\n";
    let hidden = figures("self", &["-", "--hide", "java.util"], stacks);
    assert_eq!(hidden, expected([("app/Main.run", 3), ("java/lang/String.trim", 4)]));
}

#[test]
fn whole_names_are_there_when_asked_for() {
    let whole = "std::vector<int, std::allocator<int> >::push_back(int const&)";
    for command in ["top", "tree"] {
        let args = [command, "-", "--threshold", "0"];
        assert!(!succeed(&args, STACKS).contains(whole));
        assert!(succeed(&[&args[..], &["--full-names"]].concat(), STACKS).contains(whole));
    }
    assert!(succeed(&["top", "-", "--threshold", "0", "--format", "csv"], STACKS).contains(whole));
    let dot = succeed(&["-", "--format", "dot"], "main;Log::put(int, char) 6\n");
    assert!(dot.lines().any(|line| line.contains(" -> ") && line.contains("Log::put(int, char)")), "{dot}");
}

#[test]
fn the_user_has_the_last_word_on_own_code() {
    let stacks = "app/Main.run;org/odd/Pool.take 3\napp/Main.main;app/Main.run;java/util/HashMap.get 4\n";
    let libraries = |options: &[&str]| -> BTreeSet<String> {
        let graph = json(&[&["-", "--threshold", "0"], options].concat(), stacks);
        let libraries = items(&graph["nodes"]).iter().filter(|node| node["library"] == true);
        libraries.map(|node| node["name"].as_str().unwrap().into()).collect()
    };
    assert_eq!(libraries(&[]), ["java/util/HashMap.get".into(), "org/odd/Pool.take".into()].into());
    assert_eq!(
        libraries(&["--own", "org.odd", "--library", "Main.main"]),
        ["app/Main.main".into(), "java/util/HashMap.get".into()].into()
    );
    assert_eq!(
        figures("self", &["-", "--own-code"], stacks),
        expected([("app/Main.run", 7), ("app/Main.main", 0)])
    );
}
