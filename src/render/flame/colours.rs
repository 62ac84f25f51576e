//! The colours of frames. All are light enough for dark labels, and depend only on the function.

use crate::profile::{FrameKind, Function};
use crate::render::scene::Colour;

/// For the frame of the whole, separators, and frames that did not change.
pub(super) const NEUTRAL: Colour = Colour(0xe3e3e3);

/// A family of colours for frames.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Palette {
    #[default]
    Hot,
    Mem,
    Io,
    Wakeup,
    Chain,
    Java,
    Js,
    Perl,
    Red,
    Orange,
    Yellow,
    Green,
    Aqua,
    Blue,
    Purple,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Hue {
    Fire,
    Red,
    Orange,
    Yellow,
    Green,
    Aqua,
    Blue,
    Purple,
}

impl Hue {
    /// The colour at `position`, from 0 to 1, in its range.
    pub fn at(self, position: f64) -> Colour {
        let stops = match self {
            Self::Fire => [0xf47f62, 0xfaa852, 0xfbd668],
            Self::Red => [0xee7a72, 0xf4938a, 0xf8b0a5],
            Self::Orange => [0xf0923c, 0xf7a857, 0xfbc07f],
            Self::Yellow => [0xdfc23f, 0xedd55c, 0xf5e68c],
            Self::Green => [0x62bf7c, 0x88d184, 0xb4e197],
            Self::Aqua => [0x55c3c0, 0x79d5d3, 0xa6e5e2],
            Self::Blue => [0x77a5ec, 0x90bcf3, 0xb1d3f8],
            Self::Purple => [0xb192e8, 0xc4a7ef, 0xdac1f5],
        };
        Colour::along(&stops.map(Colour), position)
    }
}

/// What a frame's colour says of it, in the legend's order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Class {
    /// Code in the language that the palette is named for.
    Language,
    Cpp,
    Jit,
    Inlined,
    Kernel,
    Waker,
    Plain,
}

/// Off-CPU stacks have these between their user, kernel and waker parts.
pub(super) fn is_separator(function: &Function) -> bool {
    matches!(&*function.name, "-" | "--")
}

impl Palette {
    fn language(self) -> Option<&'static str> {
        match self {
            Self::Java => Some("Java"),
            Self::Js => Some("JavaScript"),
            Self::Perl => Some("Perl"),
            _ => None,
        }
    }

    pub(super) fn class(self, function: &Function, kind: FrameKind) -> Class {
        match kind {
            FrameKind::Kernel => Class::Kernel,
            FrameKind::Inlined => Class::Inlined,
            FrameKind::Waker => Class::Waker,
            FrameKind::Jit if matches!(self, Self::Java | Self::Js) => Class::Language,
            FrameKind::Jit => Class::Jit,
            _ if self.is_in_language(function) => Class::Language,
            _ if self.language().is_some() && function.name.contains("::") => Class::Cpp,
            _ => Class::Plain,
        }
    }

    /// A guess from the name and file, for frames that the profiler did not mark.
    fn is_in_language(self, function: &Function) -> bool {
        let name = &*function.name;
        let mentions = |marks: &[&str]| {
            let file = function.file.as_deref().unwrap_or_default();
            marks.iter().any(|mark| name.contains(mark) || file.contains(mark))
        };
        match self {
            // java/util/HashMap.get, Lio/netty/Channel;::read, org.example.Main.run
            Self::Java => {
                let is_in_package = |root: &&str| {
                    name.trim_start_matches('L').strip_prefix(root).is_some_and(|rest| rest.starts_with('.'))
                };
                (name.contains('/') && !name.starts_with(['/', '[']))
                    || mentions(&[":::", ".java"])
                    || ["java", "javax", "jdk", "sun", "com", "org", "net", "io"].iter().any(is_in_package)
            }
            Self::Js => mentions(&[".js", ".mjs", ".cjs", ".ts", "node:", "JS:", "LazyCompile:"]),
            Self::Perl => mentions(&["Perl", ".pl", ".pm"]),
            _ => false,
        }
    }

    /// No two classes of one palette share a hue.
    pub(super) fn hue(self, class: Class) -> Hue {
        let plain = match self {
            Self::Hot => Hue::Fire,
            Self::Red | Self::Java | Self::Js | Self::Perl => Hue::Red,
            Self::Orange => Hue::Orange,
            Self::Yellow => Hue::Yellow,
            Self::Mem | Self::Green => Hue::Green,
            Self::Wakeup | Self::Aqua => Hue::Aqua,
            Self::Io | Self::Chain | Self::Blue => Hue::Blue,
            Self::Purple => Hue::Purple,
        };
        let usual = match class {
            Class::Plain => return plain,
            Class::Cpp => Hue::Yellow,
            Class::Jit if self == Self::Perl => Hue::Purple,
            Class::Language | Class::Jit => Hue::Green,
            Class::Kernel if self.language().is_some() => Hue::Orange,
            Class::Kernel => Hue::Purple,
            Class::Inlined if self == Self::Chain => Hue::Yellow,
            Class::Waker if self == Self::Chain => Hue::Aqua,
            Class::Inlined => Hue::Aqua,
            Class::Waker => Hue::Blue,
        };
        if usual == plain { Hue::Orange } else { usual }
    }

    /// The word for a class in the legend.
    pub(super) fn word(self, class: Class) -> &'static str {
        match class {
            Class::Plain if self.language().is_some() => "native",
            Class::Plain => "other",
            Class::Language => self.language().unwrap_or_default(),
            Class::Cpp => "C++",
            Class::Jit => "JIT",
            Class::Inlined => "inlined",
            Class::Kernel => "kernel",
            Class::Waker => "waker",
        }
    }

    pub(super) fn fill(self, function: &Function, kind: FrameKind) -> Colour {
        if is_separator(function) {
            NEUTRAL
        } else {
            self.hue(self.class(function, kind)).at(scatter(&function.name))
        }
    }
}

