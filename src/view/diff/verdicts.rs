//! Which functions changed by more than noise. `docs/diff.md` gives the method.

use super::drift::Machine;
use super::runs::{Basis, Batch, Quantity, Runs, root, root_variance};
use super::spread::{self, have_same_calls};
use super::statistics::{Test, Variance, holm};
use super::{FALSE_ALARM_RATE, Verdict};
use crate::profile::FunctionId;
use crate::view::{Compared, Costs};

/// The chance that any function of an unchanged program is said to have improved.
const FALSE_PRAISE_RATE: f64 = 0.01;
/// The same for calls, which rarely vary at all, and so need little.
const FALSE_CALLS_RATE: f64 = 0.002;
/// This part of the allowance goes to self costs, by this power of their size. The heaviest function is the noisiest,
/// and with that much more allowance it shows about the same growth in milliseconds as a light one. The rest goes
/// to self costs and totals by plain size.
const HEAVY_PART: f64 = 0.9;
const HEAVY_POWER: i32 = 4;
/// A library's code rarely changes between two runs, so it has this much of the allowance of own code.
const LIBRARY_WEIGHT: f64 = 0.25;
/// Code layout and caches move a function's time by about this part, the same way in every run of one build.
const BUILD_EFFECT: f64 = 0.02;
/// More calls account for a cost's growth if they would explain it to within this factor, or if both at least doubled.
const CALLS_TOLERANCE: f64 = 3.0;
/// A function with this much of the change in the total, beyond the drift, has most of it.
const MOST_OF_TOTAL: f64 = 2.0 / 3.0;

/// The verdicts on every function.
#[derive(Clone)]
pub(super) struct Verdicts {
    pub own: Vec<Verdict>,
    pub inclusive: Vec<Verdict>,
    /// The factor by which all functions grew alike, for which none is blamed.
    pub drift: f64,
}

impl Verdicts {
    pub fn new(costs: &Costs, runs: &mut Runs) -> Self {
        let witnesses = spread::witnesses(costs, runs);
        let machine = Machine::measure(costs, runs, &witnesses);
        let same = vec![Verdict::Same; costs.totals.now.costs.len()];
        let mut verdicts = Self { own: same.clone(), inclusive: same, drift: machine.drift };
        verdicts.judge_costs(costs, runs, &machine);
        verdicts.judge_calls(costs, runs);
        // A total is noisier than the self cost within it, but has changed if that is most of its change.
        for id in costs.functions() {
            let (own, inclusive) =
                (verdicts.excess(costs.of(id).own()), verdicts.excess(costs.of(id).inclusive()));
            if verdicts.own[id] != Verdict::Same && (0.5..=2.0).contains(&(inclusive / own)) {
                verdicts.set(costs, Quantity::Inclusive(id), verdicts.own[id]);
            }
        }
        verdicts
    }

    /// The part of a change that the drift does not explain. It is never more than the change itself.
    pub fn excess(&self, cost: Compared<f64>) -> f64 {
        let (change, unexplained) = (cost.change(), cost.now - self.drift * cost.before.unwrap_or(0.0));
        unexplained.max(change.min(0.0)).min(change.max(0.0))
    }

    /// Once the total has really changed, so has every function's total that holds most of that change.
    pub fn share(&mut self, costs: &Costs, verdict: Verdict) {
        for id in costs.functions() {
            if self.excess(costs.of(id).inclusive()) / costs.total().change() >= MOST_OF_TOTAL {
                self.set(costs, Quantity::Inclusive(id), verdict);
            }
        }
    }

    /// A verdict holds only if the figures that are shown went the same way.
    fn set(&mut self, costs: &Costs, quantity: Quantity, verdict: Verdict) {
        let cost = measured(costs, quantity);
        if cost.size() > 1e-9 * cost.larger() && Verdict::of(cost.change()) == verdict {
            match quantity {
                Quantity::Own(id) => self.own[id] = verdict,
                Quantity::Inclusive(id) => self.inclusive[id] = verdict,
            }
        }
    }

    fn judge_costs(&mut self, costs: &Costs, runs: &Runs, machine: &Machine) {
        let quantities: Vec<Quantity> = costs
            .functions()
            .flat_map(|id| [Quantity::Own(id), Quantity::Inclusive(id)])
            .filter(|&quantity| measured(costs, quantity).larger() > 0.0)
            .collect();
        let weights = weights(costs, &quantities);
        let chances: Vec<[f64; 2]> =
            quantities.iter().map(|&quantity| chances(runs, machine, quantity)).collect();
        // One traced run a side has no second test to catch what the scatter lets through.
        let caution = if runs.basis() == Basis::Unknown { 0.5 } else { 1.0 };
        let directions =
            [(Verdict::Grew, FALSE_ALARM_RATE - FALSE_CALLS_RATE), (Verdict::Shrank, FALSE_PRAISE_RATE)];
        for (direction, (verdict, allowance)) in directions.into_iter().enumerate() {
            let test = |(chances, &weight): (&[f64; 2], &f64)| Test { chance: chances[direction], weight };
            let tests: Vec<Test> = chances.iter().zip(&weights).map(test).collect();
            for index in holm(&tests, caution * allowance) {
                self.set(costs, quantities[index], verdict);
            }
        }
    }

