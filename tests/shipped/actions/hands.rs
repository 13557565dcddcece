//! Aiming, the second grip, holsters and reaching.

use super::*;

const CORK_GUN: &str = "data/characters/shared/weapon/cork_gun.glb";
// These are the cork gun's, from its muzzle and along that node's axes.
const FIRST_GRIP: Vec3 = Vec3::new(0.0, -0.088, -0.416);
const SECOND_GRIP: Vec3 = Vec3::new(0.0, -0.003, -0.216);

impl Hero {
    fn muzzle(&self) -> &Node {
        let graph = self.world.graph();
        let manager = graph[self.node]
            .try_get_script::<EquipmentManager>()
            .unwrap();
        &graph[manager.node(graph, &weapon_slot(), "Muzzle").unwrap()]
    }

    /// The middle of the left fist in that hand's space. It is found by putting a gun there for a moment.
    fn left_grip(&mut self) -> Vec3 {
        self.wield("cork_gun");
        self.move_weapon_to("LeftHand");
        let hand = &self.world.graph()[self.world.bone(self.node, "LeftHand")];
        let muzzle_to_hand =
            math::inverse(&hand.global_transform()) * self.muzzle().global_transform();
        self.move_weapon_to("RightHand");
        math::point(&muzzle_to_hand, FIRST_GRIP)
    }

    fn move_weapon_to(&mut self, hand: &str) {
        let slots = &mut self.world.manager(self.node).slots;
        slots
            .iter_mut()
            .find(|settings| settings.slot == weapon_slot())
            .unwrap()
            .bone = hand.into();
        self.world.settle(self.node);
        self.run(0.5);
    }

    /// How far the left fist is from the cork gun's second grip.
    fn grip_gap(&self, left_grip: Vec3) -> f32 {
        let hand = &self.world.graph()[self.world.bone(self.node, "LeftHand")];
        let on_gun = math::point(&self.muzzle().global_transform(), SECOND_GRIP);
        (math::point(&hand.global_transform(), left_grip) - on_gun).norm()
    }
}

fn assert_aims_and_holds(body: impl AsRef<Path>) {
    let name = body.as_ref().display().to_string();
    let mut hero = Hero::new(body);
    let left_grip = hero.left_grip();
    let mut random = StdRng::seed_from_u64(5);
    for gun in ["blaster", "cork_gun"] {
        hero.wield(gun);
        for case in 0..18 {
            hero.dt = RATES[case % 3].recip();
            hero.velocity = Vec3::new(
                random.gen_range(-2.0..2.0),
                0.0,
                random.gen_range(-1.0..3.0),
            );
            hero.locomotion()
                .set_stance(if case % 2 == 0 { "" } else { "crouch" });
            let is_aiming = case < 14;
            // The aim sweeps sideways at 60° a second.
            let pitch: f32 = random.gen_range(-1.2..1.2);
            let mut yaw: f32 = random.gen_range(-1.3..0.2);
            let mut aim = Vec3::z();
            let mut seconds = 0.0;
            hero.watch(1.0, |hero| {
                seconds += hero.dt;
                if seconds > 0.4 {
                    let error = hero.muzzle().look_vector().angle(&aim).to_degrees();
                    assert!(!is_aiming || error < 1.0, "{name}, {gun} {case}: {error}°");
                    let gap = hero.grip_gap(left_grip);
                    assert!(gun == "blaster" || gap < 0.02, "{name}, {case}: {gap} m");
                }
                yaw += hero.dt;
                aim = math::from_yaw_and_pitch([yaw, pitch].into()) * Vec3::z();
                hero.locomotion().set_aim(is_aiming.then_some(aim));
            });
        }
    }
    assert_eq!(hero.problems(), [""; 0]);
}