/// A number from 0 to 1 that depends only on `name`. Library hashers may change between releases, so this is FNV-1a.
fn scatter(name: &str) -> f64 {
    let hash =
        name.bytes().fold(0x811c9dc5u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x01000193));
    // The last byte barely reaches the high bits, and names often differ only there.
    f64::from((hash ^ hash >> 15).wrapping_mul(0x9e3779b1)) / f64::from(u32::MAX)
}

/// The fill for a change, from -1 for the largest fall to 1 for the largest growth.
pub(super) fn change_fill(change: f64) -> Colour {
    let [pale, middle, deep] =
        if change > 0.0 { [0xfdd7b0, 0xfdb068, 0xf98a3a] } else { [0xc3ddf8, 0x93c2f6, 0x62a6f0] };
    Colour::along(&[NEUTRAL, Colour(pale), Colour(middle), Colour(deep)], change.abs().powf(0.6))
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use clap::ValueEnum;

    use super::*;

    #[test]
    fn every_palette_tells_kinds_apart() {
        for palette in Palette::value_variants() {
            let kinds =
                [FrameKind::Plain, FrameKind::Kernel, FrameKind::Jit, FrameKind::Inlined, FrameKind::Waker];
            let hues = kinds.map(|kind| palette.hue(palette.class(&Function::named("f"), kind)));
            assert!((1..hues.len()).all(|at| !hues[..at].contains(&hues[at])), "{palette:?}: {hues:?}");
        }
    }

    #[test]
    fn language_palettes_recognise_names() {
        use Class::{Cpp, Language, Plain};
        let classes = |palette: Palette, names: [&str; 4]| {
            names.map(|name| palette.class(&Function::named(name), FrameKind::Plain))
        };
        assert_eq!(
            classes(Palette::Java, ["java/util/Map.get", "org.shop.Cart.add", "JavaThread::run", "iov_iter"]),
            [Language, Language, Cpp, Plain]
        );
        assert_eq!(
            classes(Palette::Js, ["JS:*draw /app/view.js:3", "node:fs", "v8::Function::Call", "uv_run"]),
            [Language, Language, Cpp, Plain]
        );
        assert_eq!(
            classes(Palette::Perl, ["Perl_runops", "lib/Shop.pm", "std::sort", "main"]),
            [Language, Language, Cpp, Plain]
        );
    }
}
