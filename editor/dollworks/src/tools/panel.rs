//! The Character panel's window, which turns rows into widgets, and clicks and drops into actions.
//!
//! The preview is a copy of the open scene, on which the editor runs the Dollworks scripts.

use super::{actions::Action, time_line};
use dollworks::{
    equipment::{EquipmentMessage, ItemRef, Slot},
    skeleton::EventTrack,
};
use fyrox::{
    core::{algebra::Vector2, color::Color, pool::Handle},
    graph::SceneGraph,
    gui::{
        BuildContext, HorizontalAlignment, Thickness, UiNode, UserInterface, VerticalAlignment,
        border::BorderBuilder,
        brush::Brush,
        button::{ButtonBuilder, ButtonMessage},
        formatted_text::WrapMode,
        grid::{self, Column, GridBuilder},
        message::{MessageDirection, UiMessage},
        scroll_viewer::ScrollViewerBuilder,
        stack_panel::{StackPanel, StackPanelBuilder},
        text::TextBuilder,
        widget::{WidgetBuilder, WidgetMessage},
        window::{Window, WindowAlignment, WindowBuilder, WindowMessage, WindowTitle},
    },
};
use fyroxed_base::asset::item::AssetItem;

/// The name of the window's widget, by which saved layouts refer to it.
pub(super) const NAME: &str = "Character panel";

const HEADING_COLOR: Color = Color::opaque(110, 170, 230);
const WARNING_COLOR: Color = Color::opaque(230, 160, 50);

/// The space round a cell's text, in pixels.
const TEXT_MARGIN: f32 = 3.0;
/// The space above a heading, which separates the sections, in pixels.
const HEADING_TOP_MARGIN: f32 = 10.0;
/// The opacity of the grey background that marks a slot as a drop target, out of 255.
const SLOT_BACKGROUND_ALPHA: u8 = 40;

/// The style of a cell's text.
#[derive(Clone, Copy, Default)]
pub(super) enum Tone {
    /// The editor's usual text.
    #[default]
    Plain,
    /// The title of a section.
    Heading,
    /// Something that needs the user's attention.
    Warning,
}

/// One label, button, drop target or time line in a row.
#[derive(Default)]
pub(super) struct Cell {
    /// The widget's name, by which tests find it.
    name: String,
    text: String,
    tone: Tone,
    /// What a click does. A cell that has this is a button.
    click: Option<Action>,
    /// The slot that takes an asset dropped here.
    slot: Option<Slot>,
    /// For a time line: its events, and the length of their clip in seconds.
    events: Option<(EventTrack, f32)>,
    /// Whether the cell is only as wide as its text. Other cells stretch, and wrap their text.
    narrow: bool,
}

impl Cell {
    /// A plain label.
    pub fn text(text: &str) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    /// A label that takes a dropped asset, and puts it on in `slot`.
    pub fn slot(slot: &Slot, text: &str) -> Self {
        Self {
            name: format!("slot {slot}"),
            slot: Some(slot.clone()),
            ..Self::text(text)
        }
    }

    /// A bar that shows when some events come in a clip of this length.
    pub fn time_line(track: EventTrack, clip_seconds: f32) -> Self {
        Self {
            name: format!("time line {}", track.name),
            events: Some((track, clip_seconds)),
            narrow: true,
            ..Self::default()
        }
    }

    /// A button that is as wide as its text.
    pub fn button(name: &str, text: &str, action: Action) -> Self {
        Self {
            name: name.into(),
            click: Some(action),
            narrow: true,
            ..Self::text(text)
        }
    }

    /// A button that stretches, with its text in the tone of a warning.
    pub fn wide_button(name: &str, text: &str, action: Action) -> Self {
        Self {
            narrow: false,
            tone: Tone::Warning,
            ..Self::button(name, text, action)
        }
    }
}

/// One line of the panel: its cells, from left to right.
pub(super) struct Row(Vec<Cell>);

impl Row {
    /// A row of these cells.
    pub fn of(cells: impl Into<Vec<Cell>>) -> Self {
        Self(cells.into())
    }

    /// A row that is one label.
    pub fn text(text: &str, tone: Tone) -> Self {
        Self::of([Cell {
            tone,
            ..Cell::text(text)
        }])
    }
}

/// The panel's window, and what its widgets stand for.
pub(super) struct Panel {
    window: Handle<Window>,
    /// The parent of the rows.
    list: Handle<StackPanel>,
    /// Each cell on show, with its widget.
    cells: Vec<(Handle<UiNode>, Cell)>,
}

impl Panel {
    /// Builds the window, closed and empty.
    pub fn new(ui: &mut UserInterface) -> Self {
        let ctx = &mut ui.build_ctx();
        let list = StackPanelBuilder::new(
            WidgetBuilder::new()
                .with_name("Character rows")
                .with_margin(Thickness::uniform(4.0)),
        )
        .build(ctx);
        let scroll = ScrollViewerBuilder::new(WidgetBuilder::new())
            .with_horizontal_scroll_allowed(false)
            .with_content(list)
            .build(ctx);
        let window = WindowBuilder::new(
            WidgetBuilder::new()
                .with_name(NAME)
                .with_width(350.0)
                .with_height(480.0),
        )
        .with_title(WindowTitle::text("Character"))
        .with_tab_label("Character")
        .with_content(scroll)
        .open(false)
        .build(ctx);
        Self {
            window,
            list,
            cells: Vec::new(),
        }
    }

