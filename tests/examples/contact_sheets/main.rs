//! Draws characters on contact sheets, to be looked at. It needs a display, which may be virtual.
//!
//! ```sh
//! cargo run -p tests --example contact_sheets -- --help
//! ```

mod actions;
mod cells;
mod films;
mod held;
mod motions;
mod outfits;
mod swings;

use clap::{Parser, Subcommand};
use fyrox::core::math::aabb::AxisAlignedBoundingBox;
use image::RgbaImage;
use std::{
    error::Error,
    path::{Path, PathBuf},
};
use tests::{prelude::*, studio};

/// Draws characters on a contact sheet.
#[derive(Parser)]
struct Arguments {
    /// The picture to write.
    #[arg(long, global = true, default_value = "contact_sheet.png", value_parser = absolute)]
    out: PathBuf,
    #[command(subcommand)]
    sheet: Sheet,
}

#[derive(Subcommand)]
enum Sheet {
    /// One model, from the front.
    Model {
        #[arg(value_parser = absolute)]
        file: PathBuf,
    },
    /// A body in every motion.
    Motions {
        /// The body, and then any files of clips for it.
        #[arg(required = true, value_parser = absolute)]
        files: Vec<PathBuf>,
    },
    /// Bodies in the doll's clothes.
    Outfits {
        #[arg(required = true, value_parser = absolute)]
        bodies: Vec<PathBuf>,
        /// A look to show, which is a list of items such as `cloth=hoodie`. Repeat it for more.
        #[arg(long = "look")]
        looks: Vec<String>,
    },
    /// Bodies with hats and weapons.
    Held {
        #[arg(required = true, value_parser = absolute)]
        bodies: Vec<PathBuf>,
    },
    /// Filmstrips of stances, grips and actions.
    Actions {
        #[arg(required = true, value_parser = absolute)]
        bodies: Vec<PathBuf>,
        /// A strip to film. Repeat it for more.
        #[arg(long = "strip", required = true)]
        strips: Vec<actions::Strip>,
    },
    /// Filmstrips of hits and deaths.
    Films {
        #[arg(required = true, value_parser = absolute)]
        bodies: Vec<PathBuf>,
        /// A hit or a death to film. Repeat it for more.
        #[arg(long = "action", required = true, value_parser = films::check_action)]
        actions: Vec<String>,
    },
    /// Hair and cloth on the move.
    Swings {
        #[arg(required = true, value_parser = absolute)]
        bodies: Vec<PathBuf>,
        /// A look to show. Repeat it for more.
        #[arg(long = "look", required = true)]
        looks: Vec<String>,
    },
}

/// A world changes the working directory, so paths are resolved before it is made.
fn absolute(path: &str) -> std::io::Result<PathBuf> {
    std::path::absolute(path)
}

impl Sheet {
    /// Makes the world to draw in. Sheets with clothes need the wardrobe that ships with the game.
    fn world(&self) -> World {
        match self {
            Self::Actions { .. }
            | Self::Outfits { .. }
            | Self::Held { .. }
            | Self::Swings { .. } => World::shipped(),
            Self::Model { .. } | Self::Motions { .. } | Self::Films { .. } => World::default(),
        }
    }

    fn draw(&self, world: &mut World) -> RgbaImage {
        match self {
            Self::Model { file } => draw_model(world, file),
            Self::Motions { files } => {
                let files: Vec<_> = files.iter().map(PathBuf::as_path).collect();
                motions::draw(world, &files)
            }
            Self::Outfits { bodies, looks } => outfits::draw(world, bodies, looks),
            Self::Held { bodies } => held::draw(world, bodies),
            Self::Actions { bodies, strips } => actions::draw(world, bodies, strips),
            Self::Films { bodies, actions } => films::draw(world, bodies, actions),
            Self::Swings { bodies, looks } => swings::draw(world, bodies, looks),
        }
    }
}

/// Draws one model from the front, and prints what the importer has logged about its file.
fn draw_model(world: &mut World, file: &Path) -> RgbaImage {
    studio::clear_scene(world);
    let model = world.spawn(file);
    if find_player(world.graph(), model).is_some() {
        world.stop_clips(model);
    }
    world.run(1);
    for line in log_lines_with(&file.to_string_lossy()) {
        println!("{line}");
    }

    let bounds = AxisAlignedBoundingBox::from_points(&world.vertices(model));
    let view = studio::View {
        centre: bounds.center(),
        // A tenth more than the model's size leaves a margin round it.
        width: 1.1 * (bounds.max - bounds.min).max(),
        side: 1.0, // From the front.
    };
    studio::photo(world, view).image
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { out, sheet } = Arguments::parse();
    let mut picture = None;
    studio::with_display(|event_loop| {
        let mut world = sheet.world();
        studio::open_window(&mut world, event_loop);
        picture = Some(sheet.draw(&mut world));
    });
    picture
        .ok_or("there is no display. Run it under xvfb-run.")?
        .save(&out)?;
    println!("{}", out.display());
    Ok(())
}
