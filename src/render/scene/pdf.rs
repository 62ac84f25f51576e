//! A scene as a one-page PDF, whose text can be searched and copied.

use krilla::color::rgb;
use krilla::geom::{self, PathBuilder, Transform};
use krilla::metadata::Metadata;
use krilla::page::PageSettings;
use krilla::paint::{self, Fill, StrokeDash};
use krilla::surface::Surface;
use krilla::text::{Font, GlyphId, KrillaGlyph};

use super::paint::{Painter, Segment, build_path};
use super::typeset::{Face, Glyph};
use super::{Colour, Scene, Stroke, Text};
use crate::layout::Point;
use crate::render::RenderError;

const POINTS_PER_PIXEL: f64 = 0.75;
/// The longest side, in points, that viewers accept. Larger scenes shrink, which loses nothing.
const MAX_SIDE: f64 = 14_400.0;

impl Scene {
    /// A PDF with the fonts that it uses embedded.
    pub fn to_pdf(&self) -> Result<Vec<u8>, RenderError> {
        let scale = POINTS_PER_PIXEL.min(MAX_SIDE / self.size.width.max(self.size.height));
        let [width, height] = [self.size.width, self.size.height].map(|side| (side * scale).max(3.0) as f32);
        let mut document = krilla::Document::new();
        document.set_metadata(Metadata::new().title(self.title.clone()));
        let mut page = document.start_page_with(PageSettings::from_wh(width, height).unwrap_or_default());
        let mut surface = page.surface();
        surface.push_transform(&Transform::from_scale(scale as f32, scale as f32));
        self.paint(&mut Sheet { surface: &mut surface, fonts: Vec::new() });
        surface.pop();
        surface.finish();
        page.finish();
        document.finish().map_err(|error| RenderError::Failed(format!("could not write the PDF: {error:?}")))
    }
}

struct Sheet<'a, 'b> {
    surface: &'a mut Surface<'b>,
    fonts: Vec<Option<Font>>,
}

fn paint(colour: Colour) -> paint::Paint {
    let [red, green, blue] = colour.channels();
    rgb::Color::new(red, green, blue).into()
}

impl Sheet<'_, '_> {
    fn set_style(&mut self, fill: Option<Colour>, stroke: Option<Stroke>) {
        self.surface.set_fill(fill.map(|fill| Fill { paint: paint(fill), ..Fill::default() }));
        self.surface.set_stroke(stroke.map(|stroke| paint::Stroke {
            paint: paint(stroke.colour),
            width: stroke.width as f32,
            dash:
                stroke.dashes().map(|dashes| StrokeDash {
                    array: dashes.map(|length| length as f32).into(),
                    offset: 0.0,
                }),
            ..Default::default()
        }));
    }
}

impl Painter for Sheet<'_, '_> {
    fn path(&mut self, segments: &[Segment], fill: Option<Colour>, stroke: Option<Stroke>) {
        if let Some(path) =
            build_path!(PathBuilder::new(), segments).filter(|_| fill.is_some() || stroke.is_some())
        {
            self.set_style(fill, stroke);
            self.surface.draw_path(&path);
        }
    }

    fn glyphs(&mut self, start: Point, glyphs: &[Glyph], faces: &[Face], style: &Text) {
        let added = faces[self.fonts.len()..].iter().map(|face| Font::new(face.0.clone().into(), face.1));
        self.fonts.extend(added);
        self.set_style(Some(style.colour), None);
        let (mut x, size) = (start.x as f32, style.size as f32);
        let mut characters = style.content.char_indices().map(|(at, c)| at..at + c.len_utf8());
        for run in glyphs.chunk_by(|a, b| a.face == b.face) {
            let set = |(glyph, bytes): (&Glyph, _)| {
                KrillaGlyph::new(GlyphId::new(glyph.id), glyph.advance, 0.0, 0.0, 0.0, bytes, None)
            };
            let set: Vec<KrillaGlyph> = run.iter().zip(&mut characters).map(set).collect();
            if let Some(font) = self.fonts[run[0].face].clone() {
                self.surface.draw_glyphs(
                    geom::Point::from_xy(x, start.y as f32),
                    &set,
                    font,
                    &style.content,
                    size,
                    false,
                );
            }
            x += size * run.iter().map(|glyph| glyph.advance).sum::<f32>();
        }
    }
}
