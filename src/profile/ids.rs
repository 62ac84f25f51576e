//! Typed indexes into a profile's tables.

use std::ops::{Index, IndexMut};

macro_rules! handle {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize)]
        pub struct $name(pub(crate) u32);

        impl $name {
            pub(crate) const fn new(index: usize) -> Self {
                Self(index as u32)
            }

            /// The position in its table.
            pub const fn index(self) -> usize {
                self.0 as usize
            }

            /// The handles of a table with `count` rows.
            #[allow(dead_code, reason = "not every table is walked")]
            pub(crate) fn all(count: usize) -> impl DoubleEndedIterator<Item = Self> + ExactSizeIterator + Clone {
                (0..count as u32).map(Self)
            }
        }

        handle!(@index $name, [T]);
        handle!(@index $name, Vec<T>);
    };
    (@index $name:ident, $table:ty) => {
        impl<T> Index<$name> for $table {
            type Output = T;
            #[inline]
            fn index(&self, id: $name) -> &T {
                &self[id.0 as usize]
            }
        }

        impl<T> IndexMut<$name> for $table {
            #[inline]
            fn index_mut(&mut self, id: $name) -> &mut T {
                &mut self[id.0 as usize]
            }
        }
    };
}

handle! {
    /// Names a function. Filters never renumber functions.
    FunctionId
}
handle! {
    /// Names a context: a function plus whatever the profiler knew of its callers.
    ContextId
}
handle! {
    /// Names a link between two contexts.
    LinkId
}
handle! {
    /// Names a function as it appears on a stack, while a profile is being read.
    FrameId
}
handle! {
    /// Names the labels that some samples share.
    LabelsId
}

impl LabelsId {
    /// No labels at all.
    pub const NONE: Self = Self(0);
}

impl ContextId {
    /// What calls the roots. It has no row of its own.
    pub const OUTSIDE: Self = Self(u32::MAX);
}
