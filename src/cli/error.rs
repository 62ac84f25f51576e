//! Messages for standard error.

use std::io::Write;

use anstyle::{AnsiColor, Style};

use crate::input::InputError;
use crate::render::RenderError;
use crate::render::text::{clip, printable};
use crate::render::units::percent;
use crate::transform::FilterError;
use crate::view::annotate::AnnotateError;

#[derive(Debug, thiserror::Error)]
pub(super) enum Error {
    #[error(transparent)]
    Input(#[from] InputError),
    #[error(transparent)]
    Filter(#[from] FilterError),
    #[error(transparent)]
    Render(#[from] RenderError),
    #[error(transparent)]
    Annotate(#[from] AnnotateError),
    #[error("{0}")]
    Other(String),
}

fn say(word: &str, colour: AnsiColor, lines: impl IntoIterator<Item = String>) {
    let style = Style::new().bold().fg_color(Some(colour.into()));
    let lines: Vec<String> = lines.into_iter().map(|line| printable(&line).into()).collect();
    // There is nowhere left to complain of a closed standard error.
    _ = writeln!(anstream::stderr(), "calldot: {style}{word}:{style:#} {}", lines.join("\n"));
}

pub(super) fn warn(message: impl Into<String>) {
    say("warning", AnsiColor::Yellow, [message.into()]);
}

pub(super) fn fail(message: String) {
    say("failed", AnsiColor::Red, [message]);
}

impl Error {
    pub fn report(&self) {
        let message = self.to_string();
        let lines = match self {
            Self::Filter(FilterError::BadPattern(_)) => message.lines().map(String::from).collect(),
            _ => vec![message],
        };
        say("error", AnsiColor::Red, lines.into_iter().chain(self.advice()));
    }

    fn advice(&self) -> Vec<String> {
        let list = |heading: &str, names: &[String]| {
            std::iter::once(heading.into())
                .chain(names.iter().map(|name| format!("  {}", clip(name, 200))))
                .collect()
        };
        match self {
            Self::Filter(FilterError::NoMatch { near, .. }) if near.is_empty() => {
                vec!["`calldot top` lists the functions.".into()]
            }
            Self::Filter(FilterError::NoMatch { near, .. }) => list("Did you mean:", near),
            Self::Filter(FilterError::NoThread { threads, .. }) if threads.is_empty() => {
                vec!["This profile does not tell threads apart.".into()]
            }
            Self::Filter(FilterError::NoThread { threads, .. }) => list("Its threads include:", threads),
            Self::Filter(FilterError::Ambiguous { count, heaviest, .. }) => {
                let rows =
                    heaviest.iter().map(|(name, share)| format!("{:>7}  {name}", percent(*share, 1.0)));
                let more =
                    (*count > heaviest.len()).then(|| format!("{:9}and {} more", "", count - heaviest.len()));
                rows.chain(more).chain(["Pick one by its whole name as it stands here, or narrow it down with `re:EXPRESSION`.".into()]).collect()
            }
            Self::Annotate(error) => vec![error.advice().into()],
            _ => Vec::new(),
        }
    }
}
