//! Builds the panel's tabs and its open page.
//!
//! A page has either the bodies with their sliders, or one slot's items with their colours. A
//! button's name, such as `choose helmet`, tells `panel.rs` what it does.
//!
//! A slot is a place for one item, such as Hat, and a look is a body with its shape and outfit. A
//! swatch is a button for one of an item's colours, or variants. Each button has a background
//! called `mark <name>`, which lights up when it is selected.
//!
//! Sizes are in pixels. The last argument of `label` is its font size, and that of `plate`, a
//! coloured box, is its corner radius.

use super::{
    prelude::*,
    screen::{Screen, Show},
    widgets::{INK, PAPER, button, label, named, plate, slider},
};
use dollworks::equipment::{BodyShape, Catalog, Item, Look, Outfit, WornItem};
use fyrox::{
    asset::manager::ResourceManager,
    core::color::Color,
    gui::{
        BuildContext, HorizontalAlignment, Orientation, Thickness, UiNode, UserInterface,
        brush::Brush, image::ImageBuilder, stack_panel::StackPanelBuilder, widget::WidgetBuilder,
        wrap_panel::WrapPanelBuilder,
    },
    resource::texture::Texture,
};
use std::task::Poll;

/// The most colours of one item that there are buttons for.
const MAX_SWATCHES: usize = 8;
/// The name of the first tab, which opens the page of the bodies.
const BODY_TAB: &str = "Body";
/// A body slider moves in steps of this size.
const SLIDER_STEP: f32 = 10.0;
/// The width of an item's button, in pixels.
const TILE_WIDTH: f32 = 84.0;
/// The width and the minimum height of an item's button, in pixels.
const TILE_SIZE: [f32; 2] = [TILE_WIDTH, 104.0];

/// Which page is open, and what its widgets were last made for.
#[derive(Default)]
pub(super) struct Pages {
    /// The slot whose page is open. `None` is the page of the bodies.
    pub open: Option<Slot>,
    /// The slots that have a tab.
    tabs: Vec<Slot>,
    built_page: Option<Page>,
    /// The items whose prefabs, which have their display names, are still loading.
    unnamed_items: Vec<Item>,
    /// The look that the widgets show. `None` makes the next update refresh them.
    shown_look: Option<Look>,
    /// The body shape as the sliders have it.
    shape: BodyShape,
    /// Whether a slider has moved since the shape was last sent to the manager.
    is_shape_unsent: bool,
}

/// The contents of a page. The widgets are built again when these change.
#[derive(PartialEq)]
struct Page {
    slot: Option<Slot>,
    /// The names of the items or the bodies to choose from.
    choices: Vec<String>,
}

impl Pages {
    /// Opens the page of the slot with this name, or that of the bodies if there is no such slot.
    pub fn open_named(&mut self, name: &str) {
        self.open = self.tabs.iter().find(|slot| slot.name() == name).cloned();
    }

    /// Opens the page that is `offset` tabs further on, wrapping round at either end.
    pub fn step(&mut self, offset: i32) {
        // Page 0 has the bodies, and the slots' pages follow.
        let current = self
            .tabs
            .iter()
            .position(|slot| Some(slot) == self.open.as_ref())
            .map_or(0, |index| index + 1);
        let page_count = self.tabs.len() as i32 + 1;
        let next = (current as i32 + offset).rem_euclid(page_count) as usize;
        self.open = next.checked_sub(1).map(|index| self.tabs[index].clone());
    }

    /// Brings the widgets up to date with the character, and passes the sliders on to it.
    pub fn show(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &mut EquipmentManager,
        resources: &ResourceManager,
    ) {
        self.build_tabs(screen, ui, manager);
        self.build_page(screen, ui, manager, resources);
        self.show_display_names(screen, ui, resources);
        self.follow_sliders(screen, ui, manager);

        let look = Some(manager.look());
        let has_changed = self.shown_look != look;
        self.shown_look = look;
        if has_changed {
            self.show_selection(screen, ui, manager);
        }
    }

