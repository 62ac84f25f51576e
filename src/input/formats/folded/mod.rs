//! Folded stacks: `main;parse;next_token 12`, with one weight or, in a difference, two.

mod frames;
mod line;
mod parser;
mod prose;

use foldhash::HashSet;
use line::{Weights, is_comment, is_title, split_line};
use parser::{Findings, Layout, Parser};
use prose::{Look, first_frame, look};

use crate::input::Fault;
use crate::input::admit::Standing;
use crate::input::chunks::after_last_line;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, Metric, MetricKind, Unit, text};

/// A file whose typical stack weighs this much holds periods or times, not counts of samples.
const IMPLAUSIBLE_COUNT: f64 = 1000.0;
/// How much of a skipped line a warning quotes.
const QUOTED_BYTES: usize = 60;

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

pub(super) fn sniff(head: &Head) -> bool {
    let weights = austin_mode(head).map_or(Weights::One, |(weights, _)| weights);
    let (mut flat, mut nested, mut strays) = (0, 0, 0);
    for line in stack_lines(head) {
        match split_line(line, weights).filter(|(stack, _)| !line.contains(&0) && look(stack) != Look::Prose)
        {
            Some((stack, _)) if stack.contains(&b';') => nested += 1,
            Some(_) => flat += 1,
            None => strays += 1,
        }
    }
    // Prose and tables also have lines that end in a number.
    if nested > 0 { strays <= 4 * nested + 4 } else { flat > strays }
}

/// In `main;worker 7 12` the 7 may be part of a name. It is a weight only if every line has two, and no
/// stack is then listed twice.
pub(super) fn sniff_differential(head: &Head) -> bool {
    stacks_before_two_weights(head).is_some_and(|stacks| are_distinct(&stacks)) && sniff(head)
}

/// The stacks of the head, if there are some and each line ends in two numbers.
fn stacks_before_two_weights<'a>(head: &Head<'a>) -> Option<Vec<&'a [u8]>> {
    let is_stack =
        |line: &&[u8]| split_line(line, Weights::One).is_some_and(|(stack, _)| look(stack) != Look::Prose);
    let stack = |line| Some(split_line(line, Weights::BeforeAndAfter)?.0);
    stack_lines(head)
        .filter(is_stack)
        .map(stack)
        .collect::<Option<Vec<_>>>()
        .filter(|stacks| !stacks.is_empty())
}

fn are_distinct(stacks: &[&[u8]]) -> bool {
    stacks.iter().collect::<HashSet<_>>().len() == stacks.len()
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
    let head = Head::new(&source.head, source.complete);
    if let Some((weights, metrics)) = austin_mode(&head) {
        return read_with(source, weights, metrics, 1.0);
    }
    let is_ambiguous = stacks_before_two_weights(&head).is_some_and(|stacks| !are_distinct(&stacks));
    let mut builder = read_unlabelled(source, Weights::One)?;
    if is_ambiguous {
        builder.warn(
            "each line ends in two numbers, and the first is taken as part of a name, \
             since a comparison would list no stack twice",
        );
    }
    Ok(builder)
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
    // Fractions add up differently in another order.
    let has_fraction = |(_, costs): (_, [f64; 3])| costs.iter().any(|cost| (cost * scale).fract() != 0.0);
    let head = Head::new(&source.head, source.complete);
    let is_sequential = stack_lines(&head).filter_map(|line| split_line(line, weights)).any(has_fraction);
    if is_sequential {
        source.threads = 1;
    }
    let (layout, blank) = (Layout { weights, scale, is_sequential }, source.builder(metrics));
    let new_worker = || (blank.clone(), Parser::default());
    let (mut builder, parsers) =
        source.read_stacks(&after_last_line, new_worker, |builder, parser, lines| {
            parser.parse(builder, lines, layout)
        })?;
    let mut found =
        parsers.into_iter().map(|parser| parser.found).reduce(Findings::merge).unwrap_or_default();
    if found.saw_one_column {
        return Err(Fault::Broken("some lines have two weights and some have one; if the first is part of a name, use --from folded".into()));
    }
    add_held_lines(&mut builder, &mut found, weights);
    if found.has_risen && !found.is_unsorted {
        builder.forget_timeline();
    }
    let costs = || builder.own_costs(0).iter().filter(|&&cost| cost != 0.0);
    let are_counts = costs().all(|cost| cost.fract() == 0.0 && *cost > 0.0)
        && 2 * costs().filter(|&&cost| cost < IMPLAUSIBLE_COUNT).count() >= costs().count();
    if are_counts && builder.metrics[0].is_weight() {
        builder.metrics[0] = Metric::samples().also(Metric::weight().name);
    }
    source.standing = Standing::Stacks { roots: found.roots, is_sure: found.stacks > found.strays };
    Ok(builder)
}

fn add_held_lines(builder: &mut Builder, found: &mut Findings, weights: Weights) {
    found.held.sort_by_key(|line| line.chunk);
    // A file of nothing but prose is read only when the user says that it is folded stacks.
    let (kept, skipped): (Vec<_>, Vec<_>) = found.held.iter().partition(|line| {
        !line.is_prose || found.roots.is_empty() || found.roots.contains(first_frame(&line.stack))
    });
    let mut parser = Parser::default();
    for line in kept {
        parser.add(builder, &[], &line.stack, line.costs, weights);
    }
    if let Some(first) = skipped.first() {
        let quote = text(&first.stack[..first.stack.len().min(QUOTED_BYTES)]);
        builder.warn(match skipped.len() {
            1 => format!("skipped a line that ends in a number but is no stack: {quote:?}"),
            count => format!("skipped {count} lines that end in a number but are no stacks, first {quote:?}"),
        });
    }
}
