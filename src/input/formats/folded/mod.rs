//! Folded stacks: `main;parse;next_token 12`, with one weight or, in a difference, two.

mod frames;

use frames::Frame;

use crate::input::Fault;
use crate::input::chunks::{Lines, after_last_line};
use crate::input::detect::Head;
use crate::input::scan::{Cache, decimal, last_word};
use crate::input::source::Source;
use crate::profile::{Builder, ContextId, LabelsId, Metric, MetricKind, Site, Unit, key};

/// A file whose typical stack weighs this much holds periods or times, not counts of samples.
const IMPLAUSIBLE_COUNT: f64 = 1000.0;

/// What follows the stack on a line.
#[derive(Clone, Copy, PartialEq)]
enum Weights {
    One,
    BeforeAndAfter,
    /// Austin says in a `# mode:` comment what its one weight is.
    Scaled(f64),
    /// Austin's `time,idle,memory`.
    Triple,
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line, [] | [b'#'] | [b'#', b' ', ..])
}

fn split_line(line: &[u8], weights: Weights) -> Option<(&[u8], [f64; 3])> {
    let (stack, word) = last_word(line);
    // py-spy writes a sample with no stack as " 62", but a number on its own is no sample.
    if word.len() == line.len() {
        return None;
    }
    Some(match weights {
        Weights::One => (stack, [decimal(word)?, 0.0, 0.0]),
        Weights::Scaled(scale) => (stack, [decimal(word)? * scale, 0.0, 0.0]),
        Weights::BeforeAndAfter => {
            let (stack, [before, ..]) = split_line(stack, Weights::One)?;
            (stack, [decimal(word)?, before, 0.0])
        }
        Weights::Triple => {
            let mut parts = word.split(|&byte| byte == b',').map(decimal);
            let (time, idle, memory) = (parts.next()?? * 1e3, parts.next()??, parts.next()??);
            (stack, [time, if idle == 0.0 { time } else { 0.0 }, memory])
        }
    })
}

/// The lines of the head that should be stacks.
fn stack_lines<'a>(head: &Head<'a>) -> impl Iterator<Item = &'a [u8]> {
    let mut lines = head.lines();
    std::iter::from_fn(move || {
        let line = lines.find(|line| !is_comment(line))?;
        Some((line, is_title(line, &lines)))
    })
    .enumerate()
    .filter_map(|(index, (line, title))| (index > 0 || !title).then_some(line))
}

/// Whether a first line such as `Load test 2024` is a title: it has words, and stands apart from the stacks.
fn is_title(line: &[u8], later: &Lines) -> bool {
    let mut later = Lines::new(later.rest());
    let stands_apart = later.next().is_some_and(<[u8]>::is_empty)
        && later.filter(|line| !line.is_empty()).take(3).any(|line| line.contains(&b';'));
    stands_apart && !line.contains(&b';') && last_word(line).0.contains(&b' ')
}

pub(super) fn sniff(head: &Head) -> bool {
    let weights = austin_mode(head).map_or(Weights::One, |(weights, _)| weights);
    let (mut stacks, mut nested, mut strays, mut wordy) = (0, 0, 0, 0);
    for line in stack_lines(head) {
        match split_line(line, weights).filter(|_| !line.contains(&0)) {
            Some((stack, _)) => {
                stacks += 1;
                nested += usize::from(stack.contains(&b';'));
                wordy += usize::from(stack.iter().filter(|&&byte| byte == b' ').count() > 2);
            }
            None => strays += 1,
        }
    }
    // Prose and tables also have lines that end in a number.
    if nested > 0 { strays <= 4 * nested + 4 } else { stacks > strays && 2 * wordy <= stacks }
}

/// Two columns only if every line has them: in `main;worker 7 12` the 7 may be part of a name.
pub(super) fn sniff_differential(head: &Head) -> bool {
    let mut stacks = stack_lines(head).filter(|line| split_line(line, Weights::One).is_some()).peekable();
    stacks.peek().is_some()
        && stacks.all(|line| split_line(line, Weights::BeforeAndAfter).is_some())
        && sniff(head)
}

