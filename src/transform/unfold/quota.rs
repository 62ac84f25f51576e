//! How much cost a function or a link in a cycle should get, and how much one walk gave it.

/// One review changes a pull by this factor at most, either way.
const BOLDEST_STEP: f64 = 4.0;
/// Keeps the odds finite for a quota of nothing or of everything, as a share of the cycle's cost.
const MARGIN: f64 = 2e-3;

#[derive(Clone)]
pub(super) struct Quota {
    /// Cost that is to pass through it at least once.
    wanted: f64,
    /// Whether that was measured. Otherwise it is only the most that can.
    pub is_certain: bool,
    got: f64,
    pull: f64,
    /// How often it is on the current stack.
    pub times: u32,
}

impl Default for Quota {
    fn default() -> Self {
        Self { wanted: 0.0, is_certain: false, got: 0.0, pull: 1.0, times: 0 }
    }
}

impl Quota {
    /// `whole` is the cost that enters the cycle.
    pub fn raise(&mut self, cost: f64, whole: f64) {
        self.wanted = (self.wanted + cost.abs()).min(whole);
    }

    pub fn enter(&mut self, cost: f64) {
        if self.times == 0 {
            self.got += cost;
        }
        self.times += 1;
    }

    pub fn leave(&mut self) {
        self.times -= 1;
    }

    /// It draws only stacks that it is not on yet.
    pub fn pull(&self) -> f64 {
        if self.times == 0 { self.pull } else { 1.0 }
    }

    /// Ends a walk, and returns by how much it missed. The next has `pull ← pull · odds(wanted) / odds(got)`.
    pub fn review(&mut self, whole: f64) -> f64 {
        let got = std::mem::take(&mut self.got);
        let odds = |cost: f64| (cost + MARGIN * whole) / ((whole - cost).max(0.0) + MARGIN * whole);
        let step = (odds(self.wanted) / odds(got)).clamp(1.0 / BOLDEST_STEP, BOLDEST_STEP);
        if step.is_finite() && (self.is_certain || step < 1.0) {
            self.pull *= step;
        }
        if self.is_certain { (self.wanted - got).abs() } else { 0.0 }
    }
}
