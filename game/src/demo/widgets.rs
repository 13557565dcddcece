//! The colours and the builders of the widgets that are made in code.
//!
//! The panel's pages cannot be in a UI file, since they list the catalog's bodies and items.

use super::prelude::*;
use fyrox::{
    core::color::Color,
    gui::{
        BuildContext, HorizontalAlignment, Thickness, UiNode, UserInterface, VerticalAlignment,
        border::BorderBuilder,
        brush::Brush,
        button::ButtonBuilder,
        decorator::DecoratorBuilder,
        formatted_text::WrapMode,
        message::UiMessage,
        scroll_bar::{ScrollBar, ScrollBarBuilder, ScrollBarMessage},
        text::TextBuilder,
        widget::{WidgetBuilder, WidgetMessage},
    },
};

/// The colour of text.
pub const INK: Color = Color::opaque(58, 44, 52);
/// The colour of backgrounds.
pub const PAPER: Color = Color::opaque(250, 244, 232);
/// The colour of buttons, and of the tracks of sliders and bars.
pub const SAND: Color = Color::opaque(234, 220, 192);
/// The colour of a pressed or selected button.
pub const GOLD: Color = Color::opaque(246, 196, 96);
/// The colour of a slider's knob, and of a progress bar.
pub const TEAL: Color = Color::opaque(42, 112, 106);

/// Starts a widget with a name, by which a `Screen` can find it.
pub fn named(name: &str) -> WidgetBuilder {
    WidgetBuilder::new().with_name(name)
}

/// Starts a rounded box of one colour. `radius` is that of its corners, in pixels.
pub fn plate(widget: WidgetBuilder, colour: Color, radius: f32) -> BorderBuilder {
    BorderBuilder::new(widget.with_background(Brush::Solid(colour).into()))
        .with_stroke_thickness(Thickness::zero().into())
        .with_corner_radius(radius.into())
        .with_pad_by_corner_radius(false)
}

/// Builds a centred text. It wraps, so that no name is cut off.
pub fn label(
    ctx: &mut BuildContext,
    widget: WidgetBuilder,
    text: &str,
    font_size: f32,
) -> Handle<UiNode> {
    TextBuilder::new(
        widget
            .with_foreground(Brush::Solid(INK).into())
            .with_hit_test_visibility(false),
    )
    .with_text(text)
    .with_font_size(font_size.into())
    .with_wrap(WrapMode::Word)
    .with_horizontal_text_alignment(HorizontalAlignment::Center)
    .with_vertical_text_alignment(VerticalAlignment::Center)
    .build(ctx)
    .to_base()
}

/// Builds a button of a fixed width, which grows in height to fit `content`. `Show::Selected` on
/// the widget `mark <name>` lights it up.
pub fn button(
    ctx: &mut BuildContext,
    name: &str,
    [width, min_height]: [f32; 2],
    content: Handle<UiNode>,
) -> Handle<UiNode> {
    let back = DecoratorBuilder::new(plate(named(&format!("mark {name}")), SAND, 6.0))
        .with_normal_brush(Brush::Solid(SAND).into())
        .with_hover_brush(Brush::Solid(SAND.lerp(GOLD, 0.4)).into())
        .with_pressed_brush(Brush::Solid(GOLD).into())
        .with_selected_brush(Brush::Solid(GOLD).into())
        .build(ctx);
    let widget = named(name)
        .with_width(width)
        .with_min_size(Vec2::new(width, min_height))
        .with_margin(Thickness::uniform(2.0));
    ButtonBuilder::new(widget)
        .with_back(back)
        .with_content(content)
        .build(ctx)
        .to_base()
}

/// Builds a slider, which is a scroll bar with its arrow buttons hidden.
pub fn slider(
    ctx: &mut BuildContext,
    widget: WidgetBuilder,
    [min, max]: [f32; 2],
) -> Handle<UiNode> {
    let decrease = ButtonBuilder::new(WidgetBuilder::new().with_visibility(false)).build(ctx);
    let increase = ButtonBuilder::new(WidgetBuilder::new().with_visibility(false)).build(ctx);
    let knob = plate(WidgetBuilder::new().with_width(26.0), TEAL, 10.0).build(ctx);
    let track = plate(WidgetBuilder::new(), SAND, 10.0).build(ctx);
    ScrollBarBuilder::new(
        widget
            .with_height(20.0)
            .with_margin(Thickness::uniform(4.0)),
    )
    .with_min(min)
    .with_max(max)
    .with_decrease(decrease)
    .with_increase(increase)
    .with_indicator(knob.to_base())
    .with_body(track.to_base())
    .build(ctx)
    .to_base()
}

/// Moves a slider's knob to a click on its track. The engine's scroll bar moves only when its knob
/// is dragged.
pub fn on_track_click(ui: &UserInterface, message: &UiMessage) {
    let Some(WidgetMessage::MouseDown { pos, .. }) = message.data() else {
        return;
    };
    let Some((handle, slider)) = ui.find_component_up::<ScrollBar>(message.destination()) else {
        return;
    };

    let track = slider.screen_bounds();
    let knob = ui[*slider.indicator].screen_bounds();
    if !knob.contains(*pos) {
        let fraction = (pos.x - track.x() - knob.w() / 2.0) / (track.w() - knob.w());
        let value = *slider.min + fraction.clamp(0.0, 1.0) * (*slider.max - *slider.min);
        ui.send(handle, ScrollBarMessage::Value(value));
    }
}
