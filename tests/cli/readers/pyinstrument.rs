//! pyinstrument.

use serde_json::json;

use super::total;
use crate::answers::check_folder;
use crate::support::{expected, figures, refuse, succeed};

#[test]
fn answers() {
    check_folder("pyinstrument");
}

#[test]
fn a_session_starts_at_the_program_and_ignores_attributes() {
    let launch = [
        "MainThread\0<thread>\x001",
        "main\0/lib/pyinstrument/__main__.py\x0031",
        "<module>\0<string>\x001",
        "run_path\0<frozen runpy>\x009",
    ];
    let stack = |frames: &[&'static str]| [&launch[..], &["<module>\0app.py\x001\x01l3"], frames].concat();
    let session = json!({"frame_records": [
        [stack(&["total\0app.py\x008\x01cLedger\x01l9"]), 0.001],
        [stack(&["total\0app.py\x008\x01cSavings\x01l10", "[await]"]), 0.5],
    ]});
    let session = session.to_string();
    assert_eq!(
        succeed(&["convert"], &*session).lines().filter(|line| line.starts_with("<module>")).count(),
        2
    );
    assert_eq!(
        figures("inclusive", &[], &*session),
        expected([("<module>", 501_000_000), ("total", 501_000_000), ("[await]", 500_000_000)])
    );
    assert_eq!(total(&["--thread", "MainThread", "--time", "..101ms"], session.as_bytes()), 101e6);
}

#[test]
fn a_page_is_read_for_its_data() {
    let tree = json!({"identifier": "run\0app.py\x002", "time": 0.003, "attributes": {"l3": 0.003}, "children": [
        {"identifier": "[self]", "time": 0.001, "children": []},
        {"identifier": "sum\0<built-in>\x000", "time": 0.002, "children": []},
    ]});
    let start = "<!DOCTYPE html>\n<script>var pyinstrumentHTMLRenderer=1</script>\n<script>\n";
    let page =
        format!("{start}const sessionData = {};\n</script>", json!({"session": {}, "frame_tree": tree}));
    assert_eq!(figures("self", &[], page), expected([("run", 1_000_000), ("sum", 2_000_000)]));
    assert!(refuse(&[], start).contains("cut short"));
}

#[test]
fn a_tree_may_be_very_deep() {
    let frame = r#"{"function": "walk", "file_path": "app.py", "line_no": 2, "time": 1, "children": ["#;
    let document = format!(r#"{{"root_frame": {}{}}}"#, frame.repeat(5000), "]}".repeat(5000));
    assert_eq!(figures("self", &[], document), expected([("walk", 1_000_000_000)]));
    assert!(refuse(&[], r#"{"root_frame": null}"#).contains("no samples"));
}