fn austin_mode(head: &Head) -> Option<(Weights, Vec<Metric>)> {
    let memory = Metric::new("memory", Unit::Bytes).of_kind(MetricKind::Net);
    match head.lines().take_while(|line| is_comment(line)).find_map(|line| line.strip_prefix(b"# mode: "))? {
        b"wall" => Some((Weights::Scaled(1e3), vec![Metric::wall()])),
        b"cpu" => Some((Weights::Scaled(1e3), vec![Metric::cpu()])),
        b"memory" => Some((Weights::Scaled(1.0), vec![memory])),
        b"full" => Some((Weights::Triple, vec![Metric::wall(), Metric::cpu(), memory])),
        _ => None,
    }
}

pub(super) fn read(source: &mut Source) -> Result<Builder, Fault> {
    match austin_mode(&Head::new(&source.head, source.complete)) {
        Some((weights, metrics)) => read_with(source, weights, metrics, 1.0),
        None => read_unlabelled(source, Weights::One),
    }
}

pub(super) fn read_differential(source: &mut Source) -> Result<Builder, Fault> {
    read_unlabelled(source, Weights::BeforeAndAfter)
}

/// For a file that does not say what its weights are. The user may.
fn read_unlabelled(source: &mut Source, weights: Weights) -> Result<Builder, Fault> {
    let (metric, scale) = source.detail.weights.map_or((Metric::weight(), 1.0), |stated| stated.metric());
    read_with(source, weights, vec![metric], scale)
}

fn read_with(
    source: &mut Source,
    weights: Weights,
    metrics: Vec<Metric>,
    scale: f64,
) -> Result<Builder, Fault> {
    let blank = source.builder(metrics);
    let new_worker = || (blank.clone(), Parser::default());
    let (mut builder, parsers) =
        source.read_stacks(&after_last_line, new_worker, |builder, parser, lines| {
            parser.parse(builder, lines, weights, scale)
        })?;
    if parsers.iter().any(|parser| parser.saw_one_column) {
        return Err(Fault::Broken("some lines have two weights and some have one; if the first is part of a name, use --from folded".into()));
    }
    if parsers.iter().any(|parser| parser.has_risen) && !parsers.iter().any(|parser| parser.is_unsorted) {
        builder.forget_timeline();
    }
    let costs = || builder.own_costs(0).iter().filter(|&&cost| cost != 0.0);
    let are_counts = costs().all(|cost| cost.fract() == 0.0 && *cost > 0.0)
        && 2 * costs().filter(|&&cost| cost < IMPLAUSIBLE_COUNT).count() >= costs().count();
    if are_counts && builder.metrics[0].is_weight() {
        builder.metrics[0] = Metric::samples().also(Metric::weight().name);
    }
    Ok(builder)
}

#[derive(Default)]
struct Parser {
    frames: Cache<Frame>,
    /// By the frames that name a process and a thread.
    threads: Cache<LabelsId>,
    /// For each frame of the previous stack: where it ends, and the state after it.
    trail: Vec<(usize, Position)>,
    /// Whether some stack sorts after the one before it, and whether some does not. Sorted lines are not in time order.
    has_risen: bool,
    is_unsorted: bool,
    saw_one_column: bool,
}

#[derive(Clone, Copy)]
struct Position {
    context: ContextId,
    labels: LabelsId,
    has_function: bool,
    is_austin: bool,
}

