//! Deciding, from where they stand in the whole profile, the packages and names that could be anyone's.

use super::clues::{Clue, Clues, Standing};
use super::known;
use crate::profile::{ContextId, Direction, Side};
use crate::symbols::name::Language;

/// A package is taken for the program, or for its other half, if this share of the cost enters it first.
const MOST: f64 = 0.5;
/// Top-level code with less than this share of the cost is a configuration file, and not the program.
const NEGLIGIBLE: f64 = 0.01;
/// A lone `main` only starts the real program if it passes this share of the cost to one package.
const NEARLY_ALL: f64 = 0.9;

/// By function: whether it is a library's.
pub(super) fn libraries(side: &Side, clues: &Clues) -> Vec<bool> {
    let mut guess = Guess {
        side,
        clues,
        own_packages: clues.packages.values().map(|package| package.standing == Standing::Open).collect(),
        own_bare: vec![true; clues.clues.len()],
        owns_interpreter: false,
    };
    if clues.has_managed_runtime {
        guess.drop_native_packages();
    }
    let is_rust_program = guess.follow_entry_points();
    guess.drop_dependencies();
    if clues.has_managed_runtime || is_rust_program {
        guess.own_bare.fill(false);
    } else {
        guess.drop_bare_names_within_libraries();
    }
    if !guess.has_own_code() {
        guess.adopt_the_program();
    }
    (0..clues.clues.len()).map(|index| !guess.is_own(index) && clues.clues[index] != Clue::StandIn).collect()
}

struct Guess<'a> {
    side: &'a Side,
    clues: &'a Clues<'a>,
    /// By package.
    own_packages: Vec<bool>,
    /// By function. It counts only for those with bare names.
    own_bare: Vec<bool>,
    owns_interpreter: bool,
}

