//! The time that tailoring takes in the background.

use crate::crowd::median;
use std::{path::PathBuf, time::Instant};
use tests::prelude::*;

pub fn report() {
    let mut world = World::default();
    let mut first = None;
    for parts in [1.0, 10.0] {
        let dense = |file: &str, triangles: f32| {
            let name = format!("{parts} {}", file.replace('/', " "));
            Glb::read(format!("data/characters/{file}"))
                .refined((triangles * parts) as usize)
                .write(world.path(&name))
        };
        let files = [
            ("burly/burly.glb", 15e3),
            ("doll/doll.glb", 15e3),
            ("doll/cloth/hoodie.glb", 3e3),
            ("doll/cloth/blazer.glb", 3e3),
        ];
        let files = files.map(|(file, triangles)| dense(file, triangles));
        let (both, item): (Vec<_>, Vec<_>) = (0..7).map(|_| time(&mut world, &files)).unzip();
        let (both, item) = (median(both), median(item));
        let (pair, (first_pair, first_item)) =
            (both - item, *first.get_or_insert((both - item, item)));
        println!(
            "tailoring, bodies of {} triangles: {pair:.0} ms for the pair (x{:.1}); an item of {}: {item:.1} ms (x{:.1})",
            15e3 * parts,
            pair / first_pair,
            3e3 * parts,
            item / first_item,
        );
    }
}

/// The milliseconds of a first item, with nothing cached, and of a second one.
fn time(world: &mut World, [wearer, source, items @ ..]: &[PathBuf; 4]) -> (f32, f32) {
    dollworks::forget_plans();
    let character = world.character(wearer);
    let (host, made_for) = (world.skeleton(character), world.load_model(source).ok());
    let [first, second] = items.each_ref().map(|item| {
        let part = Fitting {
            model: world.load_model(item).unwrap(),
            name: String::new(),
            made_for: made_for.clone(),
        };
        let start = Instant::now();
        let fitted = wear_tailored(world.graph_mut(), &host, &[part]).unwrap();
        assert_eq!(fitted[0].problem, None);
        start.elapsed().as_secs_f32() * 1000.0
    });
    world.graph_mut().remove_node(character);
    (first, second)
}
