//! The colours. Fills stay pale enough for dark text, and no meaning rests on red against green.

use crate::render::scene::Colour;

pub(crate) const INK: Colour = Colour(0x1c2128);
pub(crate) const SOFT_INK: Colour = Colour(0x454e59);
pub(crate) const FAINT_INK: Colour = Colour(0x646d78);
pub(crate) const RULE: Colour = Colour(0xd5dae0);

pub(crate) const QUIET_BADGE: Colour = Colour(0x7d8793);

pub(crate) const SPINE: Colour = Colour(0x5b3cc4);
pub(crate) const FOCUS: Colour = Colour(0x0b7285);
pub(crate) const SLOWER: Colour = Colour(0xc2540a);
pub(crate) const FASTER: Colour = Colour(0x1c64b8);

/// Each from no cost to the most.
pub(crate) const HEAT: [Colour; 5] =
    [Colour(0xf7f8fa), Colour(0xfff3cd), Colour(0xffdc94), Colour(0xffb573), Colour(0xff8e6e)];
pub(crate) const HEAT_OUTLINE: [Colour; 3] = [Colour(0xb9c0c9), Colour(0xd49a2a), Colour(0xc0392b)];
/// The same for libraries, which stay behind the program's own code.
pub(crate) const LIBRARY_HEAT: [Colour; 3] = [Colour(0xf7f8fa), Colour(0xdfe4ea), Colour(0xbfc8d4)];
pub(crate) const LIBRARY_OUTLINE: [Colour; 2] = [Colour(0xc5ccd4), Colour(0x5f6b7a)];
pub(crate) const ARROW: [Colour; 2] = [Colour(0xa4adb8), Colour(0x4d5763)];
pub(crate) const SLOWER_FILL: [Colour; 2] = [Colour(0xfff1e0), Colour(0xffa550)];
pub(crate) const FASTER_FILL: [Colour; 2] = [Colour(0xe9f3fd), Colour(0x84bdf5)];
pub(crate) const SLOWER_ARROW: [Colour; 2] = [Colour(0xf0ad70), Colour(0xe0700f)];
pub(crate) const FASTER_ARROW: [Colour; 2] = [Colour(0x93bdea), Colour(0x2f7bd1)];
pub(crate) const UNCHANGED_FILL: Colour = Colour(0xf3f4f6);