    /// Calls have almost no noise, so they vouch for a change in cost that is too small to show by itself.
    fn judge_calls(&mut self, costs: &Costs, runs: &Runs) {
        if costs.study.sides.iter().any(|side| side.calls.is_none()) {
            return;
        }
        let calls = |id: FunctionId| costs.of(id).map(|cost| cost.calls.unwrap_or(0.0));
        let functions: Vec<FunctionId> = costs.functions().filter(|&id| calls(id).size() > 0.0).collect();
        let test = |&id: &FunctionId| {
            let one_run = runs.variance(|batch| batch.costs[id].calls.unwrap_or(0.0));
            let difference = Variance { value: one_run.value * runs.difference_factor(), ..one_run };
            Test { chance: 2.0 * difference.chance_of(calls(id).size()), weight: 1.0 }
        };
        for index in holm(&functions.iter().map(test).collect::<Vec<_>>(), FALSE_CALLS_RATE) {
            let (id, calls) = (functions[index], calls(functions[index]));
            if have_same_calls(calls.map(|&calls| Some(calls))) {
                continue;
            }
            for quantity in [Quantity::Own(id), Quantity::Inclusive(id)] {
                let cost = measured(costs, quantity);
                let cost_per_call = match calls.before {
                    Some(before) if before > 0.0 => cost.before.unwrap_or(0.0) / before,
                    _ => cost.now / calls.now,
                };
                let accounted = calls.change() * cost_per_call / self.excess(cost);
                let has_doubled =
                    self.excess(cost).abs() >= cost.larger() / 2.0 && calls.size() >= calls.larger() / 2.0;
                if (1.0 / CALLS_TOLERANCE..=CALLS_TOLERANCE).contains(&accounted)
                    || (has_doubled && accounted > 0.0)
                {
                    self.set(costs, quantity, Verdict::of(cost.change()));
                }
            }
        }
    }
}

fn measured(costs: &Costs, quantity: Quantity) -> Compared<f64> {
    costs.totals.map(|totals| quantity.of(&totals.costs))
}

/// Each quantity's part of the allowance. It goes by the cost of both sides together, which does not favour a change.
fn weights(costs: &Costs, quantities: &[Quantity]) -> Vec<f64> {
    let parts = |&quantity: &Quantity| {
        let share = measured(costs, quantity).iter().map(|cost| cost.abs()).sum::<f64>() / costs.whole();
        let interest = if costs.study.is_library(quantity.function()) { LIBRARY_WEIGHT } else { 1.0 };
        let heavy = if matches!(quantity, Quantity::Own(_)) { share.powi(HEAVY_POWER) } else { 0.0 };
        (interest * heavy, interest * share)
    };
    let parts: Vec<(f64, f64)> = quantities.iter().map(parts).collect();
    let (all_heavy, all_plain) =
        parts.iter().fold((f64::MIN_POSITIVE, 0.0), |sum, part| (sum.0 + part.0, sum.1 + part.1));
    parts
        .iter()
        .map(|(heavy, plain)| HEAVY_PART * heavy / all_heavy + (1.0 - HEAVY_PART) * plain / all_plain)
        .collect()
}

/// The chances of so much growth, and of so much decline, in an unchanged program. A change must be unlikely both
/// by a moderated t-test and by sampling error, as far as each is known.
fn chances(runs: &Runs, machine: &Machine, quantity: Quantity) -> [f64; 2] {
    let cost = |batch: &Batch| quantity.of(&batch.costs) / batch.slowness;
    let (now, before) = (runs.now.mean(cost), runs.before.mean(cost));
    let one_run = machine.typical.moderate(runs.variance(|batch| root(cost(batch))));
    let size = (now + before).abs() / 2.0;
    let mut value = one_run.value * runs.difference_factor() + machine.unevenness(size);
    if runs.depend_on_machine && runs.basis() == Basis::Runs && one_run.value > 0.0 {
        value += root_variance(BUILD_EFFECT, size);
    }
    let change = root(now) - root(before);
    // Within one standard error nothing passes, and most functions are there, so the tails need not be summed.
    if change.powi(2) <= value.max(1e-18 * now.abs()) {
        return [1.0; 2];
    }
    let direction = usize::from(change < 0.0);
    let by_sampling =
        runs.sampling_chances(quantity, machine.drift).map_or(0.0, |chances| chances[direction]);
    let mut chances = [1.0; 2];
    chances[direction] = Variance { value, ..one_run }.chance_of(change.abs()).max(by_sampling);
    chances
}
