//! Blows with a weapon, a fist and a foot, and shapes that are swept against limbs.

use std::{f32::consts::PI, path::Path};
use tests::{prelude::*, wardrobe::third_party_rig};

/// An attacker at the origin, who faces +Z.
struct Duel {
    world: World,
    attacker: Handle<Node>,
    listener: Handle<Node>,
}

impl Duel {
    fn new(body: impl AsRef<Path>, has_sword: bool) -> Self {
        let mut world = World::shipped();
        let floor_thickness = 2.0;
        world.add_floor(floor_thickness);
        let listener = world.listen();
        let attacker = world.character(body);
        let resources = world.executor.resource_manager.clone();
        dollworks::make_character(world.graph_mut(), attacker, &resources).unwrap();
        *world.script::<ClipPlayer>(attacker).in_step = true;
        world.add(attacker, Locomotion::default());
        world.settle(attacker);
        if has_sword {
            world.equip(
                attacker,
                Slot::named("Weapon"),
                "data/characters/shared/weapon/sword.rgs",
            );
        }
        Self {
            world,
            attacker,
            listener,
        }
    }

    /// Adds a doll in its rest pose, who faces -Z.
    fn add_victim(&mut self, position: Vec3) -> Handle<Node> {
        let victim = self.world.character(DOLL);
        self.world.stop_clips(victim);
        self.world.place(victim, position);
        self.world.graph_mut()[victim]
            .local_transform_mut()
            .set_rotation(Quat::new(Vec3::y() * PI));
        self.world.add(victim, RagdollController::default());
        self.world.run(2);
        victim
    }

    /// Plays a clip for two seconds, from the origin, and returns what it hits.
    fn hits_of(&mut self, play: Play, ticks_per_second: u8) -> Vec<MeleeHit> {
        self.world.place(self.attacker, Vec3::zeros());
        self.world.run(20);
        self.world.script::<ClipPlayer>(self.attacker).start(play);
        for _ in 0..2 * u16::from(ticks_per_second) {
            self.world.step(1.0 / f32::from(ticks_per_second));
        }
        std::mem::take(&mut self.world.script::<Listener>(self.listener).blows)
    }
}

#[test]
fn each_blow_of_the_combo_hits_once_in_the_same_place_at_any_tick_rate() {
    let mut duel = Duel::new(DOLL, true);
    let victim = duel.add_victim(Vec3::z());
    for (clip, way) in [
        ("sword_1", Vec3::x()),
        ("sword_2", -Vec3::x()),
        ("sword_3", -Vec3::y()),
    ] {
        let hits = [144, 60, 30, 15].map(|rate| duel.hits_of(Play::once(clip).in_place(), rate));
        for of_one_rate in &hits {
            let [hit] = &of_one_rate[..] else {
                panic!("{clip}: {hits:#?}");
            };
            assert_eq!(
                (hit.attacker, hit.victim, hit.with),
                (duel.attacker, victim, Role::RightHand)
            );
            assert_eq!(hit.limb.role, hits[0][0].limb.role, "{clip}");
            assert!(
                (hit.limb.point - hits[0][0].limb.point).norm() < 0.03,
                "{clip}: {hits:#?}"
            );
            assert!(hit.shot.impulse.dot(&way) > 30.0, "{clip}: {hit:?}");
        }
    }
}

#[test]
fn a_striking_shape_that_is_set_takes_the_place_of_the_fitted_one() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z() * 2.0);
    assert_eq!(duel.hits_of(Play::once("sword_2"), 30), []);

    let slot = Slot::named("Weapon");
    let mut outfit = Outfit::new(slot.clone());
    // This goes on along the blade, to more than twice its length.
    *outfit.striking_shape = StrikingCapsule::new(Vec3::zeros(), Vec3::new(0.0, 1.4, 0.95), 0.1);
    let flaming = duel.world.prefab(
        "flaming.rgs",
        "data/characters/shared/weapon/sword.glb",
        outfit,
    );
    duel.world.equip(duel.attacker, slot, flaming);
    assert_eq!(duel.hits_of(Play::once("sword_2"), 30).len(), 1);
}

#[test]
fn a_weapon_that_is_put_away_in_the_middle_of_a_strike_hits_nobody() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z() * 1.2);
    assert_eq!(duel.hits_of(Play::once("sword_2"), 30).len(), 1);

    // The strike begins, and stands still until the sword is gone.
    let (world, attacker) = (&mut duel.world, duel.attacker);
    let clips = world.script::<ClipPlayer>(attacker);
    clips
        .marks
        .push(ClipMark::range("sword_2", "strike", 0.1..0.7));
    clips.start(Play::once("sword_2"));
    world.run(10);
    world
        .script::<ClipPlayer>(attacker)
        .set_speed("sword_2", 1e-4);
    world.manager(attacker).put_away(Slot::named("Weapon"));
    world.settle(attacker);
    world
        .script::<ClipPlayer>(attacker)
        .set_speed("sword_2", 1.0);
    world.run(60);
    assert_eq!(world.script::<Listener>(duel.listener).blows, []);
}

