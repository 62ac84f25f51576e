//! When each thread was off the CPU, from the records of `perf record --switch-events`.

use std::ops::Range;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Turn {
    Out,
    In,
    Exit,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Switch {
    pub tid: u32,
    pub time: u64,
    pub pid: u32,
    pub turn: Turn,
}

/// A stretch of one thread's time.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Stretch {
    pub pid: u32,
    pub tid: u32,
    pub time: Range<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Sleeps {
    /// By thread and time.
    switches: Vec<Switch>,
    /// For each switch, whether a sample has given the stack of the sleep that it starts.
    is_claimed: Vec<bool>,
    end_of_recording: u64,
}

impl Sleeps {
    pub fn new(mut switches: Vec<Switch>) -> Self {
        let end_of_recording = switches.iter().map(|switch| switch.time).max().unwrap_or(0);
        // Thread 0 is every CPU's idle loop, and a thread that has died has the id -1.
        switches.retain(|switch| switch.tid != 0 && switch.tid != u32::MAX);
        switches.sort_unstable();
        // A recording of all CPUs goes on to show the switch with which a thread leaves for good.
        let mut exited = None;
        switches.retain(|switch| {
            exited = exited.filter(|&(tid, time)| tid == switch.tid && switch.time - time < LONGEST_EXIT);
            let is_alive = exited.is_none();
            if switch.turn == Turn::Exit {
                exited = Some((switch.tid, switch.time));
            }
            is_alive
        });
        Self { is_claimed: vec![false; switches.len()], switches, end_of_recording }
    }

    pub fn is_empty(&self) -> bool {
        self.switches.iter().all(|switch| switch.turn == Turn::Exit)
    }

    /// The sleep that a sample leads to, which was taken as its thread left the CPU. Each is given once.
    pub fn claim(&mut self, tid: u32, time: u64) -> Option<Stretch> {
        let index = self.switches.partition_point(|switch| (switch.tid, switch.time) < (tid, time));
        let sleep = self.stretch_from(index, Turn::Out).filter(|sleep| sleep.tid == tid)?;
        (!std::mem::replace(&mut self.is_claimed[index], true)).then_some(sleep)
    }

    /// The sleeps whose stacks are not known.
    pub fn unclaimed(&self) -> impl Iterator<Item = Stretch> {
        let indexes = (0..self.switches.len()).filter(|&index| !self.is_claimed[index]);
        indexes.filter_map(|index| self.stretch_from(index, Turn::Out))
    }

    /// The stretches on a CPU.
    pub fn runs(&self) -> impl Iterator<Item = Stretch> {
        (0..self.switches.len()).filter_map(|index| self.stretch_from(index, Turn::In))
    }

    /// The stretch that starts at a switch, if that is such a turn. Two alike in a row mean a lost record.
    fn stretch_from(&self, index: usize, turn: Turn) -> Option<Stretch> {
        let &Switch { pid, tid, time, .. } = self.switches.get(index).filter(|switch| switch.turn == turn)?;
        let end = match self.switches.get(index + 1).filter(|next| next.tid == tid) {
            Some(next) if next.turn == turn => return None,
            Some(next) => next.time,
            None => self.end_of_recording,
        };
        Some(Stretch { pid, tid, time: time..end })
    }
}

/// In nanoseconds. After this long, a thread with the id of one that exited is a new one.
const LONGEST_EXIT: u64 = 1_000_000_000;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sleep_lasts_until_its_thread_is_back_or_the_recording_ends() {
        use Turn::*;
        let turns =
            [(1, 10, Out), (1, 30, In), (1, 35, Out), (2, 5, In), (2, 20, Exit), (2, 21, Out), (3, 50, In)];
        let mut sleeps =
            Sleeps::new(turns.map(|(tid, time, turn)| Switch { tid, time, pid: 1, turn }).into());
        let times =
            |stretches: &mut dyn Iterator<Item = Stretch>| stretches.map(|at| at.time).collect::<Vec<_>>();
        assert_eq!(times(&mut sleeps.unclaimed()), [10..30, 35..50]);
        assert_eq!(times(&mut sleeps.runs()), [30..35, 5..20, 50..50]);
        assert_eq!(sleeps.claim(1, 9).map(|sleep| sleep.time), Some(10..30));
        assert_eq!((sleeps.claim(1, 9), sleeps.claim(1, 36), sleeps.claim(2, 21)), (None, None, None));
        assert_eq!(sleeps.unclaimed().count(), 1);
    }
}