    /// Builds the tabs again if the character's slots have changed.
    fn build_tabs(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &EquipmentManager,
    ) {
        let tabs: Vec<_> = manager
            .slots
            .iter()
            .map(|settings| settings.slot.clone())
            .collect();
        if tabs == self.tabs {
            return;
        }

        let names = std::iter::once(BODY_TAB).chain(tabs.iter().map(Slot::name));
        screen.fill(ui, "tabs", |ctx| {
            let (width, font_size) = (56.0, 14.0);
            let mut buttons = Vec::new();
            for name in names {
                buttons.push(text_button(
                    ctx,
                    &format!("page {name}"),
                    name,
                    width,
                    font_size,
                ));
            }
            buttons
        });
        self.tabs = tabs;
        self.shown_look = None;
    }

    /// Builds the page again if another has been opened, or its choices have changed.
    fn build_page(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &EquipmentManager,
        resources: &ResourceManager,
    ) {
        // The catalog also offers the items of the other bodies that the manager borrows from.
        let catalog = Catalog::list(resources, &*manager.folder).borrowing(&manager.borrow_from);
        let items = self
            .open
            .as_ref()
            .map(|slot| catalog.items(manager.character(), slot));
        let choices: Vec<String> = match &items {
            Some(items) => items.iter().map(|item| item.name.clone()).collect(),
            None => catalog
                .characters()
                .iter()
                .flat_map(|body| match manager.bodies_in_file() {
                    in_file if in_file.first() == Some(&body.name) => in_file.to_vec(),
                    _ => vec![body.name.clone()],
                })
                .collect(),
        };
        let page = Page {
            slot: self.open.clone(),
            choices,
        };
        if self.built_page.as_ref() == Some(&page) {
            return;
        }

        screen.fill(ui, "page", |ctx| match (&page.slot, &items) {
            (Some(slot), Some(items)) => slot_page(ctx, slot, items, resources),
            _ => body_page(ctx, &page.choices),
        });
        self.unnamed_items = items.unwrap_or_default().into_iter().cloned().collect();
        self.built_page = Some(page);
        self.shown_look = None;
    }

    /// Replaces each item's file name with its display name, once its prefab has loaded.
    fn show_display_names(
        &mut self,
        screen: &mut Screen,
        ui: &UserInterface,
        resources: &ResourceManager,
    ) {
        self.unnamed_items.retain(|item| {
            let Poll::Ready(outfit) = item.script::<Outfit>(resources) else {
                return true;
            };
            if let Some(name) = outfit.map(|outfit| outfit.display_name.take())
                && !name.trim().is_empty()
            {
                screen.set(ui, &format!("name {}", item.name), Show::Text(name));
            }
            false
        });
    }

    /// Sends the sliders' shape to the manager, or takes the manager's if no slider has moved.
    fn follow_sliders(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &mut EquipmentManager,
    ) {
        for (name, value) in BodyShape::SLIDERS.into_iter().zip(self.shape.sliders()) {
            let widget = format!("slider {name}");
            if let Some(moved) = screen.sync_slider(ui, &widget, value as f32, SLIDER_STEP) {
                self.shape = self.shape.clone().with(name, moved as i32);
                self.is_shape_unsent = true;
            }
        }

        // A new shape is sent only once the manager shows the last one. Otherwise the body would
        // not change for as long as a slider keeps moving.
        if !manager.is_ready() {
            return;
        }
        if std::mem::take(&mut self.is_shape_unsent) {
            manager.set_shape(self.shape.clone());
        } else {
            self.shape = manager.look().shape;
        }
    }

    /// Highlights the open tab, the chosen body or item, and the chosen colour.
    fn show_selection(&self, screen: &mut Screen, ui: &UserInterface, manager: &EquipmentManager) {
        for slot in &self.tabs {
            let is_open = self.open.as_ref() == Some(slot);
            screen.set(
                ui,
                &format!("mark page {}", slot.name()),
                Show::Selected(is_open),
            );
        }
        let is_body_open = self.open.is_none();
        screen.set(
            ui,
            &format!("mark page {BODY_TAB}"),
            Show::Selected(is_body_open),
        );

        let chosen = match &self.open {
            Some(slot) => manager.worn(slot).map_or("", |item| &item.name),
            None => manager.character(),
        };
        if let Some(page) = &self.built_page {
            for name in &page.choices {
                screen.set(
                    ui,
                    &format!("mark choose {name}"),
                    Show::Selected(name == chosen),
                );
            }
        }

        for slot in &self.tabs {
            show_slot(screen, ui, slot, manager.worn(slot));
        }
    }
}

