//! A progress bar for reads that last.

use std::io::IsTerminal;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::input::Progress;

/// Quicker reads show nothing.
const PATIENCE: Duration = Duration::from_millis(400);
const TICK: Duration = Duration::from_millis(100);

/// Runs `read`, and meanwhile shows `progress` if standard error is a terminal.
pub(super) fn show<T>(progress: &Progress, read: impl FnOnce() -> T) -> T {
    if !std::io::stderr().is_terminal() {
        return read();
    }
    let (still_reading, finished) = channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut bar: Option<ProgressBar> = None;
            while finished.recv_timeout(if bar.is_some() { TICK } else { PATIENCE })
                == Err(RecvTimeoutError::Timeout)
            {
                let (read, known) = (progress.bytes_read.load(Relaxed), progress.bytes_known.load(Relaxed));
                let template = if read <= known && known > 0 {
                    "reading {bar:30} {bytes} of {total_bytes}"
                } else {
                    "reading {spinner} {bytes}"
                };
                let bar = bar.get_or_insert_with(|| ProgressBar::new(known));
                if let Ok(style) = ProgressStyle::with_template(template) {
                    bar.set_style(style);
                }
                bar.set_length(known);
                bar.set_position(read);
            }
            if let Some(bar) = &bar {
                bar.finish_and_clear();
            }
        });
        let _still_reading = still_reading;
        read()
    })
}
