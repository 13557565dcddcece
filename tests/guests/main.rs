//! Tests of guests: characters that are only copied into `data/characters`, and then play the demo.
//! The tests share one copy of the project, which is why they have a process to themselves.
//!
//! The demo starts in its dressing room, and has an arena of opponents. The intent is the player's
//! commands for one tick. `run` takes ticks, 60 to a second, and `until` a time limit in seconds.
//! `settle` waits until a character's outfit is on.

#[path = "../demo/player.rs"]
#[expect(dead_code, reason = "the demo's own tests use the rest")]
mod player;

mod dropping;

use fyrox::{core::algebra::Vector2, walkdir::WalkDir};
use game::demo::*;
use player::Demo;
use std::{
    collections::BTreeSet,
    ffi::OsStr,
    path::{Path, PathBuf},
    sync::LazyLock,
};
use tests::{feet::Feet, prelude::*};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures");

/// The humanoid guests that [`add_our_guests`] makes from this project's files.
const OURS: [&str; 6] = ["giant", "stubby", "stilts", "sideways", "robot", "mmd"];

/// The guests from public rigs: each one's name, and its files with the body first. They are in the
/// project only if the folder that `DOLLWORKS_RIGS` names was there at build time.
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

/// The folder of the copied project, with all the guests added.
static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let project = Path::new(env!("CARGO_TARGET_TMPDIR")).join("guests");
    let repository = Path::new(FIXTURES).join("../..");
    std::fs::remove_dir_all(&project).ok();
    for file in WalkDir::new(repository.join("data")).into_iter().flatten() {
        if file.path().is_file() {
            let copy = project.join(file.path().strip_prefix(&repository).unwrap());
            std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
            std::fs::copy(file.path(), copy).unwrap();
        }
    }

    add_our_guests(&project, &repository);
    // Every test of these is marked as ignored when they are missing.
    if cfg!(has_rigs) {
        add_public_guests(&project);
    }
    project
});

