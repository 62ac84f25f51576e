//! Blocks and pieces are a few bytes long here, so every kind of cut and wrong guess occurs.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::{Cursor, Document};

/// The items of every list in an object.
fn read(mut text: &[u8], threads: usize) -> Result<Vec<Value>, String> {
    let (mut document, mut items) = (Document::new(Vec::new(), &mut text, threads), Vec::new());
    let mut walk = || {
        document.open_object()?;
        while document.next_key()?.is_some() {
            items.extend(document.items::<Value>()?);
        }
        Ok(())
    };
    walk().map_err(|fault: crate::input::Fault| fault.to_string())?;
    Ok(items)
}

/// Values whose strings and inner lists look like the start of an item.
fn values() -> impl Strategy<Value = Vec<Value>> {
    let leaf = prop_oneof![
        any::<i32>().prop_map(Value::from),
        (0..4000).prop_map(|number| json!(f64::from(number) / 8.0)),
        r#"(,\{"a":1\}|,\[|\]|é|\\|,1){0,4}"#.prop_map(Value::from),
    ];
    let value = leaf.prop_recursive(3, 12, 4, |inner| {
        let list = prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from);
        prop_oneof![list, inner.prop_map(|value| json!({ "a": value }))]
    });
    prop::collection::vec(value, 0..40)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(2027), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_number_of_threads_finds_the_same_items(first in values(), second in values(), threads in 1..4usize, is_pretty: bool) {
        let whole = json!({ "a": first, "b": null, "c": second });
        let text = if is_pretty { format!("{whole:#}") } else { whole.to_string() };
        prop_assert_eq!(read(text.as_bytes(), threads), Ok([first, second].concat()));
    }

    #[test]
    fn a_cut_is_named_where_serde_names_it(items in values(), threads in 1..4usize, at: prop::sample::Index) {
        let text = format!("{:#}", json!({ "a": items }));
        let cut = &text[..text.floor_char_boundary(at.index(text.len()))];
        let error = serde_json::from_str::<Value>(cut).unwrap_err();
        let wanted = format!("the JSON is cut short at line {} column {}", error.line(), error.column());
        prop_assert_eq!(read(cut.as_bytes(), threads), Err(wanted));
    }
}

#[test]
fn an_error_far_into_a_list_has_its_place() {
    let text = format!("{{\"a\": [\n{}\n  {{\"a\": tru}}]}}", "{\"a\": 1},\n".repeat(500));
    assert_eq!(read(text.as_bytes(), 2), Err("expected ident at line 503 column 12".into()));
    assert_eq!(read(b"{\"a\": [1, 2 3]}", 2), Err("expected `,` or `]` at line 1 column 13".into()));
}

#[test]
fn plain_numbers_and_strings_are_what_serde_makes_of_them() {
    let cursor = |text| Cursor { text, at: 0 };
    for text in [
        "0",
        " 17",
        "12.125",
        "0.1",
        "1799074430722419.75",
        "-3",
        "1e3",
        "2.5E-1",
        "123456789012345678901234",
    ] {
        assert_eq!(cursor(text).number().ok(), serde_json::from_str(text).ok(), "{text}");
    }
    for text in ["1.", ".5", "\"1\"", ""] {
        assert!(cursor(text).number().is_err(), "{text}");
    }
    for (text, wanted) in [
        (r#""", 12345678"#, ""),
        (r#""café au lait", 12345678"#, "café au lait"),
        (r#""12345678\"\n", 1"#, "12345678\"\n"),
    ] {
        assert_eq!(cursor(text).string().ok(), Some(wanted.as_bytes().into()));
    }
}
