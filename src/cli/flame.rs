//! `calldot flame`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::Args;

use super::answer::{Answer, Ask};
use super::drawing::Canvas;
use super::error::Error;
use super::output::Format;
use super::question::{percent, share};
use super::shared::{Profiles, Shared};
use crate::profile::Detail;
use crate::render::{FlameOptions, FlamePicture, Palette};
use crate::transform::Study;
use crate::view::Percent;
use crate::view::flame::{Flame, FlameOrder};

/// Draw a flame graph
///
/// Writes svg (the default), png or pdf. In a browser the SVG zooms on a click and searches on Ctrl-F.
/// The options have the names and meanings of flamegraph.pl's.
#[derive(Args)]
#[command(after_help = "\
Examples:
  perf script | calldot flame > flame.svg
  calldot flame stacks.folded --colors java --title 'Checkout' -o flame.png
  calldot flame after.pb.gz --base before.pb.gz --open
  calldot flame app.cpuprofile --flamechart --inverted -o chart.svg")]
pub(super) struct FlameCommand {
    #[command(flatten)]
    profiles: Profiles,
    #[command(flatten)]
    shared: Shared,
    #[command(flatten)]
    canvas: Canvas,
    #[command(flatten)]
    style: Style,
    /// Leave out narrower frames: pixels, or a share such as 0.5%
    #[arg(long, value_name = "WIDTH", default_value = "0.1", help_heading = "Frames", value_parser = narrowest)]
    minwidth: Narrowest,
    /// Merge stacks from the leaf, so that each function leads to its callers
    #[arg(long, help_heading = "Frames", conflicts_with = "flamechart")]
    reverse: bool,
    /// Keep time order from left to right, and merge only neighbours
    #[arg(long, help_heading = "Frames", conflicts_with = "depth")]
    flamechart: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Picture")]
struct Style {
    /// A second line under the title
    #[arg(long, value_name = "TEXT")]
    subtitle: Option<String>,
    /// Text to keep in the SVG, unseen
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    notes: Option<String>,
    /// The width of the picture
    #[arg(long, value_name = "PIXELS", default_value_t = FlameOptions::default().width, value_parser = within(50.0..=100_000.0))]
    width: f64,
    /// The height of each frame
    #[arg(long, value_name = "PIXELS", default_value_t = FlameOptions::default().frame_height, value_parser = within(2.0..=500.0))]
    height: f64,
    /// The font of the labels in an SVG [default: Arial, or one like it]
    #[arg(long, value_name = "FONT")]
    fonttype: Option<String>,
    /// The size of the labels
    #[arg(long, value_name = "PIXELS", default_value_t = FlameOptions::default().font_size, value_parser = within(1.0..=500.0))]
    fontsize: f64,
    /// The word after a count [default: the metric's name]
    #[arg(long, value_name = "TEXT")]
    countname: Option<String>,
    /// The word before a name in the line of details
    #[arg(long, value_name = "TEXT", default_value_t = FlameOptions::default().name_type)]
    nametype: String,
    /// The colours of the frames
    #[arg(long, aliases = ["color", "colours"], value_name = "PALETTE", default_value = "hot")]
    colors: Palette,
    /// The background: white, yellow, blue, green, grey or #rrggbb
    #[arg(long, alias = "bgcolor", value_name = "COLOUR", default_value = "white", value_parser = background)]
    bgcolors: u32,
    /// Colour by function name, as calldot always does
    #[arg(long = "hash")]
    _hash: bool,
    /// Put the root at the top, as in an icicle graph
    #[arg(long)]
    inverted: bool,
    /// Swap the colours of a comparison
    #[arg(long)]
    negate: bool,
}

#[derive(Clone, Copy)]
enum Narrowest {
    Pixels(f64),
    Percent(Percent),
}

fn narrowest(text: &str) -> Result<Narrowest, &'static str> {
    let width = if text.ends_with('%') {
        share(text).map(Narrowest::Percent)
    } else {
        percent(text).map(Narrowest::Pixels)
    };
    width.or(Err("expected pixels, such as 0.5, or a share up to 100%"))
}

fn within(range: RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}

fn background(text: &str) -> Result<u32, &'static str> {
    let is_rgb = |digits: &&str| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
    match text {
        "white" => Ok(0xffffff),
        "yellow" => Ok(0xfdf8e1),
        "blue" => Ok(0xeaf1fc),
        "green" => Ok(0xebf6ea),
        "grey" | "gray" => Ok(0xf0f1f3),
        _ => (text.strip_prefix('#').filter(is_rgb))
            .and_then(|digits| u32::from_str_radix(digits, 16).ok())
            .ok_or("expected white, yellow, blue, green, grey or #rrggbb"),
    }
}

impl Ask for FlameCommand {
    fn profiles(&self) -> &[PathBuf] {
        &self.profiles.paths
    }

    fn shared(&self) -> &Shared {
        &self.shared
    }

    fn format(&self) -> Result<Format, Error> {
        self.shared.output.choose(&[Format::Svg, Format::Png, Format::Pdf])
    }

    fn detail(&self) -> Result<Detail, Error> {
        let detail = self.shared.detail();
        Ok(Detail { kinds: true, timeline: detail.timeline || self.flamechart, ..detail })
    }

    fn answer(&self, study: &Study, format: Format) -> Result<Answer, Error> {
        let options = self.style.options(self.canvas.title.clone());
        let least = match self.minwidth {
            Narrowest::Pixels(pixels) => pixels / options.frames_width(),
            Narrowest::Percent(percent) => percent.share(),
        };
        let order = match () {
            () if self.flamechart => FlameOrder::Time,
            () if self.reverse => FlameOrder::Reversed,
            () => FlameOrder::Merged,
        };
        let flame = Flame::new(
            study,
            order,
            Percent::of_share(least.max(self.shared.question.threshold.unwrap_or_default().share())),
        )?;
        let picture = FlamePicture::new(&flame, &options);
        let content = match format {
            Format::Svg => picture.to_svg().into(),
            _ => self.canvas.scene(&picture.draw(), format)?,
        };
        Ok(Answer::of(content))
    }
}

impl Style {
    fn options(&self, title: Option<String>) -> FlameOptions {
        FlameOptions {
            title,
            subtitle: self.subtitle.clone(),
            notes: self.notes.clone(),
            width: self.width,
            frame_height: self.height,
            font: self.fonttype.clone(),
            font_size: self.fontsize,
            count_name: self.countname.clone(),
            name_type: self.nametype.clone(),
            palette: self.colors,
            background: self.bgcolors,
            inverted: self.inverted,
            negate: self.negate,
        }
    }
}
