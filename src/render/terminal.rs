//! Fitting and colouring text for a terminal.

use anstyle::{AnsiColor, Style};
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const STRONG: Style = Style::new().bold();
pub(crate) const FAINT: Style = Style::new().dimmed();
pub(crate) const HOT: Style = AnsiColor::Red.on_default().bold();
pub(crate) const WARM: Style = AnsiColor::Yellow.on_default();
pub(crate) const COOL: Style = AnsiColor::Blue.on_default();

/// Names are not cut below this, however narrow the terminal is.
const NARROWEST_NAME: usize = 16;

/// Where text will be read. The default is a pipe: no width, and no colour.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Terminal {
    pub width: Option<usize>,
    pub colour: bool,
    /// Whether functions go by their whole names, and not their short ones.
    pub full_names: bool,
}

impl Terminal {
    pub fn paint(&self, text: &str, style: Style) -> String {
        if self.colour && !text.is_empty() { format!("{style}{text}{style:#}") } else { text.into() }
    }

    /// `name`, without its middle if it would not fit beside `used` columns of other text.
    pub fn fit(&self, name: &str, used: usize) -> String {
        let room = self.width.map_or(usize::MAX, |width| width.saturating_sub(used).max(NARROWEST_NAME));
        if name.width() <= room {
            return name.into();
        }
        let take = |characters: &mut dyn Iterator<Item = char>, mut room: usize| -> Vec<char> {
            characters
                .take_while(|c| {
                    room.checked_sub(c.width().unwrap_or(0)).inspect(|&left| room = left).is_some()
                })
                .collect()
        };
        // In `render (django/template/base.py)`, the place gives way to the name.
        if let Some((own, _)) = name.rsplit_once(" (").filter(|_| name.ends_with(')'))
            && let Some(left) = room.checked_sub(own.width() + " (…".width()).filter(|&left| left > 0)
        {
            let end: String = take(&mut name.chars().rev(), left).into_iter().rev().collect();
            return format!("{own} (…{end}");
        }
        // The end of a name says more than its start.
        let (head, tail) =
            (take(&mut name.chars(), room / 3), take(&mut name.chars().rev(), room - room / 3 - 1));
        head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
    }
}

/// The columns that text takes, without its colours.
pub(crate) fn painted_width(text: &str) -> usize {
    anstream::adapter::strip_str(text).map(UnicodeWidthStr::width).sum()
}

/// The style for a share of the total, from 0 to 1.
pub(crate) fn heat(share: f64) -> Style {
    match share.abs() {
        0.1.. => HOT,
        0.02.. => WARM,
        _ => PLAIN,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_place_is_cut_before_the_name() {
        let terminal = Terminal { width: Some(30), ..Terminal::default() };
        assert_eq!(
            terminal.fit("render_annotated (django/template/base.py)", 0),
            "render_annotated (…te/base.py)"
        );
    }

    #[test]
    fn wide_characters_count_twice_and_pipes_keep_everything() {
        let name = "模块::处理请求并返回结果::完成";
        assert_eq!(Terminal { width: Some(30), ..Terminal::default() }.fit(name, 10), "模块::…回结果::完成");
        assert_eq!(Terminal::default().fit(name, 1000), name);
    }
}
