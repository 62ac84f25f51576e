//! Xdebug's profiles. It writes a block for every invocation as that returns, callees before their
//! caller, so reading the blocks backwards gives the whole call tree.

mod blocks;
mod callers;
mod fibers;
mod packed;
mod spool;
mod tree;

use blocks::Piece;
use tree::Run;

use super::{event_metric, header};
use crate::input::Fault;
use crate::input::chunks::before_last;
use crate::input::detect::Head;
use crate::input::source::Source;
use crate::profile::{Builder, Metric};

pub(in crate::input::formats) fn read_xdebug(source: &mut Source) -> Result<Builder, Fault> {
    let head = Head::new(&source.head, source.complete);
    let events = header(&head, b"events").unwrap_or(b"Time").split(|&byte| byte == b' ').take(packed::COSTS);
    // Before version 3, a bare `Time` is microseconds.
    let metric = |event: &[u8]| {
        if event == b"Time" { (Metric::wall().also("Time"), 1e3) } else { event_metric(event) }
    };
    let (metrics, scales): (Vec<Metric>, Vec<f64>) = events.map(metric).unzip();
    let blank = source.builder(metrics);

    let mut run = Run::default();
    let boundary = |text: &[u8]| before_last(text, |line| line.starts_with(b"fl="));
    let (_, tally) = source.map_chunks(
        &boundary,
        || (),
        |(), lines| {
            if blank.collects_sites() { blocks::parse::<true>(lines) } else { blocks::parse::<false>(lines) }
        },
        |_, pieces: Vec<Piece>, emit| {
            for (index, piece) in pieces.into_iter().enumerate() {
                if index > 0 {
                    emit(std::mem::take(&mut run).build(blank.clone(), &scales)?)?;
                }
                run.push(piece)?;
            }
            Ok(())
        },
    )?;
    let mut builder = run.build(blank, &scales)?;
    tally.report(&mut builder);
    Ok(builder)
}
