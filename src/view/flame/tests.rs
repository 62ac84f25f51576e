//! Frames against worked examples, and against sums taken straight from random stacks.

use proptest::prelude::*;

use super::*;
use crate::{Filters, ReadOptions};

fn study(folded: &str) -> Study {
    Study::new(ReadOptions::default().read("test", folded.as_bytes()).unwrap(), None, &Filters::default())
        .unwrap()
}

/// Each frame but the first, as its stack, start and width.
fn frames(folded: &str, order: FlameOrder, least: f64) -> Vec<(String, f64, f64)> {
    let (study, mut stack) = (study(folded), Vec::new());
    let describe = |frame: &Frame| {
        stack.truncate(frame.depth - 1);
        stack.push(&*study.function(frame.function.unwrap()).name);
        (stack.join(";"), frame.start, frame.width)
    };
    Flame::new(&study, order, Percent::of_share(least)).unwrap().frames[1..].iter().map(describe).collect()
}

fn spans(folded: &str, order: FlameOrder, least: f64) -> Vec<String> {
    frames(folded, order, least)
        .iter()
        .map(|(stack, start, width)| format!("{stack} {start}+{width}"))
        .collect()
}

const STACKS: &str = "m;b 2\nm;a;x 3\nm;a;x 1\nm 1\nm;b;x 3\n";

#[test]
fn merged_callees_stand_in_order_of_name() {
    assert_eq!(
        spans(STACKS, FlameOrder::Merged, 0.0),
        ["m 0+10", "m;a 0+4", "m;a;x 0+4", "m;b 4+5", "m;b;x 4+3"]
    );
}

#[test]
fn a_frame_of_exactly_the_least_width_stays() {
    assert_eq!(spans(STACKS, FlameOrder::Merged, 0.4), ["m 0+10", "m;a 0+4", "m;a;x 0+4", "m;b 4+5"]);
}

#[test]
fn reversed_stacks_merge_from_the_leaf() {
    assert_eq!(spans(STACKS, FlameOrder::Reversed, 0.4), ["x 0+7", "x;a 0+4", "x;a;m 0+4"]);
}

#[test]
fn a_chart_merges_only_neighbours() {
    assert_eq!(
        spans(STACKS, FlameOrder::Time, 0.0),
        ["m 0+10", "m;b 0+2", "m;a 2+4", "m;a;x 2+4", "m;b 7+3", "m;b;x 7+3"]
    );
    assert_eq!(spans(STACKS, FlameOrder::Time, 0.35), ["m 0+10", "m;a 2+4", "m;a;x 2+4"]);
}

#[test]
fn new_and_vanished_stacks_both_take_room() {
    let compared = "m;gone 6 0\nm;kept 2 4\nm;new 0 10\n";
    assert_eq!(spans(compared, FlameOrder::Merged, 0.0), ["m 0+11", "m;gone 0+3", "m;kept 3+3", "m;new 6+5"]);
}

#[test]
fn gains_and_losses_that_cancel_keep_their_widths() {
    let memory = "# mode: memory\nm;free -40\nm;take 40\n";
    assert_eq!(spans(memory, FlameOrder::Merged, 0.1), ["m 0+80", "m;free 0+40", "m;take 40+40"]);
}

proptest! {
    #![proptest_config(crate::seeded(64))]

    #[test]
    fn widths_are_the_sums_of_their_stacks(lines in prop::collection::vec(("[abc](;[abc]){0,4}", 1..20u32), 1..30)) {
        // The two lines in front keep the file from looking sorted.
        let lines = [vec![("z;z".to_string(), 1), ("y;y".to_string(), 1)], lines].concat();
        let folded: String = lines.iter().map(|(stack, weight)| format!("{stack} {weight}\n")).collect();
        for order in [FlameOrder::Merged, FlameOrder::Reversed, FlameOrder::Time] {
            let turned = |stack: &String| match order {
                FlameOrder::Reversed => stack.chars().rev().collect(),
                _ => stack.clone(),
            };
            let frames = frames(&folded, order, 0.0);
            for (index, (stack, start, width)) in frames.iter().enumerate() {
                let expected: u32 = lines.iter().filter(|line| turned(&line.0).starts_with(stack)).map(|line| line.1).sum();
                let drawn: f64 = frames.iter().filter(|frame| frame.0 == *stack).map(|frame| frame.2).sum();
                prop_assert_eq!(drawn, f64::from(expected));
                for (later, later_start, later_width) in &frames[index + 1..] {
                    let stands_on_it = later.starts_with(stack) && later_start >= start && later_start + later_width <= start + width;
                    prop_assert!(stands_on_it || *later_start >= start + width, "{later} overlaps {stack}");
                }
            }
        }
    }
}