impl Guess<'_> {
    fn is_own(&self, function: usize) -> bool {
        match self.clues.clues[function] {
            Clue::Own => true,
            Clue::StandIn | Clue::Library | Clue::Sealed => false,
            Clue::Interpreter => self.owns_interpreter,
            Clue::Package(package) => self.own_packages[package],
            Clue::Bare => self.own_bare[function],
        }
    }

    fn function_at(&self, context: ContextId) -> usize {
        self.side.contexts[context].function.index()
    }

    fn package_at(&self, context: ContextId) -> Option<usize> {
        match self.clues.clues[self.function_at(context)] {
            Clue::Package(package) => Some(package),
            _ => None,
        }
    }

    /// C++ that shows beside a JVM's methods is the JVM.
    fn drop_native_packages(&mut self) {
        for (is_own, (language, _)) in self.own_packages.iter_mut().zip(self.clues.packages.keys()) {
            *is_own &= *language != Language::Native;
        }
    }

    /// Where the entry point's package shows, and the language keeps a program under one name, the packages that
    /// are not its kin are libraries. Returns whether the entry point is Rust's.
    fn follow_entry_points(&mut self) -> bool {
        let packages = &self.clues.packages;
        let keys: Vec<_> = packages.keys().collect();
        // C++ programs have many namespaces, and a framework's `main` is not the program's.
        let is_entry = |&index: &usize| match keys[index].0 {
            Language::Native => packages[index].is_entry && self.clues.has_rust,
            _ => packages[index].is_entry && packages[index].standing == Standing::Open,
        };
        let entries: Vec<usize> = (0..packages.len()).filter(is_entry).collect();
        for (index, (language, name)) in keys.iter().enumerate() {
            let mut rivals = entries.iter().filter(|&&entry| keys[entry].0 == *language).peekable();
            if rivals.peek().is_some() && packages[index].standing != Standing::Installed {
                self.own_packages[index] = rivals.any(|&entry| are_kin(*language, name, &keys[entry].1));
            }
        }
        if !entries.is_empty() {
            self.follow_thin_entry_point();
        }
        entries.iter().any(|&entry| keys[entry].0 == Language::Native)
    }

    /// A `main` that only calls the real program, in a package of another name, makes that package own code too.
    fn follow_thin_entry_point(&mut self) {
        let mut own = (0..self.clues.clues.len())
            .filter(|&index| matches!(self.clues.clues[index], Clue::Package(_)) && self.is_own(index));
        if !own.all(|index| self.side.functions[index].parsed_name().is_main()) {
            return;
        }
        let entered = self.cost_entering_first(|package| !self.own_packages[package]);
        if let Some((package, cost)) = heaviest(&entered)
            && cost >= NEARLY_ALL * self.side.total()
            && self.clues.packages[package].standing == Standing::Open
        {
            self.own_packages[package] = true;
        }
    }

    /// A package that only the program's libraries call, and that calls no other package, is their dependency.
    /// A framework is different: it stands above the program, and what it calls may be the program.
    fn drop_dependencies(&mut self) {
        let packages = &self.clues.packages;
        let is_open = |package: usize| self.own_packages[package] && !packages[package].is_entry;
        if !(0..packages.len()).any(is_open) || self.own_packages.iter().all(|&is_own| is_own) {
            return;
        }
        let functions = &self.side.functions;
        // A lone script starts frameworks just as a server does.
        let is_in_own_package = |context: ContextId| {
            let file = functions[self.function_at(context)].file.as_deref();
            self.package_at(context).is_some_and(|package| self.own_packages[package])
                && file.is_none_or(|file| file.contains(['/', '\\']))
        };
        let mut is_passable = self.own_packages.clone();
        for package in self.packages_in(&self.reach(|context| !is_in_own_package(context))) {
            is_passable[package] = true;
        }
        let mut stays = vec![false; packages.len()];
        let within_reach =
            self.reach(|context| self.package_at(context).is_none_or(|package| is_passable[package]));
        for package in self.packages_in(&within_reach) {
            stays[package] = true;
        }
        let mut is_called = vec![false; packages.len()];
        for link in &self.side.links {
            let Some(callee) = self.package_at(link.to) else { continue };
            is_called[callee] = true;
            if let Some(caller) = link.caller().and_then(|caller| self.package_at(caller)) {
                stays[caller] |= caller != callee;
            }
        }
        for (index, is_own) in self.own_packages.iter_mut().enumerate() {
            *is_own &= stays[index] || !is_called[index] || packages[index].is_entry;
        }
    }

    /// Stacks with no modules tell the kernel's and the C library's helpers only by where they are called.
    fn drop_bare_names_within_libraries(&mut self) {
        let clues = &self.clues.clues;
        let is_unplaced =
            |index: usize| clues[index] == Clue::Bare && self.side.functions[index].module.is_none();
        if !clues.contains(&Clue::Sealed) || !(0..clues.len()).any(is_unplaced) {
            return;
        }
        let outside = self.reach(|context| clues[self.function_at(context)] != Clue::Sealed);
        for is_outside in [false, true] {
            for context in self.side.context_ids().filter(|&context| outside[context] == is_outside) {
                let function = self.function_at(context);
                self.own_bare[function] = is_outside || !is_unplaced(function);
            }
        }
    }

    fn has_own_code(&self) -> bool {
        let functions = &self.side.functions;
        let mut own = (0..self.clues.clues.len()).filter(|&index| self.is_own(index)).peekable();
        if own.peek().is_none() {
            return false;
        }
        if own.any(|index| !functions[index].parsed_name().is_nameless()) {
            return true;
        }
        let links = self.side.links.iter().zip(&self.side.columns[self.side.shown].flow);
        let cost: f64 =
            links.filter(|(link, _)| self.is_own(self.function_at(link.to))).map(|(_, flow)| flow).sum();
        cost >= NEGLIGIBLE * self.side.total()
    }

    /// With no other own code, the program is the package that the cost enters first, wherever it is installed.
    fn adopt_the_program(&mut self) {
        let packages = &self.clues.packages;
        let keys: Vec<_> = packages.keys().collect();
        let is_framework: Vec<bool> =
            keys.iter().map(|(language, name)| known::is_well_known(*language, name)).collect();
        let credited = |mut costs: Vec<f64>| {
            // Callbacks start new stacks within a program's dependencies.
            for (index, package) in packages.values().enumerate() {
                if let Some(host) = package.host {
                    costs[host] += std::mem::take(&mut costs[index]);
                }
            }
            costs
        };
        let entered = credited(self.cost_entering_first(|_| true));
        let past_frameworks = credited(self.cost_entering_first(|package| !is_framework[package]));
        let served =
            heaviest(&past_frameworks).filter(|&(_, cost)| cost >= MOST * entered.iter().sum::<f64>());
        let Some((program, _)) = served.or(heaviest(&entered)) else {
            self.owns_interpreter = true;
            return;
        };
        for (is_own, (language, name)) in self.own_packages.iter_mut().zip(&keys) {
            *is_own |= are_kin(*language, name, &keys[program].1);
        }
    }

    /// By package: the cost of the stacks on which it is the outermost of those that `counts`.
    fn cost_entering_first(&self, counts: impl Fn(usize) -> bool) -> Vec<f64> {
        let counted = |context| self.package_at(context).filter(|&package| counts(package));
        let mut costs = vec![0.0; self.clues.packages.len()];
        if costs.is_empty() {
            return costs;
        }
        let above = self.reach(|context| counted(context).is_none());
        for (link, flow) in self.side.links.iter().zip(&self.side.columns[self.side.shown].flow) {
            if let Some(package) = counted(link.to)
                && link.caller().is_none_or(|caller| above[caller])
            {
                costs[package] += flow.abs();
            }
        }
        costs
    }

    /// By context: whether a walk from the roots gets there, stepping only where it `enters`.
    fn reach(&self, enters: impl Fn(ContextId) -> bool) -> Vec<bool> {
        self.side.reach(Direction::Down, [ContextId::OUTSIDE], enters)
    }

    fn packages_in(&self, contexts: &[bool]) -> impl Iterator<Item = usize> {
        self.side
            .context_ids()
            .filter(|&context| contexts[context])
            .filter_map(|context| self.package_at(context))
    }
}

fn heaviest(costs: &[f64]) -> Option<(usize, f64)> {
    costs.iter().copied().enumerate().filter(|&(_, cost)| cost > 0.0).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Whether two packages are one project's, as `tally` and `tally_core` are, or `@babel/cli` and `@babel/core`.
fn are_kin(language: Language, one: &str, other: &str) -> bool {
    let separator = match language {
        Language::Native => '_',
        Language::JavaScript => '/',
        _ => return one == other,
    };
    one.split(separator).next() == other.split(separator).next()
}
