//! Finding the functions whose self cost is time spent waiting for work.

use crate::profile::{ContextId, Direction, Function, Metric, MetricKind, Origin, Side};
use crate::symbols::name::last_word;

/// A function that is idle only because of its callers must have this share of the cost. Less is bookkeeping.
const NOTABLE: f64 = 0.002;

/// Samples that do not say what they measure are taken for CPU time unless this share of them is idle.
const IDLE_IN_WALL_TIME: f64 = 0.05;

/// How much of a function is waiting.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Waiting {
    /// It and all that it calls.
    Wholly,
    /// Its self cost: it waits in code that the profiler does not see, and calls the work that arrives.
    Itself,
    /// As `Wholly`, among the threads that a sampler sees. In the one thread that a tracer follows, a sleep
    /// delays the job.
    Asleep,
    /// Whatever waits below it is waiting for an answer, which is part of the work.
    ForData,
}

/// By function: whether most of its self cost is idle. Own functions never are.
pub(super) fn idle_functions(side: &Side, library: &[bool]) -> Vec<bool> {
    let functions = &side.functions;
    if !counts_waiting(side) {
        return vec![false; functions.len()];
    }
    let is_traced = side.calls.is_some();
    let has_python_loop = || functions.iter().any(|function| function.name.ends_with("_run_once"));
    let wait_of =
        |(function, &is_library): (&Function, &bool)| match is_library.then(|| waiting(function))?? {
            Waiting::Asleep => (!is_traced).then_some(Waiting::Wholly),
            // uvloop waits within asyncio's `run`, which otherwise does not wait.
            Waiting::Itself if function.name.ends_with("run") && has_python_loop() => None,
            wait => Some(wait),
        };
    let waits: Vec<Option<Waiting>> = functions.iter().zip(library).map(wait_of).collect();
    let mut idle: Vec<bool> =
        waits.iter().map(|wait| wait.is_some_and(|wait| wait != Waiting::ForData)).collect();
    if !idle.contains(&true) {
        return idle;
    }
    let wait_at = |context: ContextId| waits[side.contexts[context].function];
    let is_library = |context: ContextId| library[side.contexts[context].function];
    // Without stacks, a function that waits for data anywhere would seem to do so everywhere.
    let reads =
        side.context_ids().filter(|&context| side.has_stacks && wait_at(context) == Some(Waiting::ForData));
    let reading = side.reach(Direction::Down, reads, is_library);
    let waits_wholly = |context: ContextId| wait_at(context) == Some(Waiting::Wholly) && !reading[context];
    let below =
        side.reach(Direction::Down, side.context_ids().filter(|&context| waits_wholly(context)), is_library);

    // By function: its idle self cost, less the rest of its self cost.
    let mut balance = vec![0.0; functions.len()];
    let own = &side.columns[side.shown].own;
    for (link, share) in side.links.iter().zip(side.shares(side.shown)) {
        let is_called_to_wait = link.caller().is_some_and(|caller| below[caller] || waits_wholly(caller));
        let function = side.contexts[link.to].function;
        let is_idle = !reading[link.to] && (idle[function] || (is_called_to_wait && library[function]));
        balance[function] += own[link.to] * if is_idle { share } else { -share };
    }
    let notable = NOTABLE * side.total();
    for (is_idle, balance) in idle.iter_mut().zip(balance) {
        *is_idle = if *is_idle { balance >= 0.0 } else { balance > notable };
    }
    let idle_contexts = side.context_ids().filter(|&context| idle[side.contexts[context].function]);
    let idle_cost: f64 = idle_contexts.map(|context| own[context]).sum();
    if !side.metrics.iter().any(is_wall) && idle_cost < IDLE_IN_WALL_TIME * side.total() {
        return functions.iter().map(|function| function.origin == Origin::Idle).collect();
    }
    idle
}

