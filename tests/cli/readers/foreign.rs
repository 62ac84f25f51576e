//! What is not read is named, with the way to something that is.

use crate::support::{json, refuse};

#[test]
fn each_kind_has_its_advice() {
    let cases: &[(&[u8], &str)] = &[
        (b"Nettrace\x14\0\0\0!FastSerialization.1", "dotnet-trace convert"),
        (b"v 10500 3\nX ./shop\nI 1000 3e1b6e\ns 4 main\n", "heaptrack_print"),
        (b"desc: (none)\ncmd: ./shop\ntime_unit: i\n#-----------\nsnapshot=0\n", "--xtree-memory=full"),
        (b"v8-version,11,3,244,8,-node.26,0\nv8-platform,linux,linux\n", "node --cpu-prof"),
        (br#"{"snapshot": {"meta": {"node_fields": []}}, "nodes": []}"#, "node --heap-prof"),
        (br#"{"resourceProfiles": [], "dictionary": {}}"#, "OTLP"),
        (b"\x0a\x9c\x01\x0a\x1a\x0a\x18\x0a\x0cservice.name\x12\x06\x0a\x04shop", "OTLP"),
        (b"Function Stack,CPU Time:Self,Module\nTotal,0.0,\n main,1.5,shop\n", "inferno-collapse-vtune"),
        (b"<?xml version='1.0'?>\n<bag><productName>Intel VTune Profiler</productName></bag>", "vtune -report"),
        (br#"{"program": "shop", "arguments": [], "rts_arguments": [], "cost_centres": [], "profile": {"id": 1}}"#, "GHC"),
        (b"<?xml version=\"1.0\"?>\n<trace-toc><run number=\"1\"/></trace-toc>", "xctrace export --input"),
        (b"<?xml version=\"1.0\"?>\n<project/>", "this is XML"),
        (b"<!DOCTYPE html>\n<title>Flame Graph</title>", "HTML page"),
        (br#"{"recording": {"events": []}}"#, "the .jfr file itself"),
        (br#"{"type": "attached_probes", "data": {"probes": 1}}"#, "without `-f json`"),
        (b"go 1.22 trace\0\0\0", "go tool trace"),
        (br#"{"name": "work", "profile": {"theme": "dark"}}"#, "not a profile in a known format"),
    ];
    for (bytes, advice) in cases {
        let message = refuse(&[], *bytes);
        assert!(message.contains(advice), "wanted {advice:?} in {message}");
    }
    assert!(refuse(&["https://shop.example/debug/pprof/heap"], "").contains("curl"));
}

#[test]
fn look_alikes_keep_their_format() {
    for (text, format) in [
        ("@app[;main 3\n@app[;load 2\n", "folded"),
        ("Function;CPU Time 3\nFunction;b 2\n", "folded"),
        ("Analysis of sampling;main 3\n", "folded"),
        ("Sampling at 99 Hertz by stack\n\n    app`work+0x4\n      3\n", "dtrace"),
        ("<main>;each 3\n", "folded"),
        (r#"{"meta": {"get": {"stackTable": 1}}, "profile": {"main()": {"ct": 1, "wt": 5}}}"#, "xhgui"),
    ] {
        assert_eq!(json(&["info"], text)["formats"][0], format, "{text}");
    }
}
