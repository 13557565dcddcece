//! The widget that shows when one of a clip's events comes: a bar as long as the clip, with a mark for each time.

use dollworks::skeleton::EventTrack;
use fyrox::{
    core::{color::Color, pool::Handle},
    gui::{
        BuildContext, HorizontalAlignment, Thickness, UiNode, VerticalAlignment,
        border::BorderBuilder, brush::Brush, widget::WidgetBuilder,
    },
};

// These are in pixels.
const BAR_WIDTH: f32 = 170.0;
const BAR_HEIGHT: f32 = 14.0;
const SIGNAL_WIDTH: f32 = 3.0;

const BAR_COLOR: Color = Color::opaque(25, 25, 25);
const RANGE_COLOR: Color = Color::opaque(60, 110, 170);
const SIGNAL_COLOR: Color = Color::opaque(240, 200, 90);

/// Builds the bar of a track in a clip of this length. `widget` has its place in the panel.
pub(super) fn build(
    track: &EventTrack,
    clip_seconds: f32,
    widget: WidgetBuilder,
    ctx: &mut BuildContext,
) -> Handle<UiNode> {
    let pixels =
        |seconds: f32| (BAR_WIDTH - SIGNAL_WIDTH) * seconds / clip_seconds.max(f32::EPSILON);
    // Signals come last, so that they are drawn over the ranges.
    let ranges = track
        .ranges
        .iter()
        .map(|range| (range.clone(), RANGE_COLOR));
    let signals = track.signals.iter().map(|&time| (time..time, SIGNAL_COLOR));

    let mut marks = Vec::new();
    for (span, color) in ranges.chain(signals) {
        let mark = WidgetBuilder::new()
            .with_horizontal_alignment(HorizontalAlignment::Left)
            .with_margin(Thickness::left(pixels(span.start)))
            .with_width(pixels(span.end - span.start) + SIGNAL_WIDTH);
        marks.push(filled(mark, color, ctx));
    }
    let bar = widget
        .with_width(BAR_WIDTH)
        .with_height(BAR_HEIGHT)
        .with_vertical_alignment(VerticalAlignment::Center)
        .with_children(marks);
    filled(bar, BAR_COLOR, ctx)
}

fn filled(widget: WidgetBuilder, color: Color, ctx: &mut BuildContext) -> Handle<UiNode> {
    BorderBuilder::new(widget.with_background(Brush::Solid(color).into()))
        .with_stroke_thickness(Thickness::zero().into())
        .build(ctx)
        .to_base()
}
