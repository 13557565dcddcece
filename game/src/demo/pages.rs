//! The panel's tabs, and the open page: the bodies with their sliders, or one slot's items with their colours.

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
        image::ImageBuilder, stack_panel::StackPanelBuilder, widget::WidgetBuilder,
        wrap_panel::WrapPanelBuilder,
    },
    resource::texture::Texture,
};
use std::task::Poll;

/// The most colours of one item that there are buttons for.
const SWATCHES: usize = 8;
const BODY: &str = "Body";

#[derive(Default)]
pub(super) struct Pages {
    /// `None` is the page of the bodies.
    pub open: Option<Slot>,
    /// What the widgets were made for: the tabs, and the page with its choices.
    tabs: Vec<Slot>,
    page: Option<(Option<Slot>, Vec<String>)>,
    /// The items whose prefabs, which have their display names, are still loading.
    unnamed: Vec<Item>,
    /// The one that the widgets show.
    look: Option<Look>,
    /// As the sliders have it, and whether the manager has yet to hear of that.
    shape: (BodyShape, bool),
}

impl Pages {
    pub fn open_named(&mut self, name: &str) {
        self.open = self.tabs.iter().find(|slot| slot.name() == name).cloned();
    }

    pub fn step(&mut self, by: i32) {
        let place = self
            .tabs
            .iter()
            .position(|slot| Some(slot) == self.open.as_ref())
            .map_or(0, |own| own + 1);
        let place = (place as i32 + by).rem_euclid(self.tabs.len() as i32 + 1) as usize;
        self.open = place.checked_sub(1).map(|place| self.tabs[place].clone());
    }

    pub fn show(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &mut EquipmentManager,
        resources: &ResourceManager,
    ) {
        self.build(screen, ui, manager, resources);
        self.unnamed.retain(|item| {
            let Poll::Ready(outfit) = item.script::<Outfit>(resources) else {
                return true;
            };
            let name = outfit
                .map(|own| own.display_name.take())
                .filter(|name| !name.trim().is_empty());
            name.into_iter()
                .for_each(|name| screen.set(ui, &format!("name {}", item.name), Show::Text(name)));
            false
        });
        self.follow_sliders(screen, ui, manager);
        if self.look.replace(manager.look()) == self.look {
            return;
        }
        let tabs = self
            .tabs
            .iter()
            .map(|slot| (slot.name(), Some(slot)))
            .chain([(BODY, None)]);
        tabs.for_each(|(name, slot)| {
            screen.set(
                ui,
                &format!("mark page {name}"),
                Show::Selected(slot == self.open.as_ref()),
            )
        });
        let chosen = match &self.open {
            Some(slot) => manager.worn(slot).map_or("", |item| &item.name),
            None => manager.character(),
        };
        for name in self.page.iter().flat_map(|page| &page.1) {
            screen.set(
                ui,
                &format!("mark choose {name}"),
                Show::Selected(name == chosen),
            );
        }
        self.tabs
            .iter()
            .for_each(|slot| show_slot(screen, ui, slot, manager.worn(slot)));
    }

    fn build(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &EquipmentManager,
        resources: &ResourceManager,
    ) {
        let tabs: Vec<_> = manager.slots.iter().map(|own| own.slot.clone()).collect();
        if tabs != self.tabs {
            let names = std::iter::once(BODY).chain(tabs.iter().map(Slot::name));
            screen.fill(ui, "tabs", |ctx| {
                names
                    .map(|name| text_button(ctx, &format!("page {name}"), name, 56.0, 14.0))
                    .collect()
            });
            (self.tabs, self.look) = (tabs, None);
        }
        let catalog = Catalog::list(resources, &*manager.folder).borrowing(&manager.borrow_from);
        let items = self
            .open
            .as_ref()
            .map(|slot| catalog.items(manager.character(), slot));
        let choices = match &items {
            Some(items) => items.iter().map(|item| item.name.clone()).collect(),
            None => catalog
                .characters()
                .iter()
                .map(|body| body.name.clone())
                .collect(),
        };
        let page = (self.open.clone(), choices);
        if self.page.as_ref() != Some(&page) {
            screen.fill(ui, "page", |ctx| match (&page.0, &items) {
                (Some(slot), Some(items)) => slot_page(ctx, slot, items, resources),
                _ => body_page(ctx, &page.1),
            });
            self.unnamed = items.into_iter().flatten().cloned().collect();
            (self.page, self.look) = (Some(page), None);
        }
    }

    /// A new shape waits for the last one, or a slider that keeps moving would show none.
    fn follow_sliders(
        &mut self,
        screen: &mut Screen,
        ui: &mut UserInterface,
        manager: &mut EquipmentManager,
    ) {
        for (name, value) in BodyShape::SLIDERS.into_iter().zip(self.shape.0.sliders()) {
            if let Some(moved) = screen.slide(ui, &format!("slider {name}"), value as f32, 10.0) {
                self.shape = (self.shape.0.clone().with(name, moved as i32), true);
            }
        }
        if manager.is_ready() && std::mem::take(&mut self.shape.1) {
            manager.set_shape(self.shape.0.clone());
        } else if manager.is_ready() {
            self.shape.0 = manager.look().shape;
        }
    }
}

/// `twin_buns` gives "Twin buns".
fn readable(name: &str) -> String {
    let mut letters = name
        .chars()
        .map(|letter| if letter == '_' { ' ' } else { letter });
    letters
        .next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(letters)
        .collect()
}

fn text_button(
    ctx: &mut BuildContext,
    name: &str,
    text: &str,
    width: f32,
    size: f32,
) -> Handle<UiNode> {
    let text = label(ctx, WidgetBuilder::new().with_width(width), text, size);
    button(ctx, name, [width, 2.0 * size], text)
}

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