#[test]
fn the_barrel_is_on_the_aim_and_the_off_hand_on_its_grip() {
    for body in [DOLL, BURLY] {
        assert_aims_and_holds(body);
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloads_aim_and_hold_as_well() {
    for body in downloads() {
        assert_aims_and_holds(body);
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn the_off_hand_closes_under_the_barrel_with_its_wrist_in_range() {
    let mut hero = Hero::new(third_party_rig(SUPERHERO));
    hero.wield("cork_gun");
    for aim in [None, Some(Vec3::z())] {
        hero.locomotion().set_aim(aim);
        hero.run(0.6);
        let [elbow, wrist, knuckle, fingertip] =
            ["LeftForearm", "LeftHand", "middle_01_l", "middle_03_l"]
                .map(|bone| hero.position(bone));
        let bend = (wrist - elbow).angle(&(knuckle - wrist)).to_degrees();
        let curl = (knuckle - wrist).angle(&(fingertip - knuckle)).to_degrees();
        assert!(bend < 70.0 && curl > 70.0, "{bend}° {curl}°");
        assert!(
            (fingertip - knuckle).dot(&hero.muzzle().up_vector()) > 0.02,
            "the palm faces up"
        );
    }
}

#[test]
fn the_off_hand_lets_go_for_a_roll_and_keeps_hold_in_an_attack_or_when_told_to() {
    let mut hero = Hero::new(DOLL);
    let left_grip = hero.left_grip();
    for (play, keeps_hold) in [
        (Play::once("roll"), false),
        (Play::once("throw").on(Role::Spine), false),
        (Play::once("sword_1"), true),
        (Play::once("sword_3"), true),
        (Play::once("punch"), false),
        (Play::once("sword_1").both_hands(false), false),
        (Play::once("loot").both_hands(true), true),
    ] {
        hero.run(1.0);
        assert!(hero.grip_gap(left_grip) < 0.02);
        hero.clips().start(play.clone());
        let mut widest: f32 = 0.0;
        hero.watch(0.6, |hero| widest = widest.max(hero.grip_gap(left_grip)));
        assert!(
            if keeps_hold {
                widest < 0.02
            } else {
                widest > 0.2
            },
            "{play:?}: {widest}"
        );
    }
}

#[test]
fn a_roll_is_the_same_whether_or_not_it_aims_and_the_aim_comes_back() {
    let [mut plain, mut aiming] = [0, 1].map(|_| Hero::new(DOLL));
    let aim = Vec3::new(0.5, 0.3, 1.0);
    aiming.locomotion().set_aim(Some(aim));
    for hero in [&mut plain, &mut aiming] {
        hero.wield("cork_gun");
        hero.run(0.5);
        hero.clips().start(Play::once("roll"));
        hero.run(0.5);
    }
    for bone in ["Head", "LeftHand", "RightHand"] {
        assert!(
            (aiming.position(bone) - plain.position(bone)).norm() < 0.01,
            "{bone}"
        );
    }
    aiming.run(1.0);
    assert!(aiming.muzzle().look_vector().angle(&aim) < 0.01);
}

#[test]
fn a_hand_that_has_an_item_of_its_own_takes_no_second_grip() {
    let mut hero = Hero::new(DOLL);
    let left_grip = hero.left_grip();
    let mut off_hand = SlotSettings::new(Slot::named("Shield"));
    off_hand.bone = "LeftHand".into();
    hero.world.manager(hero.node).slots.push(off_hand);
    let shield = hero.world.copy_file(CORK_GUN, "shield.glb");
    hero.world.equip(hero.node, Slot::named("Shield"), shield);
    hero.run(0.5);
    assert!(hero.grip_gap(left_grip) > 0.3);
}

#[test]
fn a_grip_or_a_striking_shape_in_the_wrong_unit_is_refused() {
    let mut hero = Hero::new(DOLL);
    let [mut far_grip, mut no_number] = [0, 1].map(|_| Outfit::new(weapon_slot()));
    *far_grip.second_grip = SecondGrip::at(Vec3::z() * 25.0);
    *no_number.striking_shape = StrikingCapsule::new(Vec3::zeros(), Vec3::y(), f32::NAN);
    for (outfit, setting) in [(far_grip, "Second Grip"), (no_number, "Striking Shape")] {
        let item = hero
            .world
            .prefab(&format!("{setting}.rgs"), CORK_GUN, outfit);
        hero.wield(item);
        assert!(hero.problems()[0].contains(setting));
        assert!(hero.world.manager(hero.node).worn(&weapon_slot()).is_none());
    }
}

fn assert_puts_away_and_draws(body: impl AsRef<Path>) {
    let name = body.as_ref().display().to_string();
    let mut hero = Hero::new(body);
    for (gun, bone) in [("cork_gun", "Chest"), ("blaster", "Hips")] {
        hero.wield(gun);
        hero.world.manager(hero.node).put_away(weapon_slot());
        hero.world.settle(hero.node);
        hero.world.save_and_load();
        hero.world.settle(hero.node);
        hero.run(0.5);
        assert!(
            hero.world
                .manager(hero.node)
                .worn(&weapon_slot())
                .unwrap()
                .is_put_away
        );

        let muzzle = hero.muzzle().global_position();
        let from_hips = muzzle - hero.position("Hips");
        let is_in_place = if bone == "Chest" {
            from_hips.z < -0.08
        } else {
            from_hips.x < -0.1
        };
        assert!(
            is_in_place && muzzle.y > 0.1 && from_hips.norm() < 0.6,
            "{name}, {gun}: {from_hips:?}"
        );
        // It stays on its bone, however the hand moves.
        let on_bone = |hero: &Hero| {
            let bone = &hero.world.graph()[hero.world.bone(hero.node, bone)];
            (hero.muzzle().global_position() - bone.global_position()).norm()
        };
        let distance = on_bone(&hero);
        hero.clips().start(Play::once("sword_1"));
        hero.watch(1.0, |hero| {
            assert!((on_bone(hero) - distance).abs() < 0.005)
        });

        hero.world.manager(hero.node).draw(weapon_slot());
        hero.world.settle(hero.node);
        hero.locomotion().set_aim(Some(Vec3::z()));
        hero.run(0.5);
        assert!(hero.muzzle().look_vector().angle(&Vec3::z()) < 0.01);
    }
    assert_eq!(hero.problems(), [""; 0]);
}

#[test]
fn an_item_is_put_away_on_the_back_or_the_hip_and_drawn() {
    assert_puts_away_and_draws(DOLL);
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloads_put_items_away_as_well() {
    for body in downloads() {
        assert_puts_away_and_draws(body);
    }
}

#[test]
fn only_what_a_hand_holds_can_be_put_away() {
    let mut hero = Hero::new(DOLL);
    for (slot, item) in [(Slot::Cloth, "hoodie"), (Slot::named("Hat"), "helmet")] {
        hero.world.manager(hero.node).put_away(slot.clone());
        hero.world.equip(hero.node, slot.clone(), item);
        assert!(hero.problems()[0].contains("cannot be put away"));
        hero.world.manager(hero.node).draw(slot);
        hero.world.settle(hero.node);
        assert_eq!(hero.problems(), [""; 0]);
    }
}

fn assert_reaches(body: impl AsRef<Path>) {
    let mut hero = Hero::new(body);
    for (base, end, offset) in [
        ("RightUpperArm", "RightHand", Vec3::new(0.2, 0.3, 0.6)),
        ("LeftUpperArm", "LeftHand", Vec3::new(0.3, 0.8, 0.0)),
        ("LeftThigh", "LeftFoot", Vec3::new(0.1, -0.5, 0.5)),
    ] {
        hero.run(TICK);
        let length = (hero.position(end) - hero.position(base)).norm();
        let point = hero.position(base) + offset * length;
        let reach = move |pose: &mut dollworks::pose::Pose| pose.reach(pose.find(end)?, point);
        dollworks::pose::edit(hero.world.graph_mut(), hero.node, reach).unwrap();
        hero.run(TICK);
        assert!((hero.position(end) - point).norm() < 0.002, "{end}");
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn a_hand_or_a_foot_of_any_body_reaches_a_point() {
    for body in downloads() {
        assert_reaches(body);
    }
}
