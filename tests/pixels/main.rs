//! Materials, tested on rendered pixels. With no display, each test is skipped by name.
//!
//! `cargo test -p tests --test pixels -- FILE...` saves a picture of each model under the target folder instead.
//! With `motions BODY CLIPS...` it saves a contact sheet of the body in every motion, and with `outfits [LOOK]... BODY...` one of
//! the bodies in the doll's clothes. `held BODY...` shows them with hats and weapons, and `films WORD... BODY...`
//! their hits and deaths. `swings LOOK... BODY...` shows hair and cloth on the move.

mod crowds;
mod files;
mod films;
mod held;
mod materials;
mod outfits;
mod sheet;
mod studio;
mod swings;

use fyrox::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, EventLoop},
    renderer::QualitySettings,
    window::WindowId,
};
use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    path::{Path, PathBuf},
    process::ExitCode,
};
use tests::prelude::*;

type Test = (&'static str, fn(&mut World));

#[macro_export]
macro_rules! list {
    ($($test:ident),* $(,)?) => {
        pub const TESTS: &[$crate::Test] = &[$((stringify!($test), $test)),*];
    };
}

struct Runner {
    tests: Vec<Test>,
    models: Vec<PathBuf>,
    /// The words that are no files.
    words: Vec<String>,
    failed: usize,
}

impl ApplicationHandler for Runner {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let mut world =
            if self.words.first().is_some_and(|word| ["outfits", "held", "swings"].contains(&&**word)) {
                World::shipped()
            } else {
                World::default()
            };
        world.executor.initialize_graphics_context(event_loop).expect("the display has no OpenGL");
        // Its noise would differ from one photo to the next.
        let renderer = &mut world.executor.graphics_context.as_initialized_mut().renderer;
        let quality = QualitySettings { use_ssao: false, ..renderer.get_quality_settings() };
        renderer.set_quality_settings(&quality).unwrap();
        if let ([_, ..], Some(("outfits", looks))) =
            (&self.models[..], self.words.split_first().map(|(first, rest)| (&**first, rest)))
        {
            save(&outfits::draw(&mut world, &self.models, looks), "outfits".as_ref());
        } else if self.words.first().is_some_and(|word| word == "films") && !self.models.is_empty() {
            save(&films::draw(&mut world, &self.models, &self.words[1..]), "films".as_ref());
        } else if self.words.first().is_some_and(|word| word == "swings") && !self.models.is_empty() {
            save(&swings::draw(&mut world, &self.models, &self.words[1..]), "swings".as_ref());
        } else if self.words == ["held"] && !self.models.is_empty() {
            save(&held::draw(&mut world, &self.models), "held".as_ref());
        } else if self.words == ["motions"] && !self.models.is_empty() {
            let files: Vec<_> = self.models.iter().map(PathBuf::as_path).collect();
            save(&sheet::draw(&mut world, &files), files[0]);
        } else {
            self.models.iter().for_each(|model| save_picture(&mut world, model));
        }
        for (name, test) in self.tests.iter().filter(|_| self.models.is_empty()) {
            studio::clear(&mut world);
            let passed = catch_unwind(AssertUnwindSafe(|| test(&mut world))).is_ok();
            println!("test {name} ... {}", if passed { "ok" } else { "FAILED" });
            self.failed += usize::from(!passed);
        }
        event_loop.exit();
    }

    fn window_event(&mut self, _: &ActiveEventLoop, _: WindowId, _: WindowEvent) {}
}

fn save_picture(world: &mut World, file: &Path) {
    studio::clear(world);
    let model = world.spawn(file);
    if find_player(world.graph(), model).is_some() {
        world.stop_clips(model);
    }
    world.run(1);
    let bounds = fyrox::core::math::aabb::AxisAlignedBoundingBox::from_points(&world.vertices(model));
    let view =
        studio::View { centre: bounds.center(), width: 1.1 * (bounds.max - bounds.min).max(), side: 1.0 };
    save(&studio::photo(world, view).image, file);
}

fn save(image: &image::RgbaImage, file: &Path) {
    let out =
        Path::new(env!("CARGO_TARGET_TMPDIR")).join(file.file_name().unwrap()).with_added_extension("png");
    image.save(&out).unwrap();
    println!("{}", [vec![out.display().to_string()], logged(&file.to_string_lossy())].concat().join("\n  "));
}

fn main() -> ExitCode {
    let words = std::env::args().skip(1).filter(|word| !word.starts_with('-'));
    let (models, filters): (Vec<_>, Vec<_>) =
        words.partition(|word| dollworks::import::is_model(word.as_ref()) && !word.contains('='));
    let mut tests = [crowds::TESTS, files::TESTS, materials::TESTS, outfits::TESTS].concat();
    tests.retain(|(name, _)| filters.is_empty() || filters.iter().any(|filter| name.contains(filter)));
    let Ok(event_loop) = EventLoop::new() else {
        tests.iter().for_each(|(name, _)| println!("test {name} ... ignored, there is no display"));
        // CI sets this, so that a display that does not start cannot pass for success.
        return ExitCode::from(u8::from(std::env::var_os("DOLLWORKS_NEEDS_DISPLAY").is_some()));
    };
    let models = models.iter().map(|model| std::path::absolute(model).unwrap()).collect();
    let mut runner = Runner { tests, models, words: filters, failed: 0 };
    event_loop.run_app(&mut runner).unwrap();
    ExitCode::from(u8::from(runner.failed > 0))
}