#[test]
fn a_blow_hits_all_who_are_in_its_arc_and_nobody_else() {
    let mut duel = Duel::new(DOLL, true);
    let in_arc = [-0.6, 0.6].map(|x| duel.add_victim(Vec3::new(x, 0.0, 0.8)));
    for out_of_reach in [Vec3::z() * 1.8, Vec3::z() * -1.2] {
        duel.add_victim(out_of_reach);
    }
    let hits = duel.hits_of(Play::once("sword_2"), 30);
    assert!(
        hits.len() == 2
            && in_arc
                .iter()
                .all(|&victim| hits.iter().any(|hit| hit.victim == victim)),
        "{hits:#?}"
    );
}

#[test]
fn a_fist_reaches_less_far_than_a_sword_and_a_warp_takes_it_there() {
    let mut duel = Duel::new(DOLL, false);
    duel.add_victim(Vec3::z() * 1.1);
    assert_eq!(duel.hits_of(Play::once("sword_2"), 60), []);
    assert_eq!(duel.hits_of(Play::once("punch"), 60), []);
    let hits = duel.hits_of(Play::once("punch").warp_to(Vec3::z() * 0.45), 60);
    assert!(
        hits.len() == 1 && hits[0].limb.point.y > 1.1 && hits[0].shot.impulse.z > 5.0,
        "{hits:#?}"
    );
}

#[test]
fn each_lap_of_a_loop_hits_again_and_an_overlay_hits_too() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z() * 0.9);
    assert_eq!(
        duel.hits_of(Play::once("sword_2").on(Role::Spine), 30)
            .len(),
        1
    );
    // Twenty laps, each shorter than a tick.
    assert_eq!(
        duel.hits_of(Play::looped("sword_2").speed(9.0).fade(0.0), 8)
            .len(),
        20
    );
}

#[test]
fn a_lunge_that_faces_its_foe_hits_from_any_distance_and_side() {
    let mut duel = Duel::new(DOLL, true);
    let victim = duel.add_victim(Vec3::zeros());
    for clip in ["sword_1", "sword_2", "sword_3"] {
        for foe in [
            Vec3::z() * 0.6,
            Vec3::z() * 4.0,
            Vec3::x() * 3.0,
            Vec3::z() * -2.0,
        ] {
            duel.world.place(victim, foe);
            let play = Play::once(clip)
                .warp_to(foe - foe.normalize() * 0.8)
                .facing(foe);
            assert_eq!(duel.hits_of(play, 60).len(), 1, "{clip} at {foe}");
            let facing = duel.world.graph()[duel.attacker].look_vector();
            assert!(facing.angle(&foe) < 0.1, "{clip} at {foe}");
        }
    }
}

#[test]
fn a_charge_hits_the_same_at_a_low_tick_rate() {
    let [fine, coarse] = [120_u8, 10].map(|rate| {
        let mut duel = Duel::new(DOLL, true);
        let victims =
            [1.5, 3.0, 4.5, 6.0, 7.5, 9.0].map(|z| duel.add_victim(Vec3::new(0.3, 0.0, z)));
        duel.world
            .script::<ClipPlayer>(duel.attacker)
            .start(Play::once("sword_2"));
        let dt = 1.0 / f32::from(rate);
        for tick in 1..=rate {
            duel.world
                .place(duel.attacker, Vec3::z() * 15.0 * f32::from(tick) * dt);
            duel.world.step(dt);
        }
        let hits = &duel.world.script::<Listener>(duel.listener).blows;
        victims.map(|victim| hits.iter().filter(|hit| hit.victim == victim).count())
    });
    assert!(fine.contains(&1));
    assert_eq!(fine, coarse);
}

#[test]
fn nobody_hits_their_own_body_whichever_node_has_the_ragdoll() {
    let mut world = World::shipped();
    let listener = world.listen();
    let character = world.character(DOLL);
    let model = world.skeleton(character).root();
    assert_ne!(model, character);
    world.add(character, RagdollController::default());
    world.add(model, ClipPlayer::default());
    world.script::<ClipPlayer>(model).start(Play::once("punch"));
    world.run(60);

    let heard = world.script::<Listener>(listener);
    assert!(
        heard
            .clips
            .iter()
            .any(|event| matches!(event.change, ClipChange::RangeBegan { .. }))
    );
    assert_eq!(heard.blows, []);
}

