//! Times the tailoring that a game does in the background, for ordinary and for dense meshes.
//!
//! To tailor an item is to reshape it for the body that wears it.

use crate::crowd::median;
use dollworks::tooling::{Fitting, TryOnOptions, try_on};
use std::{
    path::{Path, PathBuf},
    time::Instant,
};
use tests::prelude::*;

const BODY_TRIANGLES: f32 = 15e3;
const ITEM_TRIANGLES: f32 = 3e3;
/// Each figure is the median of this many runs.
const RUNS: usize = 7;

/// Two items, the body that they were made for, and another body to wear them.
struct Files {
    wearer: PathBuf,
    made_for: PathBuf,
    first_item: PathBuf,
    second_item: PathBuf,
}

/// The cost of tailoring, in milliseconds.
#[derive(Clone, Copy)]
struct Cost {
    /// The work that is done once for a pair of bodies.
    pair: f32,
    /// The work that is done for each item.
    item: f32,
}

/// Prints the cost at two densities, and how it compares with the cost at the first.
pub fn report() {
    let mut world = World::default();
    let mut first_cost = None;
    for density in [1.0, 10.0] {
        let files = write_files(&world, density);
        let cost = median_cost(&mut world, &files);
        let baseline: Cost = *first_cost.get_or_insert(cost);
        let Cost { pair, item } = cost;
        println!(
            "tailoring, bodies of {} triangles: {pair:.0} ms for the pair (x{:.1}); an item of {}: {item:.1} ms (x{:.1})",
            BODY_TRIANGLES * density,
            pair / baseline.pair,
            ITEM_TRIANGLES * density,
            item / baseline.item,
        );
    }
}

/// Writes copies of the models, refined to `density` times the usual number of triangles.
fn write_files(world: &World, density: f32) -> Files {
    let refined = |file: &str, triangles: f32| {
        let name = format!("{density} {}", file.replace('/', " "));
        Glb::read(format!("data/characters/{file}"))
            .subdivided((triangles * density) as usize)
            .write(world.path(&name))
    };
    Files {
        wearer: refined("burly/burly.glb", BODY_TRIANGLES),
        made_for: refined("doll/doll.glb", BODY_TRIANGLES),
        first_item: refined("doll/cloth/hoodie.glb", ITEM_TRIANGLES),
        second_item: refined("doll/cloth/blazer.glb", ITEM_TRIANGLES),
    }
}

/// A first item pays for the pair of bodies and for itself, and a second only for itself.
fn median_cost(world: &mut World, files: &Files) -> Cost {
    let mut first_times = Vec::new();
    let mut second_times = Vec::new();
    for _ in 0..RUNS {
        let (first, second) = time_two_items(world, files);
        first_times.push(first);
        second_times.push(second);
    }
    let item = median(second_times);
    Cost {
        pair: median(first_times) - item,
        item,
    }
}

/// Returns the milliseconds to tailor a first item, with nothing cached, and then a second one.
fn time_two_items(world: &mut World, files: &Files) -> (f32, f32) {
    // This empties the library's cache.
    dollworks::forget_plans();
    let character = world.character(&files.wearer);
    let host = world.skeleton(character);
    let made_for = world.load_model(&files.made_for).ok();

    let mut time_item = |item: &Path| {
        let part = Fitting {
            made_for_body: made_for.clone(),
            ..Fitting::new(world.load_model(item).unwrap(), "")
        };
        let options = TryOnOptions {
            tailor: true,
            ..TryOnOptions::default()
        };
        let start = Instant::now();
        let fitted = try_on(world.graph_mut(), &host, &[part], &options).unwrap();
        assert_eq!(fitted.problems, []);
        start.elapsed().as_secs_f32() * 1000.0
    };
    let first = time_item(files.first_item.as_path());
    let second = time_item(files.second_item.as_path());

    world.graph_mut().remove_node(character);
    (first, second)
}
