//! The Character panel's window: turns rows of text and buttons into widgets, and clicks into actions.

use super::actions::Action;
use dollworks::equipment::{EquipmentMessage, ItemRef, Slot};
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

/// Saved layouts know the window by this.
pub(super) const NAME: &str = "Character panel";

#[derive(Clone, Copy, Default)]
pub(super) enum Tone {
    #[default]
    Plain,
    Heading,
    Warning,
}

#[derive(Default)]
pub(super) struct Cell {
    /// The widget's name.
    name: String,
    text: String,
    tone: Tone,
    click: Option<Action>,
    /// The slot that takes an asset dropped here.
    slot: Option<Slot>,
    narrow: bool,
}

impl Cell {
    pub fn text(text: &str) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn slot(slot: &Slot, text: &str) -> Self {
        Self {
            name: format!("slot {slot}"),
            slot: Some(slot.clone()),
            ..Self::text(text)
        }
    }

    pub fn button(name: &str, text: &str, action: Action) -> Self {
        Self {
            name: name.into(),
            click: Some(action),
            narrow: true,
            ..Self::text(text)
        }
    }

    pub fn wide_button(name: &str, text: &str, action: Action) -> Self {
        Self {
            narrow: false,
            tone: Tone::Warning,
            ..Self::button(name, text, action)
        }
    }
}

pub(super) struct Row(Vec<Cell>);

impl Row {
    pub fn of(cells: impl Into<Vec<Cell>>) -> Self {
        Self(cells.into())
    }

    pub fn text(text: &str, tone: Tone) -> Self {
        Self::of([Cell {
            tone,
            ..Cell::text(text)
        }])
    }
}

pub(super) struct Panel {
    window: Handle<Window>,
    list: Handle<StackPanel>,
    cells: Vec<(Handle<UiNode>, Cell)>,
}

impl Panel {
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
        );
        let window = window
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

    /// A button that is replaced between press and release loses its click.
    pub fn is_pressed(&self, ui: &UserInterface) -> bool {
        ui.find_up(ui.captured_node(), &mut |node| node.handle() == self.list)
            .is_some()
    }

    pub fn show(&mut self, rows: Vec<Row>, ui: &mut UserInterface) {
        self.cells.clear();
        let mut widgets = Vec::new();
        for Row(cells) in rows {
            let columns = cells
                .iter()
                .map(|cell| {
                    if cell.narrow {
                        Column::auto()
                    } else {
                        Column::stretch()
                    }
                })
                .collect();
            let children: Vec<_> = cells
                .iter()
                .enumerate()
                .map(|(column, cell)| build(cell, column, &mut ui.build_ctx()))
                .collect();
            self.cells.extend(children.iter().copied().zip(cells));
            let row = GridBuilder::new(WidgetBuilder::new().with_children(children))
                .add_row(grid::Row::auto())
                .add_columns(columns);
            widgets.push(row.build(&mut ui.build_ctx()).to_base());
        }
        ui.send(self.list, WidgetMessage::ReplaceChildren(widgets));
    }

    pub fn action(&self, message: &UiMessage, ui: &UserInterface) -> Option<Action> {
        let (_, cell) = self
            .cells
            .iter()
            .find(|(widget, _)| *widget == message.destination())?;
        if let (Some(ButtonMessage::Click), MessageDirection::FromWidget) =
            (message.data(), message.direction())
        {
            // The button is about to be replaced, and with no focus the editor hears no Ctrl+Z.
            ui.send(ui.root(), WidgetMessage::Focus);
            return cell.click.clone();
        }
        let (Some(WidgetMessage::Drop(dropped)), Some(slot)) = (message.data(), &cell.slot) else {
            return None;
        };
        let path = ui
            .try_get_node(*dropped)
            .ok()?
            .cast::<AssetItem>()?
            .path
            .clone();
        Some(Action::Dress(
            Some(slot.clone()),
            EquipmentMessage::Equip(slot.clone(), ItemRef::Path(path)),
        ))
    }
}

fn build(cell: &Cell, column: usize, ctx: &mut BuildContext) -> Handle<UiNode> {
    let text = WidgetBuilder::new()
        .with_margin(Thickness::uniform(3.0))
        .with_hit_test_visibility(false);
    let text = match cell.tone {
        Tone::Plain => text,
        Tone::Heading => text
            .with_margin(Thickness {
                top: 10.0,
                ..Thickness::uniform(3.0)
            })
            .with_foreground(Brush::Solid(Color::opaque(110, 170, 230)).into()),
        Tone::Warning => text.with_foreground(Brush::Solid(Color::opaque(230, 160, 50)).into()),
    };
    let (wrap, alignment) = if cell.narrow {
        (WrapMode::NoWrap, HorizontalAlignment::Center)
    } else {
        (WrapMode::Word, HorizontalAlignment::Left)
    };
    let text = TextBuilder::new(text)
        .with_text(&cell.text)
        .with_wrap(wrap)
        .with_horizontal_text_alignment(alignment);
    let text = text
        .with_vertical_text_alignment(VerticalAlignment::Center)
        .build(ctx);

    let widget = WidgetBuilder::new()
        .with_name(&cell.name)
        .on_column(column)
        .with_margin(Thickness::uniform(1.0));
    if cell.click.is_some() {
        return ButtonBuilder::new(widget.with_min_size(Vector2::new(26.0, 24.0)))
            .with_content(text)
            .build(ctx)
            .to_base();
    }
    let background = Brush::Solid(Color::from_rgba(
        128,
        128,
        128,
        if cell.slot.is_some() { 40 } else { 0 },
    ));
    let widget = widget
        .with_allow_drop(cell.slot.is_some())
        .with_background(background.into())
        .with_child(text);
    BorderBuilder::new(widget)
        .with_stroke_thickness(Thickness::zero().into())
        .build(ctx)
        .to_base()
}