/// Makes the folder for a guest's files, and returns it.
fn guest_folder(project: &Path, name: &str) -> PathBuf {
    let folder = project.join("data/characters").join(name);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// Writes [`OURS`], and one body with no arms, which the game must leave out.
fn add_our_guests(project: &Path, repository: &Path) {
    let write =
        |name: &str, glb: Glb| glb.write(guest_folder(project, name).join(format!("{name}.glb")));

    // The burly body, 7 m tall, with no clips and with bones that are only numbered.
    let mut count = 0;
    let mut giant = Glb::read(repository.join("data/characters/burly/burly.glb")).renamed(|_| {
        count += 1;
        format!("Bone.{count:03}")
    });
    giant.json["animations"] = json!([]);
    let roots = std::mem::replace(&mut giant.json["scenes"][0]["nodes"], json!([]));
    giant.add_node(None, json!({ "scale": [3.8, 3.8, 3.8], "children": roots }));
    write("giant", giant);

    // Two bodies whose legs are scaled, while all above the hips only moves up or down.
    for (name, leg_scale) in [("stubby", 0.45_f32), ("stilts", 1.5)] {
        let mut bones = Glb::mixamo();
        // Each bone has a name, its parent's name and a position. The first is the hips.
        let (_, _, hips) = bones[0];
        for (_, _, position) in &mut bones {
            position.y += position.y.min(hips.y) * (leg_scale - 1.0);
        }
        write(name, Glb::rig(&bones));
    }

    // These bodies face along X, have no hands, have Japanese bone names, and have no arms.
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
}

/// Copies [`THEIRS`], with the textures and buffers that lie beside their files.
fn add_public_guests(project: &Path) {
    for (name, files) in THEIRS {
        let folder = guest_folder(project, name);
        for (index, file) in files.iter().enumerate() {
            let file = Path::new(env!("RIGS")).join(file);
            // The body is named after its folder, and the files of clips keep their names.
            let copy = if index == 0 {
                folder.join(name).with_extension(file.extension().unwrap())
            } else {
                folder.join(file.file_name().unwrap())
            };
            std::fs::copy(&file, copy).unwrap();

            for sibling in std::fs::read_dir(file.parent().unwrap()).unwrap().flatten() {
                let path = sibling.path();
                if matches!(
                    path.extension().and_then(OsStr::to_str),
                    Some("png" | "bin")
                ) {
                    std::fs::copy(&path, folder.join(sibling.file_name())).unwrap();
                }
            }
        }
    }
}

fn start() -> Demo {
    Demo::start_in(World::in_project(&PROJECT))
}

impl Demo {
    /// Stands the player at a position, and turns it and the camera to a direction.
    fn put(&mut self, position: Vec3, direction: Vec3) {
        let me = self.me;
        let capsule = self.graph()[me].parent();
        self.turn_to(direction);
        self.run(30);
        self.graph_mut()[capsule]
            .local_transform_mut()
            .set_position(position);
        self.graph_mut()[me]
            .local_transform_mut()
            .set_rotation(math::frame(Vec3::y(), direction));
        self.run(60);
    }
}

/// The figures of the feet in one motion. It is `Ok` if they neither slid nor sank.
type Verdict = Result<String, String>;

/// Makes the player this character, and has it stand, move, fall, get up and ride. Returns the
/// verdict on its feet in each motion, and panics on any other fault.
fn play_as(demo: &mut Demo, name: &str) -> Vec<Verdict> {
    let me = demo.me;
    demo.manager(me).set_character(name);
    demo.settle(me);
    demo.wait_until(|world| world.script::<Locomotion>(me).is_ready());
    assert_eq!(demo.manager(me).character(), name);

    let mut verdicts = stand_and_move(demo, name);
    verdicts.push(fall_and_get_up(demo, name));
    mount_and_dismount(demo, name);

    assert_eq!(demo.script::<Locomotion>(me).problems(), []);
    assert_eq!(demo.script::<ClipPlayer>(me).problems(), []);
    assert_eq!(demo.ragdoll(me).problems(), []);
    verdicts
}

/// Watches the player's feet for some ticks, in which it must take at least `steps` steps.
fn watch_feet(demo: &mut Demo, name: &str, motion: &str, ticks: usize, steps: usize) -> Verdict {
    let me = demo.me;
    let floor_height = 0.0;
    let mut feet = Feet::new(demo, me, floor_height);
    assert!(
        (1.2..2.1).contains(&feet.height()),
        "{name} is {} m tall in {motion}",
        feet.height()
    );
    for _ in 0..ticks {
        demo.run(1);
        feet.watch(demo);
    }
    let label = |text: String| format!("{name}, {motion}: {text}");
    feet.verdict(steps).map(label).map_err(label)
}

fn stand_and_move(demo: &mut Demo, name: &str) -> Vec<Verdict> {
    let me = demo.me;
    let has_hands = demo.skeleton(me).rig.find("RightHand").is_ok();
    let arm_end = if has_hands {
        "RightHand"
    } else {
        "RightForearm"
    };
    let arm_direction =
        |demo: &Demo| (demo.position(me, arm_end) - demo.position(me, "RightUpperArm")).normalize();

    demo.put(OPEN_GROUND, Vec3::x());
    let (idle_ticks, no_steps) = (90, 0);
    let mut verdicts = vec![watch_feet(demo, name, "idle", idle_ticks, no_steps)];
    assert!(arm_direction(demo).y < -0.35, "{name} holds its arms out");

    // `walk` is the direction, with X to the camera's right and Y ahead. `slowly` walks instead of
    // running, and `steps` is the fewest steps that must be seen.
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
        intent.walk = walk.into();
        intent.slowly = slowly;
        intent.aim = aim;
        // Let the player reach its speed before the feet are judged.
        demo.run(25);

        let ticks = if motion == "run" { 100 } else { 130 };
        verdicts.push(watch_feet(demo, name, motion, ticks, steps));
        assert!(
            !aim || arm_direction(demo).x > 0.4,
            "{name} does not aim ahead: {:?}",
            arm_direction(demo)
        );
        *demo.intent() = Intent::default();
    }
    verdicts
}

fn fall_and_get_up(demo: &mut Demo, name: &str) -> Verdict {
    let me = demo.me;
    demo.put(OPEN_GROUND, Vec3::x());
    let standing = demo.head(me).y;
    demo.ragdoll(me).kill();
    demo.until("it lies", 4.0, |demo| {
        demo.position(me, "Hips").y < 0.45 && demo.head(me).y < 0.6 * standing
    });
    demo.until("it is up", 8.0, |demo| Fighter::is_up(demo.graph(), me));
    demo.run(20);
    let (ticks, no_steps) = (30, 0);
    let verdict = watch_feet(demo, name, "after getting up", ticks, no_steps);
    assert!((demo.head(me).y - standing).abs() < 0.08, "{name}");
    verdict
}

fn mount_and_dismount(demo: &mut Demo, name: &str) {
    let me = demo.me;
    let horse = demo.node::<Horse>();
    // Stand within the player's reach of the horse, which is 1.9 m.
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
}

/// The arena's floor is level and clear for some way along +X from here.
const OPEN_GROUND: Vec3 = Vec3::new(-3.0, 0.0, 17.0);

