//! What each kind of event measures.

use super::chunk::Chunk;
use crate::profile::Unit;

/// What async-profiler means by an interval of 0, in nanoseconds.
const DEFAULT_CPU_INTERVAL: f64 = 10e6;
const DEFAULT_WALL_INTERVAL: f64 = 50e6;

/// The first that a recording has is its default.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Measure {
    Cpu,
    /// Samples that stand for no known time. The JDK samples only a few threads at each tick, and only in Java code.
    Java,
    Wall,
    /// Threads in native code, which are mostly blocked.
    Native,
    Alloc,
    /// Allocations that took a new buffer or fitted none. The JDK can record these beside its allocation samples.
    Buffers,
    Live,
    Malloc,
    Lock,
    NativeLock,
    Park,
}

pub(super) const MEASURES: usize = Measure::LAST as usize + 1;

impl Measure {
    pub const LAST: Self = Self::Park;

    pub fn name_and_unit(self) -> (&'static str, Option<Unit>) {
        match self {
            Self::Cpu => ("cpu", Some(Unit::Nanoseconds)),
            Self::Java => ("java", None),
            Self::Wall => ("wall", Some(Unit::Nanoseconds)),
            Self::Native => ("native", None),
            Self::Alloc => ("alloc", Some(Unit::Bytes)),
            Self::Buffers => ("alloc-tlab", Some(Unit::Bytes)),
            Self::Live => ("live", Some(Unit::Bytes)),
            Self::Malloc => ("malloc", Some(Unit::Bytes)),
            Self::Lock => ("lock", Some(Unit::Nanoseconds)),
            Self::NativeLock => ("native-lock", Some(Unit::Nanoseconds)),
            Self::Park => ("park", Some(Unit::Nanoseconds)),
        }
    }
}

/// Where an event's cost comes from. Fields go by their index.
#[derive(Clone, Copy)]
pub(super) enum Cost {
    /// Nanoseconds for each sample.
    Interval(f64),
    Ticks(usize),
    /// The first of two fields that is not 0.
    Bytes(usize, usize),
}

/// How async-profiler was set up. The JDK has none of these settings.
#[derive(Default)]
pub(super) struct Settings {
    is_async_profiler: bool,
    event: String,
    interval: Option<f64>,
    wall: Option<f64>,
}

impl Settings {
    /// async-profiler states its settings only in a recording's first chunk.
    pub fn update(&mut self, chunk: &Chunk) {
        let is_async_profiler = chunk.schema.classes.iter().any(|class| class.name.starts_with("profiler."));
        if !is_async_profiler || chunk.settings().next().is_some() {
            *self = Self { is_async_profiler, ..Self::default() };
        }
        for (name, value) in chunk.settings() {
            let nanoseconds = value.parse::<u64>().ok().map(|number| number as f64);
            match name.as_str() {
                "event" => self.event = value,
                "interval" => self.interval = nanoseconds,
                "wall" => self.wall = nanoseconds,
                _ => {}
            }
        }
    }

    /// Whether `jdk.ExecutionSample` holds wall samples beside others. Only those have a thread state then.
    pub fn mixes_wall_samples(&self) -> bool {
        self.wall.is_some() && self.event != "wall"
    }

    pub fn wall_samples(&self) -> (Measure, Cost) {
        let interval = self.wall.or(self.interval).filter(|&interval| interval > 0.0);
        (Measure::Wall, Cost::Interval(interval.unwrap_or(DEFAULT_WALL_INTERVAL)))
    }

    fn execution_samples(&self) -> (Measure, Cost) {
        match self.event.as_str() {
            "cpu" | "cpu-clock" | "itimer" | "ctimer" => {
                let interval = self.interval.filter(|&interval| interval > 0.0);
                (Measure::Cpu, Cost::Interval(interval.unwrap_or(DEFAULT_CPU_INTERVAL)))
            }
            "wall" => self.wall_samples(),
            "" if self.wall.is_some() => self.wall_samples(),
            _ => (Measure::Java, Cost::Interval(0.0)),
        }
    }

    /// What an event measures, if it is one that is read. `field` finds a field of it.
    pub fn measure(&self, event: &str, field: impl Fn(&str) -> Option<usize>) -> Option<(Measure, Cost)> {
        let bytes = |name| field(name).map(|field| Cost::Bytes(field, field));
        let duration = || field("duration").map(Cost::Ticks);
        Some(match event {
            "jdk.ExecutionSample" => self.execution_samples(),
            "jdk.CPUTimeSample" => (Measure::Cpu, Cost::Ticks(field("samplingPeriod")?)),
            "jdk.NativeMethodSample" => (Measure::Native, Cost::Interval(0.0)),
            "profiler.WallClockSample" => self.wall_samples(),
            "jdk.ObjectAllocationSample" => (Measure::Alloc, bytes("weight")?),
            "jdk.ObjectAllocationInNewTLAB" => {
                (Measure::Buffers, Cost::Bytes(field("tlabSize")?, field("allocationSize")?))
            }
            "jdk.ObjectAllocationOutsideTLAB" => (Measure::Buffers, bytes("allocationSize")?),
            "profiler.LiveObject" => (Measure::Live, bytes("allocationSize")?),
            "profiler.Malloc" => (Measure::Malloc, bytes("size")?),
            "jdk.JavaMonitorEnter" => (Measure::Lock, duration()?),
            "profiler.NativeLock" => (Measure::NativeLock, duration()?),
            // async-profiler records only parks on locks. The JDK's include every idle pool.
            "jdk.ThreadPark" if self.is_async_profiler => (Measure::Lock, duration()?),
            "jdk.ThreadPark" => (Measure::Park, duration()?),
            _ => return None,
        })
    }
}
