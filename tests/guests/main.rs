//! Characters that are only copied into `data/characters`, and then play the demo. The tests share one copy of the
//! project, which is why they have a process of their own.

#[path = "../demo/player.rs"]
#[expect(dead_code, reason = "the demo's own tests use the rest")]
mod player;

mod dropping;

use fyrox::{core::algebra::Vector2, walkdir::WalkDir};
use game::demo::*;
use player::Demo;
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::LazyLock,
};
use tests::{feet::Feet, prelude::*};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

const OURS: [&str; 6] = ["giant", "stubby", "stilts", "sideways", "robot", "mmd"];

/// The body comes first.
const THEIRS: [(&str, &[&str]); 13] = [
    ("knight", &["kaykit-adventurers/Knight.glb"]),
    ("mage", &["kaykit-adventurers/Mage.glb"]),
    ("kenney", &["kenney-animated/characterMedium.fbx"]),
    (
        "kenney_large",
        &[
            "kenney-animated/characterLargeMale.fbx",
            "kenney-animated/run.fbx",
        ],
    ),
    (
        "hero_fbx",
        &["quaternius-universal-fbx/Superhero_Male_FullBody.fbx"],
    ),
    (
        "hero",
        &["quaternius-universal-gltf/Superhero_Male_FullBody.gltf"],
    ),
    (
        "hero_library",
        &[
            "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
            LIBRARY,
        ],
    ),
    ("library", &[LIBRARY]),
    ("mannequin", &["gdquest-mannequin/mannequiny-0.3.0.glb"]),
    ("woman", &["quaternius-classic-fbx/Animated Woman.fbx"]),
    ("casual", &["quaternius-classic-fbx/Male_Casual.fbx"]),
    ("cesium", &["khronos/CesiumMan.glb"]),
    ("figure", &["khronos/RiggedFigure.glb"]),
];
const LIBRARY: &str = "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf";

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (project, own) = (
        Path::new(env!("CARGO_TARGET_TMPDIR")).join("guests"),
        Path::new(FIXTURES).join("../.."),
    );
    std::fs::remove_dir_all(&project).ok();
    let place = |path: &Path| {
        std::fs::create_dir_all(project.join(path).parent().unwrap()).unwrap();
        project.join(path)
    };
    for file in WalkDir::new(own.join("data"))
        .into_iter()
        .flatten()
        .filter(|file| file.path().is_file())
    {
        std::fs::copy(file.path(), place(file.path().strip_prefix(&own).unwrap())).unwrap();
    }
    let guest =
        |name: &str, file: &Path| place(&Path::new("data/characters").join(name).join(file));
    let write = |name: &str, glb: Glb| glb.write(guest(name, format!("{name}.glb").as_ref()));

    // The burly body, 7 m tall, with no clips and with bones that are only numbered.
    let mut count = 0;
    let mut giant = Glb::read(own.join("data/characters/burly/burly.glb")).renamed(|_| {
        count += 1;
        format!("Bone.{count:03}")
    });
    giant.json["animations"] = json!([]);
    let roots = std::mem::replace(&mut giant.json["scenes"][0]["nodes"], json!([]));
    giant.add_node(None, json!({ "scale": [3.8, 3.8, 3.8], "children": roots }));
    write("giant", giant);
    for (name, legs) in [("stubby", 0.45), ("stilts", 1.5)] {
        let mut bones = Glb::mixamo();
        let hips = bones[0].2.y;
        bones
            .iter_mut()
            .for_each(|bone| bone.2.y += bone.2.y.min(hips) * (legs - 1.0));
        write(name, Glb::rig(&bones));
    }
    for (name, file) in [
        ("sideways", "metarig_sideways"),
        ("robot", "robot_skinned"),
        ("mmd", "names_mmd"),
        ("armless", "armless"),
    ] {
        write(
            name,
            Glb::read(format!("{FIXTURES}/faults/{file}_body.glb")),
        );
    }

    for (name, files) in THEIRS.into_iter().filter(|_| cfg!(has_rigs)) {
        for (place, file) in files
            .iter()
            .map(|file| Path::new(env!("RIGS")).join(file))
            .enumerate()
        {
            let body = Path::new(name).with_extension(file.extension().unwrap());
            std::fs::copy(
                &file,
                guest(
                    name,
                    if place == 0 {
                        &body
                    } else {
                        file.file_name().unwrap().as_ref()
                    },
                ),
            )
            .unwrap();
            let beside = std::fs::read_dir(file.parent().unwrap()).unwrap().flatten();
            for other in beside.filter(|other| {
                other
                    .path()
                    .extension()
                    .is_some_and(|kind| kind == "png" || kind == "bin")
            }) {
                std::fs::copy(other.path(), guest(name, other.file_name().as_ref())).unwrap();
            }
        }
    }
    project
});

fn start() -> Demo {
    Demo::start_in(World::in_project(&PROJECT))
}

impl Demo {
    /// Stands the player at a place, and turns it and the camera one way.
    fn put(&mut self, place: Vec3, way: Vec3) {
        let (me, capsule) = (self.me, self.graph()[self.me].parent());
        self.turn_to(way);
        self.run(30);
        self.graph_mut()[capsule]
            .local_transform_mut()
            .set_position(place);
        self.graph_mut()[me]
            .local_transform_mut()
            .set_rotation(math::frame(Vec3::y(), way));
        self.run(60);
    }
}