/// Plays as each of these characters in turn, and asserts that the feet of all did well.
fn all_play(names: impl IntoIterator<Item = &'static str>) {
    let mut demo = start();
    demo.keep_opponents(0);
    // A few ticks of walking end the dressing, which holds the player on its spot.
    demo.intent().walk = Vector2::y();
    demo.run(5);
    demo.intent().walk = Vector2::zeros();

    let mut faults: Vec<String> = Vec::new();
    for name in names {
        for verdict in play_as(&mut demo, name) {
            println!("{verdict:?}");
            if let Err(fault) = verdict {
                faults.push(fault);
            }
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn our_own_bodies_play_in_any_size_and_shape() {
    all_play(["doll", "burly", "critter"].into_iter().chain(OURS));
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn other_peoples_bodies_play() {
    all_play(THEIRS.map(|(name, _)| name));
}

/// What the demo does with the characters of [`PROJECT`].
struct Census {
    /// The characters in the catalog.
    listed: BTreeSet<String>,
    /// The characters that the dressing room offers.
    shown: BTreeSet<String>,
    /// The player's character after going once round the dressing room's choices.
    after_full_circle: String,
    /// Each opponent of a crowd: its character, and the height of its head in metres.
    opponents: Vec<(String, f32)>,
}

/// The game mixes our guests with the public ones, so it is played once, and each of two tests
/// judges its part of the result.
static CENSUS: LazyLock<Census> = LazyLock::new(Census::take);

impl Census {
    fn take() -> Self {
        let mut demo = start();
        let me = demo.me;
        let mut shown = BTreeSet::new();
        while shown.insert(demo.manager(me).character().to_owned()) {
            // Step to the next choice on the open page, which at the start is that of the bodies.
            demo.intent().item = 1;
            demo.run(2);
            demo.settle(me);
        }
        let after_full_circle = demo.manager(me).character().to_owned();
        let catalog = Catalog::list(&demo.executor.resource_manager, Catalog::DEFAULT_FOLDER);
        let listed = catalog
            .characters()
            .iter()
            .map(|character| character.name.clone())
            .collect();

        demo.press(|intent| &mut intent.add_crowd);
        // The arena has 10 opponents, and a crowd adds 50.
        demo.until("the crowd comes", 5.0, |demo| {
            demo.first_script::<Arena>().opponents().len() == 60
        });
        let crowd = demo.first_script::<Arena>().opponents().to_vec();
        let mut opponents = Vec::new();
        for opponent in crowd {
            demo.settle(opponent);
            demo.run(1);
            let character = demo.manager(opponent).character().to_owned();
            let height = demo.head(opponent).y - demo.graph()[opponent].global_position().y;
            opponents.push((character, height));
        }

        Self {
            listed,
            shown,
            after_full_circle,
            opponents,
        }
    }

    /// Asserts, of the characters that `is_judged` picks, that the dressing room offers all but
    /// `left_out` of them, and that those in the crowd are offered too and have a person's height.
    fn assert_offered_and_life_size(&self, is_judged: impl Fn(&str) -> bool, left_out: usize) {
        let count =
            |names: &BTreeSet<String>| names.iter().filter(|name| is_judged(name.as_str())).count();
        assert_eq!(count(&self.shown), count(&self.listed) - left_out);
        for (character, height) in &self.opponents {
            if is_judged(character.as_str()) {
                assert!((0.6..2.0).contains(height), "{character}: {height}");
                assert!(self.shown.contains(character), "{character}");
            }
        }
    }

    /// Returns the different characters in the crowd.
    fn met(&self) -> BTreeSet<&str> {
        self.opponents
            .iter()
            .map(|(character, _)| character.as_str())
            .collect()
    }
}

fn is_public(character: &str) -> bool {
    THEIRS.iter().any(|&(name, _)| name == character)
}

#[test]
fn our_guests_are_in_the_dressing_room_and_the_arena_but_no_other_creature_is() {
    let census = &*CENSUS;
    for name in OURS {
        assert!(census.shown.contains(name), "{name}");
    }
    assert_eq!(census.after_full_circle, "doll");
    // Only the armless body is left out.
    let left_out = 1;
    census.assert_offered_and_life_size(|character| !is_public(character), left_out);
    assert!(!log_lines_with("armless.glb: it is left out, since it is no humanoid").is_empty());

    let met = census.met();
    assert!(met.len() > 5, "{met:?}");
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn other_peoples_guests_are_in_the_dressing_room_and_the_arena() {
    let census = &*CENSUS;
    for (name, _) in THEIRS {
        assert!(census.shown.contains(name), "{name}");
    }
    let left_out = 0;
    census.assert_offered_and_life_size(is_public, left_out);

    let met = census.met();
    assert!(met.iter().copied().any(is_public), "{met:?}");
}