/// Turns a file name into a title: `twin_buns` gives "Twin buns".
fn readable(name: &str) -> String {
    let spaced = name.replace('_', " ");
    let mut letters = spaced.chars();
    match letters.next() {
        Some(first) => first.to_uppercase().chain(letters).collect(),
        None => String::new(),
    }
}

fn text_button(
    ctx: &mut BuildContext,
    name: &str,
    text: &str,
    width: f32,
    font_size: f32,
) -> Handle<UiNode> {
    let text = label(ctx, WidgetBuilder::new().with_width(width), text, font_size);
    button(ctx, name, [width, 2.0 * font_size], text)
}

/// Lays widgets out from left to right, in as many rows as they need.
fn rows(
    ctx: &mut BuildContext,
    children: impl IntoIterator<Item = Handle<UiNode>>,
) -> Handle<UiNode> {
    let widget = WidgetBuilder::new()
        .with_margin(Thickness::top(6.0))
        .with_children(children);
    WrapPanelBuilder::new(widget)
        .with_orientation(Orientation::Horizontal)
        .build(ctx)
        .to_base()
}

/// Builds a button for each body, a hint, and the sliders for the body's shape.
fn body_page(ctx: &mut BuildContext, bodies: &[String]) -> Vec<Handle<UiNode>> {
    let (width, font_size) = (114.0, 17.0);
    let mut buttons = Vec::new();
    for name in bodies {
        let widget = format!("choose {name}");
        buttons.push(text_button(ctx, &widget, &readable(name), width, font_size));
    }

    let hint = "Drop a .glb, .fbx or .vrm file on this window to play as that character.";
    let hint_widget = WidgetBuilder::new().with_margin(Thickness::uniform(8.0));
    let mut page = vec![rows(ctx, buttons), label(ctx, hint_widget, hint, 14.0)];
    for name in BodyShape::SLIDERS {
        page.push(slider_row(ctx, name));
    }
    page
}

/// Builds one of the body's sliders, with its title.
fn slider_row(ctx: &mut BuildContext, name: &str) -> Handle<UiNode> {
    let title = if name == "tone" {
        "Skin tone".into()
    } else {
        readable(name)
    };
    let title = label(ctx, WidgetBuilder::new().with_width(84.0), &title, 15.0);

    let limit = BodyShape::LIMIT as f32;
    let widget = named(&format!("slider {name}")).with_width(256.0);
    let control = slider(ctx, widget, [-limit, limit]);
    rows(ctx, [title, control])
}

/// Builds a button for each item and for none, the worn item's name, and the colour buttons.
fn slot_page(
    ctx: &mut BuildContext,
    slot: &Slot,
    items: &[&Item],
    resources: &ResourceManager,
) -> Vec<Handle<UiNode>> {
    let none = label(ctx, WidgetBuilder::new(), "None", 14.0);
    let mut tiles = vec![button(ctx, &format!("remove {slot}"), TILE_SIZE, none)];
    for item in items {
        tiles.push(item_tile(ctx, item, resources));
    }

    let mut swatches = Vec::new();
    for index in 0..MAX_SWATCHES {
        swatches.push(swatch_button(ctx, &format!("{slot} {index}")));
    }

    let worn_widget = named(&format!("item {slot}")).with_margin(Thickness::top(6.0));
    let worn_name = label(ctx, worn_widget, "", 15.0);
    vec![rows(ctx, tiles), worn_name, rows(ctx, swatches)]
}

