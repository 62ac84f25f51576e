//! `sample` and `xctrace export`.

use super::{metrics, total};
use crate::answers::check_folder;
use crate::support::{content, expected, figures, refuse, run, stderr, succeed};

#[test]
fn answers() {
    check_folder("macos");
}

#[test]
fn a_cut_tree_gives_no_function_more_than_it_cost() {
    let whole = content("macos/sample-threads.txt");
    let text = String::from_utf8(whole.clone()).unwrap();
    let cut = &whole[..text.find("3 ???").unwrap() + 4];
    assert!(stderr(&run(&[], cut)).contains("cut short"));
    let own = figures("self", &["--metric", "samples"], cut);
    assert_eq!([own["price"], own["main"], own["(cut off)"]], [10.0, 0.0, 90.0]);
}

#[test]
fn callees_cannot_exceed_their_caller() {
    let text = String::from_utf8(content("macos/sample-threads.txt")).unwrap();
    assert!(refuse(&[], text.replace("20 price", "90 price")).contains("line 12: callees have more samples"));
}

const START: &str = "<?xml version=\"1.0\"?>\n<trace-query-result><node><schema name=\"time-profile\"/>\n";
const END: &str = "</node></trace-query-result>\n";
const ROWS: &str = r#"<row><sample-time id="1">5</sample-time><thread id="2" fmt="Main Thread"><process id="3" fmt="shop (41)"/></thread><thread-state id="4">Running</thread-state><weight id="5">1000</weight><backtrace id="6"><frame id="7" name="Cart&lt;int&gt;::add"><binary id="8" name="shop"/><source line="7"><path id="9">a&amp;b.cc</path></source></frame><frame id="10" name="0x1f00"><binary ref="8"/></frame></backtrace></row>
<row><sample-time id="11">9</sample-time><thread id="12" fmt="Worker"><process ref="3"/></thread><thread-state ref="4"/><weight ref="5"/><sentinel/></row>
"#;
const REPEAT: &str = "<row><sample-time ref=\"11\"/><thread ref=\"2\"/><process ref=\"3\"/><weight ref=\"5\"/><backtrace ref=\"6\"/></row>\n";

#[test]
fn references_reach_across_the_whole_export() {
    let export = format!("{START}{ROWS}{}{END}", REPEAT.repeat(9000));
    assert_eq!(
        figures("self", &[], &*export),
        expected([("Cart<int>::add", 9_001_000), ("[unknown]", 0), ("(no stack)", 1000)])
    );
    assert_eq!(total(&["--thread", "Worker"], export.as_bytes()), 1000.0);
    assert_eq!(succeed(&["--jobs", "1"], &*export), succeed(&["--jobs", "4"], &*export));
    // Other quotes and spaces take another route through the reader.
    assert_eq!(succeed(&[], export.replace('"', "'").replace("/>", " />")), succeed(&[], &*export));
    assert!(!stderr(&run(&[], export)).contains("cut short"));
}

#[test]
fn the_metric_follows_the_table() {
    let export = format!("{START}{ROWS}{END}");
    assert_eq!(metrics(export.as_bytes()), ["cpu", "samples"]);
    assert_eq!(metrics(export.replace("Running", "Blocked").as_bytes()), ["wall", "samples"]);
    assert_eq!(metrics(export.replace("weight", "cycle-weight").as_bytes()), ["cycles", "samples"]);
}

#[test]
fn bad_exports_name_their_cause() {
    let cut = format!("{START}{ROWS}{}", &REPEAT[..50]);
    assert_eq!(total(&[], cut.as_bytes()), 2000.0);
    assert!(stderr(&run(&[], cut)).contains("cut short"));
    assert!(refuse(&[], format!("{START}{REPEAT}{END}")).contains("element 11 is used but not defined"));
    assert!(refuse(&[], format!("{START}<row><frame name=a/></row>{END}")).contains("at byte"));
    assert!(
        refuse(&[], format!("{START}<row><kperf-bt id=\"1\"/></row>{END}"))
            .contains("xctrace export --input")
    );
}
