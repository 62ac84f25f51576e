//! `calldot flame`, as far as it shows without a browser. `tests/browser` has the rest.

use roxmltree::{Document, Node};

use crate::support::{data, refuse, succeed};

/// 118 samples, so that each is 10 of the 1,180 pixels.
const STACKS: &str = "main;render 30\nmain;parse;next_token 59\nmain;parse 18\nmain 11\n";

#[derive(Debug, Clone)]
struct Frame {
    title: String,
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    fill: String,
    label: Option<String>,
}

impl Frame {
    fn read(group: Node) -> Self {
        let child = |tag| group.children().find(|child| child.has_tag_name(tag));
        let text = |tag| child(tag).map(|child| child.text().unwrap().to_string());
        let attribute = |name| child("rect").unwrap().attribute(name).unwrap();
        let [x, y, width, height] =
            ["x", "y", "width", "height"].map(|name| attribute(name).parse().unwrap());
        Self {
            title: text("title").unwrap(),
            x,
            y,
            width,
            height,
            fill: attribute("fill").into(),
            label: text("text"),
        }
    }

    fn name(&self) -> &str {
        self.title.rsplit_once(" (").unwrap().0
    }

    /// How much more red than blue it has.
    fn warmth(&self) -> i32 {
        let channel = |at: usize| i32::from_str_radix(&self.fill[at..at + 2], 16).unwrap();
        channel(1) - channel(5)
    }
}

fn svg(options: &[&str], input: &str) -> String {
    succeed(&[&["flame"], options].concat(), input)
}

fn frames(options: &[&str], input: &str) -> Vec<Frame> {
    let svg = svg(options, input);
    let document = Document::parse(&svg).unwrap();
    let layer = document.descendants().find(|node| node.attribute("class") == Some("frames")).unwrap();
    layer.children().filter(Node::is_element).map(Frame::read).collect()
}

fn titles(frames: &[Frame]) -> Vec<&str> {
    frames.iter().map(|frame| &*frame.title).collect()
}

fn names(frames: &[Frame]) -> Vec<&str> {
    frames.iter().map(Frame::name).collect()
}

#[test]
fn frames_are_as_wide_as_their_cost_and_stand_on_their_callers() {
    let frames = frames(&[], STACKS);
    let places: Vec<_> =
        frames.iter().map(|frame| (&*frame.title, frame.x, frame.width, frames[0].y - frame.y)).collect();
    assert_eq!(
        places,
        [
            ("all (118 samples, 100.00%)", 10.0, 1180.0, 0.0),
            ("main (118 samples, 100.00%)", 10.0, 1180.0, 16.0),
            ("parse (77 samples, 65.25%)", 10.0, 770.0, 32.0),
            ("next_token (59 samples, 50.00%)", 10.0, 590.0, 48.0),
            ("render (30 samples, 25.42%)", 780.0, 300.0, 32.0),
        ]
    );
}

#[test]
fn sizes_and_direction_follow_their_options() {
    let frames = frames(&["--inverted", "--width", "610", "--height", "24", "--countname", "ticks"], STACKS);
    let (all, token) = (&frames[0], &frames[3]);
    assert_eq!((token.y - all.y, token.width, token.height), (72.0, 295.0, 23.0));
    assert_eq!(token.title, "next_token (59 ticks, 50.00%)");
}

#[test]
fn words_fonts_and_background_follow_their_options() {
    let options = "--title Shop --subtitle Tuesday --notes unseen --fonttype Courier --fontsize 9 --bgcolors #102030 --hash";
    let svg = svg(&options.split(' ').collect::<Vec<_>>(), STACKS);
    for part in [
        ">Shop</text>",
        ">Tuesday</text>",
        "<desc>unseen</desc>",
        r#"class="frames" font-family="Courier, "#,
        r##"font-size="9" fill="#1c2128">main<"##,
        r##"fill="#102030""##,
    ] {
        assert!(svg.contains(part), "no {part}");
    }
}

#[test]
fn narrow_frames_go_by_pixels_or_by_share() {
    for options in [["--minwidth", "301"], ["--minwidth", "26%"], ["--threshold", "26"]] {
        assert_eq!(names(&frames(&options, STACKS)), ["all", "main", "parse", "next_token"]);
    }
    assert_eq!(frames(&["--minwidth", "300"], STACKS).len(), 5);
}