/// Returns a line for each motion, and whether its feet did well.
fn play_as(demo: &mut Demo, name: &str) -> Vec<Result<String, String>> {
    let me = demo.me;
    demo.manager(me).set_character(name);
    demo.settle(me);
    demo.wait_until(|world| world.script::<Locomotion>(me).is_ready());
    assert_eq!(demo.manager(me).character(), name);
    let mut lines = Vec::new();
    let mut watch = |demo: &mut Demo, motion: &str, ticks: usize, steps: usize| {
        let mut feet = Feet::new(demo, me, 0.0);
        assert!(
            (1.2..2.1).contains(&feet.height()),
            "{name} is {} m tall in {motion}",
            feet.height()
        );
        for _ in 0..ticks {
            demo.run(1);
            feet.watch(demo);
        }
        let line = |text| format!("{name}, {motion}: {text}");
        lines.push(feet.verdict(steps).map(line).map_err(line));
    };
    let has_hands = demo.skeleton(me).rig.find("RightHand").is_ok();
    let end = if has_hands {
        "RightHand"
    } else {
        "RightForearm"
    };
    let hand = |demo: &Demo| demo.position(me, end) - demo.position(me, "RightUpperArm");

    demo.put(OPEN_GROUND, Vec3::x());
    watch(demo, "idle", 90, 0);
    assert!(
        hand(demo).normalize().y < -0.35,
        "{name} holds its arms out"
    );
    for (motion, walk, slowly, aim, steps) in [
        ("run", [0.0, 1.0], false, false, 3),
        ("walk", [0.0, 1.0], true, false, 2),
        ("aim ahead", [0.0, 1.0], false, true, 2),
        ("aim back", [0.0, -1.0], false, true, 2),
        ("aim left", [-1.0, 0.0], false, true, 2),
        ("aim aslant", [1.0, 1.0], false, true, 2),
    ] {
        demo.put(OPEN_GROUND, Vec3::x());
        let intent = demo.intent();
        (intent.walk, intent.slowly, intent.aim) = (walk.into(), slowly, aim);
        demo.run(25);
        watch(demo, motion, if motion == "run" { 100 } else { 130 }, steps);
        assert!(
            !aim || hand(demo).normalize().x > 0.4,
            "{name} does not aim ahead: {:?}",
            hand(demo).normalize()
        );
        *demo.intent() = Intent::default();
    }

    demo.put(OPEN_GROUND, Vec3::x());
    let standing = demo.head(me).y;
    demo.ragdoll(me).kill();
    demo.until("it lies", 4.0, |demo| {
        demo.position(me, "Hips").y < 0.45 && demo.head(me).y < 0.6 * standing
    });
    demo.until("it is up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.run(20);
    watch(demo, "after getting up", 30, 0);
    assert!((demo.head(me).y - standing).abs() < 0.08, "{name}");

    let horse = demo.node::<Horse>();
    demo.put(
        demo.graph()[horse].global_position() + Vec3::z() * 1.4,
        Vec3::x(),
    );
    demo.press(|intent| &mut intent.interact);
    demo.run(40);
    let saddle = demo.position(horse, "Saddle");
    let [left, right] = ["LeftThigh", "RightThigh"].map(|bone| demo.position(me, bone));
    assert!(
        ((left + right) / 2.0 - saddle).norm() < 0.25,
        "{name} does not sit in the saddle"
    );
    assert!(
        demo.position(me, "LeftFoot").y < left.y - 0.1 && demo.head(me).y > saddle.y + 0.3,
        "{name}"
    );
    demo.press(|intent| &mut intent.interact);
    demo.run(40);
    assert_eq!(demo.script::<Locomotion>(me).problems(), []);
    assert_eq!(demo.script::<ClipPlayer>(me).problems(), []);
    assert_eq!(demo.ragdoll(me).problems(), []);
    lines
}

/// The arena's floor is level and clear for some way along +X from here.
const OPEN_GROUND: Vec3 = Vec3::new(-3.0, 0.0, 17.0);

fn all_play(names: impl IntoIterator<Item = &'static str>) {
    let mut demo = start();
    demo.keep_opponents(0);
    demo.intent().walk = Vector2::y();
    demo.run(5);
    demo.intent().walk = Vector2::zeros();
    let lines = names.into_iter().flat_map(|name| play_as(&mut demo, name));
    let lines: Vec<_> = lines.inspect(|line| println!("{line:?}")).collect();
    assert_eq!(
        lines
            .into_iter()
            .filter_map(Result::err)
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn our_own_bodies_play_in_any_size_and_shape() {
    all_play(["doll", "burly", "critter"].into_iter().chain(OURS));
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn other_peoples_bodies_play() {
    all_play(THEIRS.map(|guest| guest.0));
}

#[test]
fn guests_are_in_the_dressing_room_and_the_arena_but_no_other_creature_is() {
    let mut demo = start();
    let (me, mut shown) = (demo.me, BTreeSet::new());
    while shown.insert(demo.manager(me).character().to_owned()) {
        demo.intent().item = 1;
        demo.run(2);
        demo.settle(me);
    }
    let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
    assert!(
        OURS.iter().all(|&name| shown.contains(name))
            && shown.len() == catalog.characters().len() - 1
    );
    assert_eq!(demo.manager(me).character(), "doll");
    assert!(!logged("armless.glb: it is left out, since it is no humanoid").is_empty());

    demo.press(|intent| &mut intent.add_crowd);
    demo.until("the crowd comes", 5.0, |demo| {
        demo.the::<Arena>().opponents().len() == 60
    });
    let mut met = BTreeSet::new();
    for opponent in demo.the::<Arena>().opponents().to_vec() {
        demo.settle(opponent);
        demo.run(1);
        met.insert(demo.manager(opponent).character().to_owned());
        let height = demo.head(opponent).y - demo.graph()[opponent].global_position().y;
        assert!(
            (0.6..2.0).contains(&height),
            "{}: {height}",
            demo.manager(opponent).character()
        );
    }
    assert!(met.is_subset(&shown) && met.len() > 5, "{met:?}");
}