/// Builds the button that chooses an item, with its icon above its name.
fn item_tile(ctx: &mut BuildContext, item: &Item, resources: &ResourceManager) -> Handle<UiNode> {
    let icon = item
        .icon
        .as_ref()
        .and_then(|path| resources.try_request::<Texture>(path));
    let picture_widget = WidgetBuilder::new()
        .with_width(64.0)
        .with_height(64.0)
        .with_margin(Thickness::top(4.0))
        .with_visibility(icon.is_some())
        .with_horizontal_alignment(HorizontalAlignment::Center)
        .with_background(Brush::Solid(Color::WHITE).into());
    let picture = ImageBuilder::new(picture_widget)
        .with_opt_texture(icon)
        .with_sync_with_texture_size(false)
        .build(ctx);

    let name_widget = named(&format!("name {}", item.name))
        .with_width(TILE_WIDTH - 4.0)
        .with_min_size(Vec2::y() * 34.0);
    let name = label(ctx, name_widget, &readable(&item.name), 13.0);

    let column = WidgetBuilder::new().with_child(picture).with_child(name);
    let content = StackPanelBuilder::new(column).build(ctx).to_base();
    button(ctx, &format!("choose {}", item.name), TILE_SIZE, content)
}

/// Builds a colour's button: a ring for when it is chosen, the paint, and a dot for a pattern.
fn swatch_button(ctx: &mut BuildContext, name: &str) -> Handle<UiNode> {
    let inset = |name: String, margin| named(&name).with_margin(Thickness::uniform(margin));
    let dot = plate(inset(format!("pattern {name}"), 14.0), INK, 3.0).build(ctx);
    let paint = plate(inset(format!("paint {name}"), 5.0), PAPER, 6.0).build(ctx);
    let ring = plate(inset(format!("chosen {name}"), 1.0), INK, 8.0).build(ctx);

    let layers = WidgetBuilder::new()
        .with_child(ring)
        .with_child(paint)
        .with_child(dot);
    let content = plate(layers, Color::TRANSPARENT, 0.0).build(ctx).to_base();
    button(ctx, &format!("swatch {name}"), [40.0; 2], content)
}

/// Shows what is worn in a slot, in whichever of the slot's widgets the panel has.
fn show_slot(screen: &mut Screen, ui: &UserInterface, slot: &Slot, item: Option<&WornItem>) {
    let name = match item {
        // A covered item is worn, but another item hides it.
        Some(item) if item.covered => format!("{} (covered)", item.display_name),
        Some(item) => item.display_name.clone(),
        None => "None".into(),
    };
    let variant = match item {
        Some(item) if item.variant.is_empty() => "original",
        Some(item) => item.variant.as_str(),
        None => "",
    };
    screen.set(ui, &format!("item {slot}"), Show::Text(name));
    screen.set(ui, &format!("variant {slot}"), Show::Text(variant.into()));
    screen.set(
        ui,
        &format!("mark remove {slot}"),
        Show::Selected(item.is_none()),
    );

    let has_swatches = ui
        .find_by_name_from_root(&format!("swatch {slot} 0"))
        .is_some();
    if has_swatches {
        show_swatches(screen, ui, slot, item);
    }
}

/// Paints a slot's colour buttons, and hides those that the item has no colour for.
fn show_swatches(screen: &mut Screen, ui: &UserInterface, slot: &Slot, item: Option<&WornItem>) {
    let swatches = item.map(WornItem::swatches).unwrap_or_default();
    // Swatch 0 is the item's original colour, and its variants follow.
    let chosen = item
        .and_then(|item| item.variants.iter().position(|name| *name == item.variant))
        .map_or(0, |variant_index| variant_index + 1);

    for index in 0..MAX_SWATCHES {
        let swatch = swatches.get(index);
        // A variant that is a texture has no single colour.
        let is_pattern = swatch == Some(&None);
        let colour = swatch.copied().flatten().unwrap_or(Color::WHITE);

        let name = format!("{slot} {index}");
        screen.set(
            ui,
            &format!("swatch {name}"),
            Show::Visible(swatch.is_some()),
        );
        screen.set(
            ui,
            &format!("chosen {name}"),
            Show::Visible(index == chosen),
        );
        screen.set(ui, &format!("pattern {name}"), Show::Visible(is_pattern));
        screen.set(ui, &format!("paint {name}"), Show::Colour(colour));
    }
}