#[test]
fn a_blow_that_another_clip_hides_hits_nobody_and_two_at_once_hit_once_each() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z() * 0.7);
    duel.world
        .script::<ClipPlayer>(duel.attacker)
        .start(Play::looped("idle"));
    duel.world
        .script::<ClipPlayer>(duel.attacker)
        .play("sword_2");
    assert_eq!(duel.hits_of(Play::looped("idle"), 60), []);

    duel.world.script::<ClipPlayer>(duel.attacker).play("");
    duel.world.run(1);
    duel.world
        .script::<ClipPlayer>(duel.attacker)
        .start(Play::once("sword_2").on(Role::Spine));
    duel.world
        .script::<ClipPlayer>(duel.attacker)
        .start(Play::once("sword_2"));
    duel.world.run(90);
    assert_eq!(duel.world.script::<Listener>(duel.listener).blows.len(), 2);
}

#[test]
fn a_wall_stops_a_blow() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z());
    duel.world
        .add_block(Vec3::z() * 0.6, Vec3::new(3.0, 3.0, 0.05), Quat::identity());
    assert_eq!(duel.hits_of(Play::once("sword_2"), 60), []);
}

#[test]
fn a_fight_that_nobody_sees_has_the_same_hits() {
    let mut duel = Duel::new(DOLL, true);
    duel.add_victim(Vec3::z());
    let seen = duel.hits_of(Play::once("sword_1"), 60);
    duel.world.add_camera(Vec3::z() * -100.0, -Vec3::z());
    let budget = duel.world.add_budget_packing_after(0.1);
    *duel.world.script::<CrowdBudget>(budget).pack_below_size = 0.06;
    let attacker = duel.attacker;
    duel.world
        .wait_until(|world| is_packed(world.graph(), attacker));

    let unseen = duel.hits_of(Play::once("sword_1"), 60);
    assert!(unseen.len() == 1 && (unseen[0].limb.point - seen[0].limb.point).norm() < 0.03);
}

#[test]
fn a_shape_finds_the_limbs_that_it_overlaps_or_is_swept_through() {
    let mut duel = Duel::new(DOLL, false);
    let [far, near] = [9.0, 3.0].map(|z| duel.add_victim(Vec3::z() * z));
    let graph = duel.world.graph();
    let ball_at = |z: f32| Capsule::sphere(Vec3::new(0.0, 1.55, z), 0.02);
    let heads = |hits: Vec<(Handle<Node>, LimbHit)>| {
        assert!(
            hits.iter().all(|(_, hit)| hit.role == Some(Role::Head)),
            "{hits:?}"
        );
        Vec::from_iter(hits.into_iter().map(|(character, _)| character))
    };

    assert_eq!(
        heads(sweep_all(
            graph,
            ball_at(-50.0),
            ball_at(50.0),
            duel.attacker
        )),
        [near, far]
    );
    assert_eq!(
        heads(overlap_all(graph, ball_at(3.0), Handle::NONE)),
        [near]
    );
    assert_eq!(overlap_all(graph, ball_at(3.5), Handle::NONE), []);
    assert_eq!(
        sweep_all(graph, ball_at(1.0), ball_at(f32::NAN), Handle::NONE),
        []
    );
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloaded_bodies_hit_with_downloaded_blows() {
    for body in [
        "quaternius-universal-gltf/Superhero_Male_FullBody.gltf",
        "quaternius-classic-fbx/Male_Casual.fbx",
        "godette-vrm/Godette.vrm",
        "valid-avatar/AIAN_F_1_Busi.glb",
    ] {
        let mut duel = Duel::new(third_party_rig(body), true);
        for file in [
            "kaykit-adventurers/Knight.glb",
            "quaternius-animation-library/AnimationLibrary_Godot_Standard.gltf",
        ] {
            let file = duel.world.load_model(third_party_rig(file)).ok();
            duel.world
                .script::<ClipPlayer>(duel.attacker)
                .files
                .push(file);
        }
        *duel.world.script::<Locomotion>(duel.attacker).height = 1.7;
        duel.add_victim(Vec3::z() * 0.6);
        for (clip, with) in [
            ("Sword_Attack", Role::RightHand),
            ("Punch_Jab", Role::LeftHand),
            ("1H_Melee_Attack_Slice_Horizontal", Role::RightHand),
            ("Unarmed_Melee_Attack_Kick", Role::RightFoot),
            ("sword_1", Role::RightHand),
        ] {
            // A leg as short as Godette's reaches less far than an arm with a sword.
            let step_in = if with == Role::RightFoot { 0.2 } else { 0.0 };
            let hits = duel.hits_of(Play::once(clip).warp_to(Vec3::z() * step_in), 30);
            assert!(
                hits.len() == 1 && hits[0].with == with,
                "{body}, {clip}: {hits:#?}"
            );
        }
    }
}