fn body_page(ctx: &mut BuildContext, bodies: &[String]) -> Vec<Handle<UiNode>> {
    let bodies: Vec<_> = bodies
        .iter()
        .map(|name| text_button(ctx, &format!("choose {name}"), &readable(name), 114.0, 17.0))
        .collect();
    let hint = "Drop a .glb, .fbx or .vrm file on this window to play as that character.";
    let mut page = vec![
        rows(ctx, bodies),
        label(
            ctx,
            WidgetBuilder::new().with_margin(Thickness::uniform(8.0)),
            hint,
            14.0,
        ),
    ];
    for name in BodyShape::SLIDERS {
        let title = if name == "tone" {
            "Skin tone".into()
        } else {
            readable(name)
        };
        let limit = BodyShape::LIMIT as f32;
        let row = [
            label(ctx, WidgetBuilder::new().with_width(84.0), &title, 15.0),
            slider(
                ctx,
                named(&format!("slider {name}")).with_width(256.0),
                [-limit, limit],
            ),
        ];
        page.push(rows(ctx, row));
    }
    page
}

fn slot_page(
    ctx: &mut BuildContext,
    slot: &Slot,
    items: &[&Item],
    resources: &ResourceManager,
) -> Vec<Handle<UiNode>> {
    const TILE: [f32; 2] = [84.0, 104.0];
    let none = label(ctx, WidgetBuilder::new(), "None", 14.0);
    let mut tiles = vec![button(ctx, &format!("remove {slot}"), TILE, none)];
    for item in items {
        let icon = item
            .icon
            .as_ref()
            .and_then(|path| resources.try_request::<Texture>(path));
        let picture = WidgetBuilder::new()
            .with_width(64.0)
            .with_height(64.0)
            .with_margin(Thickness::top(4.0));
        let picture = picture
            .with_visibility(icon.is_some())
            .with_horizontal_alignment(HorizontalAlignment::Center);
        let picture = ImageBuilder::new(
            picture.with_background(fyrox::gui::brush::Brush::Solid(Color::WHITE).into()),
        )
        .with_opt_texture(icon)
        .with_sync_with_texture_size(false)
        .build(ctx);
        let name = named(&format!("name {}", item.name))
            .with_width(TILE[0] - 4.0)
            .with_min_size(Vec2::y() * 34.0);
        let name = label(ctx, name, &readable(&item.name), 13.0);
        let both =
            StackPanelBuilder::new(WidgetBuilder::new().with_child(picture).with_child(name))
                .build(ctx);
        tiles.push(button(
            ctx,
            &format!("choose {}", item.name),
            TILE,
            both.to_base(),
        ));
    }
    let swatches: Vec<_> = (0..SWATCHES)
        .map(|place| swatch(ctx, &format!("{slot} {place}")))
        .collect();
    let worn = label(
        ctx,
        named(&format!("item {slot}")).with_margin(Thickness::top(6.0)),
        "",
        15.0,
    );
    vec![rows(ctx, tiles), worn, rows(ctx, swatches)]
}

fn swatch(ctx: &mut BuildContext, name: &str) -> Handle<UiNode> {
    let inset = |name: String, by| named(&name).with_margin(Thickness::uniform(by));
    let stripe = plate(inset(format!("pattern {name}"), 14.0), INK, 3.0).build(ctx);
    let paint = plate(inset(format!("paint {name}"), 5.0), PAPER, 6.0).build(ctx);
    let ring = plate(inset(format!("chosen {name}"), 1.0), INK, 8.0).build(ctx);
    let all = plate(
        WidgetBuilder::new()
            .with_child(ring)
            .with_child(paint)
            .with_child(stripe),
        Color::TRANSPARENT,
        0.0,
    );
    let all = all.build(ctx).to_base();
    button(ctx, &format!("swatch {name}"), [40.0; 2], all)
}

fn show_slot(screen: &mut Screen, ui: &UserInterface, slot: &Slot, item: Option<&WornItem>) {
    let name = item.map(|item| {
        format!(
            "{}{}",
            item.display_name,
            if item.covered { " (covered)" } else { "" }
        )
    });
    let variant = item.map(|item| {
        if item.variant.is_empty() {
            "original"
        } else {
            &item.variant
        }
    });
    screen.set(
        ui,
        &format!("item {slot}"),
        Show::Text(name.unwrap_or_else(|| "None".into())),
    );
    screen.set(
        ui,
        &format!("variant {slot}"),
        Show::Text(variant.unwrap_or_default().into()),
    );
    screen.set(
        ui,
        &format!("mark remove {slot}"),
        Show::Selected(item.is_none()),
    );
    if ui
        .find_by_name_from_root(&format!("swatch {slot} 0"))
        .is_none()
    {
        return;
    }
    let swatches = item.map(WornItem::swatches).unwrap_or_default();
    let chosen = item.and_then(|item| item.variants.iter().position(|name| *name == item.variant));
    for place in 0..SWATCHES {
        let (swatch, is_chosen) = (
            swatches.get(place),
            chosen.map_or(0, |index| index + 1) == place,
        );
        screen.set(
            ui,
            &format!("swatch {slot} {place}"),
            Show::Visible(swatch.is_some()),
        );
        screen.set(
            ui,
            &format!("chosen {slot} {place}"),
            Show::Visible(is_chosen),
        );
        // A variant that is a texture has no one colour.
        screen.set(
            ui,
            &format!("pattern {slot} {place}"),
            Show::Visible(swatch == Some(&None)),
        );
        let colour = swatch.copied().flatten().unwrap_or(Color::WHITE);
        screen.set(ui, &format!("paint {slot} {place}"), Show::Colour(colour));
    }
}