    /// Opens the window, unless it is open already.
    pub fn open(&self, ui: &UserInterface) {
        if !ui[self.window].visibility() {
            let alignment = WindowAlignment::Position(Vector2::new(4.0, 130.0));
            ui.send(
                self.window,
                WindowMessage::Open {
                    alignment,
                    modal: false,
                    focus_content: false,
                },
            );
        }
    }

    /// Whether the mouse is held down on one of the rows.
    ///
    /// The rows must not be replaced then, or the pressed button would lose its click.
    pub fn is_pressed(&self, ui: &UserInterface) -> bool {
        ui.find_up(ui.captured_node(), &mut |node| node.handle() == self.list)
            .is_some()
    }

    /// Replaces all the rows.
    pub fn show(&mut self, rows: Vec<Row>, ui: &mut UserInterface) {
        self.cells.clear();
        let mut widgets = Vec::new();
        for row in rows {
            widgets.push(self.build_row(row, &mut ui.build_ctx()));
        }
        ui.send(self.list, WidgetMessage::ReplaceChildren(widgets));
    }

    /// Builds a grid with a column for each cell, and remembers which widget is which cell.
    fn build_row(&mut self, Row(cells): Row, ctx: &mut BuildContext) -> Handle<UiNode> {
        let mut columns = Vec::new();
        let mut children = Vec::new();
        for (column, cell) in cells.into_iter().enumerate() {
            columns.push(if cell.narrow {
                Column::auto()
            } else {
                Column::stretch()
            });
            let widget = build_cell(&cell, column, ctx);
            children.push(widget);
            self.cells.push((widget, cell));
        }

        GridBuilder::new(WidgetBuilder::new().with_children(children))
            .add_row(grid::Row::auto())
            .add_columns(columns)
            .build(ctx)
            .to_base()
    }

    /// The action that a message asks for, if it is a click on a button or a drop on a slot.
    pub fn action_for(&self, message: &UiMessage, ui: &UserInterface) -> Option<Action> {
        let (_, cell) = self
            .cells
            .iter()
            .find(|(widget, _)| *widget == message.destination())?;

        if let Some(ButtonMessage::Click) = message.data()
            && message.direction() == MessageDirection::FromWidget
        {
            // The button has the focus and is about to be replaced. With the focus on no widget,
            // the editor would not receive Ctrl+Z.
            ui.send(ui.root(), WidgetMessage::Focus);
            return cell.click.clone();
        }

        let Some(WidgetMessage::Drop(dropped)) = message.data() else {
            return None;
        };
        let slot = cell.slot.as_ref()?;
        let asset = ui.try_get_node(*dropped).ok()?.cast::<AssetItem>()?;
        // The preview equips the item. `Dress`'s first field names the slot that is then copied
        // from the preview into the open scene.
        Some(Action::Dress(
            Some(slot.clone()),
            EquipmentMessage::Equip(slot.clone(), ItemRef::Path(asset.path.clone())),
        ))
    }
}

/// Builds a cell's widget: a time line, a button, or else a border that takes drops if the cell has a slot.
fn build_cell(cell: &Cell, column: usize, ctx: &mut BuildContext) -> Handle<UiNode> {
    let widget = WidgetBuilder::new()
        .with_name(&cell.name)
        .on_column(column)
        .with_margin(Thickness::uniform(1.0));

    if let Some((track, clip_seconds)) = &cell.events {
        return time_line::build(track, *clip_seconds, widget, ctx);
    }

    let text = text_builder(cell).build(ctx);
    if cell.click.is_some() {
        return ButtonBuilder::new(widget.with_min_size(Vector2::new(26.0, 24.0)))
            .with_content(text)
            .build(ctx)
            .to_base();
    }

    let is_slot = cell.slot.is_some();
    let alpha = if is_slot { SLOT_BACKGROUND_ALPHA } else { 0 };
    let background = Brush::Solid(Color::from_rgba(128, 128, 128, alpha));
    let widget = widget
        .with_allow_drop(is_slot)
        .with_background(background.into())
        .with_child(text);
    BorderBuilder::new(widget)
        .with_stroke_thickness(Thickness::zero().into())
        .build(ctx)
        .to_base()
}

/// The text of a cell. It ignores the mouse, so that clicks and drops reach the cell's widget.
fn text_builder(cell: &Cell) -> TextBuilder {
    let widget = WidgetBuilder::new()
        .with_margin(Thickness::uniform(TEXT_MARGIN))
        .with_hit_test_visibility(false);
    let widget = match cell.tone {
        Tone::Plain => widget,
        Tone::Heading => widget
            .with_margin(Thickness {
                top: HEADING_TOP_MARGIN,
                ..Thickness::uniform(TEXT_MARGIN)
            })
            .with_foreground(Brush::Solid(HEADING_COLOR).into()),
        Tone::Warning => widget.with_foreground(Brush::Solid(WARNING_COLOR).into()),
    };

    let (wrap, alignment) = if cell.narrow {
        (WrapMode::NoWrap, HorizontalAlignment::Center)
    } else {
        (WrapMode::Word, HorizontalAlignment::Left)
    };
    TextBuilder::new(widget)
        .with_text(&cell.text)
        .with_wrap(wrap)
        .with_horizontal_text_alignment(alignment)
        .with_vertical_text_alignment(VerticalAlignment::Center)
}