#[test]
fn reversed_stacks_start_at_the_leaf() {
    let frames = frames(&["--reverse"], "a;write 1\nb;write 2\n");
    assert_eq!(
        titles(&frames)[1..],
        ["write (3 samples, 100.00%)", "a (1 samples, 33.33%)", "b (2 samples, 66.67%)"]
    );
}

#[test]
fn a_cut_label_keeps_the_function_s_name() {
    let stacks = "org.example.shop.checkout.payment.Gateway.authorize 6\nrest 94\n";
    assert_eq!(frames(&[], stacks)[1].label.as_deref(), Some("authorize"));
}

#[test]
fn a_function_keeps_its_colour_in_another_profile() {
    let fill = |input| frames(&[], input).into_iter().find(|frame| frame.name() == "render").unwrap().fill;
    assert_eq!(fill(STACKS), fill("other;deeper;render 3\nalpha 9\n"));
}

#[test]
fn kinds_have_colours_of_their_own_and_separators_are_grey() {
    let stack = "f;f_[k];f_[j];f_[i];f_[w];-;-- 1\n";
    let frames = frames(&[], stack);
    assert!((2..6).all(|at| frames[1..at].iter().all(|other| other.fill != frames[at].fill)), "{frames:?}");
    assert_eq!([&frames[6].fill, &frames[7].fill], ["#e3e3e3"; 2]);
    assert!(
        ["kernel", "JIT", "inlined", "waker"]
            .iter()
            .all(|word| svg(&[], stack).contains(&format!(">{word}</text>")))
    );
}

#[test]
fn a_comparison_colours_by_inclusive_change_and_keeps_what_vanished() {
    let (before, after) = (data("cases/folded-diff-before.folded"), data("cases/folded-diff-after.folded"));
    let compared = frames(&[&after, "--base", &before], "");
    let seen: Vec<_> = compared[1..].iter().map(|frame| (&*frame.title, frame.warmth().signum())).collect();
    assert_eq!(
        seen,
        [
            ("top (100 → 100 samples, 0, 0%)", 0),
            ("new_path (0 → 10 samples, +10, new)", 1),
            ("inner (0 → 10 samples, +10, new)", 1),
            ("old_path (40 → 0 samples, -40, gone)", -1),
            // It has no self cost in either run.
            ("stage (20 → 50 samples, +30, +150%)", 1),
            ("step_a (10 → 25 samples, +15, +150%)", 1),
            ("step_b (10 → 25 samples, +15, +150%)", 1),
            ("steady (40 → 40 samples, 0, 0%)", 0),
        ]
    );
    assert_eq!((compared[2].width, compared[4].width), (59.0, 236.0));
}

#[test]
fn two_columns_are_a_comparison_whose_colours_negate_swaps() {
    let warmth = |options| {
        frames(options, "m;down 30 10\nm;up 10 30\n")[2..]
            .iter()
            .map(|frame| frame.warmth().signum())
            .collect::<Vec<_>>()
    };
    assert_eq!([warmth(&[]), warmth(&["--negate"])], [[-1, 1], [1, -1]]);
}

#[test]
fn stacks_from_edges_are_marked_as_an_estimate() {
    let profile = data("cases/xhprof-shared-callee.json");
    // heavy_task has 8.7 of run_job's 9.7 ms, and so that share of crunch's 8 ms.
    assert!(titles(&frames(&[&profile], "")).contains(&"crunch (≈7.18 ms, 71.75%)"));
    assert!(svg(&[&profile], "").contains("is an estimate"));
    assert!(!svg(&[], STACKS).contains('≈'));
}

#[test]
fn a_chart_keeps_time_order() {
    assert_eq!(names(&frames(&["--flamechart"], "m;b 1\nm;a 2\nm;b 3\n")), ["all", "m", "b", "a", "b"]);
    let trace = frames(&["--flamechart", "--thread", "ui", &data("cases/trace-nested.json")], "");
    // load runs from 10 to 100 µs, and parse from 10 to 40 and from 50 to 70.
    let spans: Vec<_> = trace[1..].iter().map(|frame| (frame.name(), frame.x, frame.width)).collect();
    assert_eq!(spans, [("load", 10.0, 1180.0), ("parse", 10.0, 393.3), ("parse", 534.4, 262.2)]);
}

