//! Annotations as JSON. `docs/annotate.md` describes it.

use serde_json::{Value, json};

use crate::profile::Function;
use crate::render::report::envelope;
use crate::render::units::exact;
use crate::view::Compared;
use crate::view::annotate::source::{Section, SourceView};
use crate::view::annotate::{Callee, Spot, Subject};

/// `object` with these costs, and in a comparison with the earlier ones under `before`.
fn with_costs(mut object: Value, costs: &[(&str, Compared<f64>)]) -> Value {
    for (key, cost) in costs {
        object[key] = exact(cost.now).into();
        if let Some(before) = cost.before {
            object["before"][key] = exact(before).into();
        }
    }
    object
}

fn with_spot(mut object: Value, spot: &Spot) -> Value {
    object["estimated"] = spot.estimated.into();
    with_costs(object, &[("self", spot.own), ("inclusive", spot.inclusive)])
}

fn function(function: &Function) -> Value {
    json!({"name": function.name, "file": function.file, "line": function.line, "module": function.module})
}

impl Subject<'_> {
    fn document(&self, whole: &Spot) -> Value {
        let mut document = envelope(self.study);
        document["function"] = with_spot(function(self.function), whole);
        document
    }

    fn callees_json(&self, callees: &[Callee]) -> Value {
        let callee = |callee: &Callee| {
            let mut object = function(self.study.function(callee.function));
            object["calls"] = callee.edge.now.calls.map(exact).into();
            object["estimated"] = callee.edge.now.estimated.into();
            with_costs(object, &[("weight", callee.edge.weight())])
        };
        callees.iter().map(callee).collect()
    }
}

impl SourceView<'_> {
    pub fn to_json(&self) -> String {
        let subject = self.subject;
        let file = |section: &Section| {
            let source = section.source.as_ref().ok();
            let line = |(&number, spot): (&u32, &Spot)| {
                let text = source.and_then(|source| source.line(number));
                with_spot(
                    json!({"line": number, "text": text, "callees": subject.callees_json(&spot.callees)}),
                    spot,
                )
            };
            json!({
                "file": Some(&section.file).filter(|file| !file.is_empty()),
                "quoted": source.map(|source| source.path.to_string_lossy()),
                "lines": section.lines.iter().map(line).collect::<Value>(),
            })
        };
        let mut document = subject.document(&self.whole);
        document["files"] = self.sections.iter().map(file).collect();
        let unplaced = json!({"callees": subject.callees_json(&self.rest.callees)});
        document["unplaced"] = with_costs(unplaced, &[("self", self.rest.own)]);
        crate::render::json(&document)
    }
}

#[cfg(feature = "disassembly")]
impl crate::view::annotate::listing::Listing<'_> {
    pub fn to_json(&self) -> String {
        use crate::view::annotate::listing::{Routine, Step};

        // Kernel addresses are too large for the numbers of most JSON readers.
        let hexadecimal = |address: u64| format!("{address:#x}");
        let in_full = super::AnnotationStyle { full_addresses: true, full_names: true, ..Default::default() };
        let instruction = |routine: &Routine, step: &Step| {
            let object = json!({
                "address": hexadecimal(step.instruction.address),
                "offset": step.instruction.address - routine.start(),
                "mnemonic": step.instruction.mnemonic,
                "operands": routine.operands(step, &in_full),
                "flow": format!("{:?}", step.instruction.flow).to_lowercase(),
                "target": step.instruction.target.map(hexadecimal),
                "file": step.line.as_ref().map(|line| &line.file),
                "line": step.line.as_ref().map(|line| line.number),
                "percent": exact(self.percent(step.own.now)),
                "estimated": step.estimated,
                "callees": self.subject.callees_json(&step.callees),
            });
            with_costs(object, &[("self", step.own), ("called", step.called)])
        };
        let symbol = |routine: &Routine| {
            let instructions: Value = routine.steps.iter().map(|step| instruction(routine, step)).collect();
            json!({"name": routine.name, "instructions": instructions})
        };
        let host = |(name, cost): &(String, Compared<f64>)| {
            with_costs(json!({"name": name}), &[("inclusive", *cost)])
        };
        let mut document = self.subject.document(&self.whole);
        document["binary"] = self.binary.to_string_lossy().into();
        document["symbols"] = self.routines.iter().map(symbol).collect();
        document["inlined_into"] = self.inlined_into.iter().map(host).collect();
        crate::render::json(&document)
    }
}