/// Whether the shown metric grows while a thread waits. Samples do, unless they are of something else.
fn counts_waiting(side: &Side) -> bool {
    let is_count = |metric: &Metric| matches!(metric.kind, MetricKind::Samples | MetricKind::Weight);
    is_wall(side.metric())
        || (is_count(side.metric())
            && (side.metrics.iter().any(is_wall) || side.metrics.iter().all(is_count)))
}

fn is_wall(metric: &Metric) -> bool {
    metric.is_called(&Metric::wall().name)
}

fn waiting(function: &Function) -> Option<Waiting> {
    use Waiting::{Asleep, ForData, Itself, Wholly};
    if function.origin == Origin::Idle {
        return Some(Wholly);
    }
    let word = last_word(&function.name, function.file.as_deref());
    let is_in = |places: &[&str]| {
        let file = function.file.as_deref().unwrap_or_default();
        places.iter().any(|place| function.name.contains(place) || file.ends_with(place))
    };
    let (waiting, applies) =
        match word.trim_start_matches('_').trim_start_matches("GI_").trim_start_matches('_') {
            // Event loops.
            "epoll_wait"
            | "epoll_pwait"
            | "epoll_pwait2"
            | "kevent"
            | "kevent64"
            | "epollWait"
            | "EpollWait"
            | "epollwait"
            | "GetQueuedCompletionStatus"
            | "GetQueuedCompletionStatusEx"
            | "mach_msg2_trap"
            | "mach_msg_trap"
            | "stream_select"
            | "netpoll"
            | "doSelect" => (Wholly, true),
            "select" => (Wholly, is_in(&["selectors.py", "windows_events.py", "IO.select", "NIO::Selector"])),
            "poll" | "control" => (Wholly, is_in(&["select.epoll", "select.kqueue", "KQueue."])),
            "run" => (Itself, is_in(&["asyncio/runners.py"])),
            "accept" | "accept4" | "accept0" => (
                Wholly,
                is_in(&["socket.py", "_socket.", "nio/ch", "nio.ch", "TCPServer"])
                    || (function.name == word && function.file.is_none()),
            ),
            // Sleeping.
            "sleep" | "Sleep" | "sleep0" | "sleepNanos0" | "usleep" | "nanosleep" | "clock_nanosleep"
            | "SleepEx" | "sigwait" | "sigsuspend" | "sigtimedwait" => {
                (Asleep, !is_in(&["asyncio/tasks.py", "tokio", "Mutex"]))
            }
            // Parked threads.
            "pthread_cond_wait"
            | "pthread_cond_timedwait"
            | "pthread_cond_clockwait"
            | "pthread_cond_wait_common"
            | "psynch_cvwait"
            | "workq_kernreturn"
            | "pthread_join"
            | "pthread_clockjoin_ex"
            | "sem_wait"
            | "new_sem_wait_slow64"
            | "NtWaitForWorkViaWorkerFactory"
            | "gopark"
            | "notesleep"
            | "notetsleep"
            | "notetsleepg"
            | "wait_for_tstate_lock"
            | "waitForReferencePendingList" => (Wholly, true),
            "park" | "park_timeout" => (Wholly, is_in(&["Unsafe", "std::thread", "Parker"])),
            "wait" | "wait0" | "Wait" | "wait_timeout" => {
                if is_in(&["psycopg/connection.py"]) {
                    (ForData, true)
                } else {
                    (
                        Wholly,
                        is_in(&[
                            "threading.py",
                            "lang/Object",
                            "lang.Object",
                            "ConditionVariable",
                            "Condvar",
                            "Threading.",
                        ]),
                    )
                }
            }
            "pop" | "join" => (Wholly, is_in(&["Queue#", "Thread#", "threading.py"])),
            "worker" => (Itself, is_in(&["concurrent/futures/thread.py"])),
            "get" => (Wholly, is_in(&["_queue.SimpleQueue"])),
            // A processor with nothing to run.
            "do_idle" | "cpu_idle" | "cpu_idle_loop" | "cpu_startup_entry" => (Wholly, true),
            "read" | "Read" | "implRead" | "readinto" | "recv_into" => (ForData, true),
            _ => return None,
        };
    applies.then_some(waiting)
}