#[test]
fn a_chart_needs_time_order_and_one_run() {
    for profile in ["cases/xhprof-shared-callee.json", "pprof/fmt-cpu-after.pb.gz", "pstats/2to3.pstats"] {
        assert!(refuse(&["flame", "--flamechart", &data(profile)], "").contains("time order"));
    }
    assert!(refuse(&["flame", "--flamechart"], "m;a 1\nm;b 2\nm;c 3\n").contains("sorted"));
    assert!(refuse(&["flame", "--flamechart"], "m;b 1 2\nm;a 2 3\n").contains("cannot compare"));
}

#[test]
fn names_titles_and_notes_stay_text() {
    let hostile = r#"</script>]]><!-- -- "'&<b>"#;
    let options = ["--title", "--subtitle", "--notes", "--nametype", "--countname", "--fonttype"];
    let options: Vec<&str> = options.into_iter().flat_map(|option| [option, hostile]).collect();
    let input = format!("main;{hostile}\x1b 1\n");
    assert_eq!(frames(&options, &input)[2].title, format!("{hostile}\\u{{1b}} (1 {hostile}, 100.00%)"));
    let svg = svg(&options, &input);
    let document = Document::parse(&svg).unwrap();
    let count = |tag| document.descendants().filter(|node| node.has_tag_name(tag)).count();
    assert_eq!([count("script"), count("b")], [2, 0]);
}

#[test]
fn odd_profiles_are_drawn() {
    assert_eq!(names(&frames(&[], "main;idle 0\n")), ["all"]);
    assert_eq!(frames(&[], &format!("{}leaf 1\n", "f;".repeat(10_000))).len(), 10_002);
    let memory = frames(&[], "# mode: memory\nm;free -1024\nm;take 3072\n");
    assert_eq!(titles(&memory)[2..], ["free (-1 KiB, 25.00%)", "take (3 KiB, 75.00%)"]);
}

#[test]
fn odd_option_values_are_refused() {
    for option in [
        "--width=0",
        "--height=NaN",
        "--fontsize=-3",
        "--minwidth=inf",
        "--minwidth=101%",
        "--bgcolors=#12345é",
        "--colors=pink",
    ] {
        assert!(refuse(&["flame", option], "").contains("invalid value"), "{option}");
    }
}

#[test]
fn the_number_of_threads_does_not_change_a_byte() {
    let profile = data("perf/go-fmt.perf.txt.gz");
    for order in ["--hash", "--flamechart"] {
        assert!(svg(&[&profile, order, "-j1"], "") == svg(&[&profile, order, "-j4"], ""));
    }
}

#[test]
#[cfg(all(feature = "png", feature = "pdf"))]
fn png_and_pdf_come_from_the_same_scene() {
    use crate::support::run;

    let png = run(&["flame", "-T", "png", "--width", "400", "--scale", "2"], STACKS).stdout;
    assert_eq!((&png[1..4], &png[16..20]), (&b"PNG"[..], &800u32.to_be_bytes()[..]));
    assert!(run(&["flame", "-T", "pdf"], STACKS).stdout.starts_with(b"%PDF-"));
}

#[test]
fn a_narrow_picture_wraps_its_header_and_loses_no_word() {
    let title = "The checkout service under the load of a long weekend, averyveryveryverylongwordwithnospace";
    let picture = svg(&["--width", "240", "--title", title], "m;gone 6 0\nm;new 0 10\n");
    let document = roxmltree::Document::parse(&picture).unwrap();
    let header = document.descendants().find(|node| node.attribute("class") == Some("header")).unwrap();
    let mut written = String::new();
    for text in header.children().filter(|node| node.has_tag_name("text")) {
        let [x, size] = ["x", "font-size"].map(|name| text.attribute(name).unwrap().parse::<f64>().unwrap());
        // Words in this font average well over 0.4 em a letter.
        assert!(x + 0.4 * size * (text.text().unwrap().chars().count() as f64) < 240.0, "{text:?}");
        written += text.text().unwrap();
    }
    assert!(written.replace(' ', "").starts_with(&title.replace(' ', "")));
}
