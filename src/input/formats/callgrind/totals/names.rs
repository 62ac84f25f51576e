//! Compressed names: `(7) name` gives a name a number, and `(7)` stands for it.

use foldhash::HashMap;

use super::super::split_reference;

/// The names of one kind, by index. Name 0 is the empty one.
#[derive(Clone)]
pub(super) struct Names {
    pub names: Vec<Box<[u8]>>,
    indexes: HashMap<Box<[u8]>, usize>,
    numbered: HashMap<u64, usize>,
    /// The numbers that were used and not yet defined, each with the line that first used it.
    awaited: HashMap<u64, usize>,
}

impl Default for Names {
    fn default() -> Self {
        let indexes = [(Box::default(), 0)].into_iter().collect();
        Self {
            names: vec![Box::default()],
            indexes,
            numbered: HashMap::default(),
            awaited: HashMap::default(),
        }
    }
}

impl Names {
    /// The index of the name that `value`, on this line, stands for. A name may be used before it is defined.
    pub fn resolve(&mut self, value: &[u8], line: usize) -> usize {
        let (number, name) = split_reference(value.trim_ascii_start());
        if let (Some(number), b"") = (number, name) {
            return *self.numbered.entry(number).or_insert_with(|| {
                self.awaited.insert(number, line);
                self.names.push(Box::default());
                self.names.len() - 1
            });
        }
        let name = if name == b"???" { b"" } else { name };
        if let Some(number) = number
            && self.awaited.remove(&number).is_some()
        {
            let index = self.numbered[&number];
            self.names[index] = name.into();
            self.indexes.entry(name.into()).or_insert(index);
            return index;
        }
        let index = self.indexes.get(name).copied().unwrap_or_else(|| {
            self.indexes.insert(name.into(), self.names.len());
            self.names.push(name.into());
            self.names.len() - 1
        });
        if let Some(number) = number {
            self.numbered.insert(number, index);
        }
        index
    }

    /// The first line that used a number which has no name, and that number.
    pub fn first_undefined(&self) -> Option<(usize, u64)> {
        self.awaited.iter().map(|(&number, &line)| (line, number)).min()
    }
}