impl Parser {
    fn parse(&mut self, builder: &mut Builder, lines: &mut Lines, weights: Weights, scale: f64) {
        let (mut previous, mut at_start): (&[u8], _) = (&[], lines.is_first);
        let mut previous_line: &[u8] = &[];
        while let Some(line) = lines.find(|line| !is_comment(line)) {
            let is_title = std::mem::take(&mut at_start) && is_title(line, lines);
            let Some((stack, costs)) = split_line(line, weights).filter(|_| !is_title) else {
                self.saw_one_column |= weights == Weights::BeforeAndAfter
                    && line.contains(&b';')
                    && split_line(line, Weights::One).is_some()
                    && !lines.may_be_cut();
                lines.skip_stray();
                continue;
            };
            let stack = stack.trim_ascii_start();
            // Lines are usually sorted, so most frames are those of the line before.
            let shared = common_prefix(previous, stack);
            self.trail.truncate(self.trail.partition_point(|&(end, _)| end < shared));
            let (context, labels) = self.descend(builder, stack);
            builder.set_labels(labels);
            for (metric, cost) in costs.iter().enumerate().take(builder.metrics.len()) {
                builder.add(context, metric, cost * scale);
            }
            if weights == Weights::BeforeAndAfter {
                let earlier = builder.in_earlier_run(labels);
                builder.set_labels(earlier);
                builder.add(context, 0, costs[1] * scale);
            }
            if builder.detail.timeline && !previous_line.is_empty() {
                // Some tools sort by stack, and some by the whole line.
                let rises = stack != previous && (stack > previous || line > previous_line);
                (self.has_risen, self.is_unsorted) = (self.has_risen || rises, self.is_unsorted || !rises);
            }
            (previous, previous_line) = (stack, line);
        }
    }

    fn descend(&mut self, builder: &mut Builder, stack: &[u8]) -> (ContextId, LabelsId) {
        let outside = Position {
            context: ContextId::OUTSIDE,
            labels: LabelsId::NONE,
            has_function: false,
            is_austin: false,
        };
        let (mut start, mut at) = self.trail.last().map_or((0, outside), |&(end, at)| (end + 1, at));
        while start < stack.len() {
            let from = start + if at.has_function { 0 } else { frames::quoted_length(&stack[start..]) };
            let end = memchr::memchr(b';', &stack[from..]).map_or(stack.len(), |length| from + length);
            let raw = stack[start..end].trim_ascii();
            at.is_austin |= start == 0 && frames::is_austin_start(stack);
            let thread = (!at.has_function).then(|| frames::thread_name(raw, at.is_austin)).flatten();
            if thread.is_some() {
                if builder.wants_labels() {
                    let start = &stack[..end];
                    at.labels = self.threads.get(start, || labels(builder, start, &self.trail, at.is_austin));
                }
            } else {
                let line = match self.frames.get(raw, || frames::resolve(builder, raw, at.is_austin)) {
                    Frame::Function(function, line) => {
                        at = Position {
                            context: builder.child(at.context, function),
                            has_function: true,
                            ..at
                        };
                        line
                    }
                    Frame::Line(line) => line,
                    Frame::Nothing => 0,
                };
                at.context = builder.enter_site(at.context, || Site::at_line(line));
            }
            self.trail.push((end, at));
            start = end + 1;
        }
        (builder.or_no_stack(at.context), at.labels)
    }
}

/// `start` holds the frames before the first function, and `trail` says where all but the last of them end.
fn labels(builder: &mut Builder, start: &[u8], trail: &[(usize, Position)], is_austin: bool) -> LabelsId {
    let ends = trail.iter().map(|&(end, _)| end).chain([start.len()]);
    let starts = std::iter::once(0).chain(ends.clone().map(|end| end + 1));
    let name = |(from, to): (usize, usize)| frames::thread_name(start[from..to].trim_ascii(), is_austin);
    let names: Vec<&[u8]> = starts.zip(ends).filter_map(name).collect();
    let process = names.iter().rfind(|name| frames::is_process(name, is_austin)).copied().unwrap_or_default();
    // Threads of several processes share names, so a thread's holds its process's.
    builder.labels([(key::THREAD, &names.join(&b' ')[..]), (key::PROCESS, process)])
}

fn common_prefix(a: &[u8], b: &[u8]) -> usize {
    const BLOCK: usize = 32;
    let blocks =
        a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0).take_while(|(a, b)| a == b).count()
            * BLOCK;
    blocks + a[blocks..].iter().zip(&b[blocks..]).take_while(|(a, b)| a == b).count()
}
