//! Looking, blinking and expressions.

use super::*;

impl Hero {
    /// The direction that a bone faces in the world. In the bind pose, that is +Z.
    fn facing(&self, bone: &str) -> Vec3 {
        let skeleton = self.world.skeleton(self.node);
        let index = skeleton.rig.find(bone).unwrap();
        let from_bind = self.world.graph()[skeleton.nodes[index]].global_transform()
            * math::inverse(&skeleton.rig.bones[index].bind);
        from_bind.transform_vector(&Vec3::z())
    }

    /// How many degrees a bone faces away from a point.
    fn miss(&self, bone: &str, point: Vec3) -> f32 {
        self.facing(bone)
            .angle(&(point - self.position(bone)))
            .to_degrees()
    }

    /// The names of the drawn blend shapes that have at least this weight, in percent.
    fn shapes_over(&self, percent: f32) -> Vec<String> {
        let meshes = self.world.drawn_meshes(self.node);
        let shapes = meshes.iter().flat_map(|mesh| mesh.blend_shapes());
        shapes
            .filter(|shape| shape.weight >= percent)
            .map(|shape| shape.name.clone())
            .collect()
    }

    /// How often the eyes shut in 20 seconds.
    fn count_blinks(&mut self) -> usize {
        let mut count = 0;
        let mut were_shut = false;
        self.watch(20.0, |hero| {
            let are_shut = !hero.shapes_over(95.0).is_empty();
            count += usize::from(are_shut && !were_shut);
            were_shut = are_shut;
        });
        count
    }
}

/// Makes a hero of the doll, after `change` has given it a blend shape.
fn doll_with(change: impl FnOnce(Glb) -> Glb) -> (Hero, tempfile::TempDir) {
    let folder = World::shipped().folder;
    let file =
        change(Glb::read(std::path::absolute(DOLL).unwrap())).write(folder.path().join("doll.glb"));
    (Hero::new(file), folder)
}

#[test]
fn the_head_and_the_spine_turn_to_a_point_as_far_as_they_can_and_back() {
    for rate in RATES {
        let mut hero = Hero::new(DOLL);
        hero.dt = rate.recip();
        for (point, stance) in [
            (Vec3::new(4.0, 1.0, 1.0), ""),
            (Vec3::new(-2.0, 3.0, 3.0), "crouch"),
        ] {
            hero.locomotion().set_stance(stance);
            hero.clips().look_at(None);
            hero.run(1.0);
            let chest = hero.facing("Chest");
            hero.clips().look_at(Some(point));
            hero.run(1.0);
            assert!(
                hero.miss("Head", point) < 2.0,
                "{}",
                hero.miss("Head", point)
            );
            assert!((hero.facing("Chest") - chest).x * point.x.signum() > 0.05);
        }

        hero.locomotion().set_stance("");
        hero.clips().look_at(Some(Vec3::new(0.1, 1.5, -5.0)));
        hero.run(1.0);
        let turn = hero.facing("Head").angle(&Vec3::z()).to_degrees();
        assert!((80.0..105.0).contains(&turn), "{turn}");

        hero.clips().look_at(None);
        hero.run(0.5);
        assert!(hero.facing("Head").angle(&Vec3::z()).to_degrees() < 8.0);
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn eyes_that_have_bones_are_on_the_point_and_lead_the_head() {
    let mut hero = Hero::new(third_party_rig("valid-avatar/AIAN_F_1_Busi.glb"));
    let point = Vec3::new(1.5, 1.2, 1.5);
    hero.clips().look_at(Some(point));
    hero.run(1.0);
    assert!(hero.miss("LeftEye", point) < 1.0 && hero.miss("RightEye", point) < 1.0);
    assert!(hero.miss("Head", point) > 5.0);
}

#[test]
fn a_face_blinks_by_itself_at_any_rate_until_that_is_switched_off() {
    let (mut hero, _folder) = doll_with(|doll| doll.with_shape("eyeBlinkLeft", Vec3::y() * 0.01));
    hero.world.equip(
        hero.node,
        Slot::Cloth,
        "data/characters/doll/cloth/hoodie.rgs",
    );
    for rate in RATES {
        hero.dt = rate.recip();
        assert!((3..=10).contains(&hero.count_blinks()), "{rate}");
    }
    *hero.clips().blinks = false;
    hero.run(0.5);
    assert_eq!(hero.count_blinks(), 0);
}

#[test]
fn a_face_that_is_saved_or_copied_in_the_middle_of_an_expression_comes_back_at_rest() {
    let (mut hero, _folder) = doll_with(|doll| doll.with_shape("smile", Vec3::y() * 0.01));
    hero.clips().set_expression("happy", 1.0);
    hero.run(0.3);
    assert_eq!(hero.shapes_over(99.0), ["smile"]);
    let copy = hero.world.copy_node(hero.node);
    hero.world.save_and_load();
    for node in [hero.node, copy] {
        hero.node = node;
        hero.world.settle(node);
        hero.run(0.1);
        assert_eq!(hero.shapes_over(0.01), [""; 0]);
    }
}

#[test]
fn a_packed_character_is_unpacked_for_an_expression_and_is_never_packed_with_its_eyes_shut() {
    let (mut hero, _folder) = doll_with(|doll| doll.with_shape("blink", Vec3::y() * 0.01));
    hero.world.add_camera(Vec3::new(0.0, 2.0, 90.0), -Vec3::z());
    hero.world.add(hero.node, CrowdBudget::default());
    *hero.world.script::<CrowdBudget>(hero.node).pack_below_size = 0.1;
    for (weight, packs) in [(0.0, true), (1.0, false), (0.0, true)] {
        hero.clips().set_expression("blink", weight);
        hero.run(3.0);
        assert_eq!(is_packed(hero.world.graph(), hero.node), packs);
    }
}

#[test]
fn a_vrm_preset_moves_the_skin_by_its_weight_and_an_unknown_name_is_a_problem() {
    for version in [0, 1] {
        let (mut hero, _folder) = doll_with(|doll| {
            let mut doll = doll.with_shape("shape 1", Vec3::y());
            let node = doll
                .list("nodes")
                .iter()
                .position(|node| node["mesh"] == 0)
                .unwrap();
            doll.json["extensions"] = if version == 0 {
                let binds = json!([{ "mesh": 0, "index": 0, "weight": 50 }]);
                json!({ "VRM": { "blendShapeMaster": { "blendShapeGroups": [{ "presetName": "sorrow", "binds": binds }] } } })
            } else {
                let binds = json!([{ "node": node, "index": 0, "weight": 0.5 }]);
                json!({ "VRMC_vrm": { "expressions": { "preset": { "sad": { "morphTargetBinds": binds } } } } })
            };
            doll
        });
        assert_eq!(hero.clips().expressions(), ["sad", "shape 1"]);

        hero.clips().set_expression("Sad", 0.8);
        hero.clips().set_expression("smug", 1.0);
        hero.run(0.3);
        assert!(hero.shapes_over(39.9) == ["shape 1"] && hero.shapes_over(40.1).is_empty());
        assert_eq!(
            hero.problems(),
            ["its face has no expression \"smug\". Choose from sad, shape 1."]
        );

        hero.clips().clear_expressions();
        hero.run(0.3);
        assert!(hero.shapes_over(0.01).is_empty() && hero.problems().is_empty());
    }
}

#[test]
#[cfg_attr(not(has_rigs), ignore = "set DOLLWORKS_RIGS")]
fn downloaded_faces_blink_and_have_the_standard_expressions() {
    for body in ["godette-vrm/Godette.vrm", "valid-avatar/AIAN_F_1_Busi.glb"] {
        let mut hero = Hero::new(third_party_rig(body));
        assert!(hero.count_blinks() >= 3, "{body}");
        *hero.clips().blinks = false;
        for expression in ["happy", "angry", "sad", "aa", "oh"] {
            hero.clips().clear_expressions();
            hero.clips().set_expression(expression, 1.0);
            hero.run(0.4);
            assert!(!hero.shapes_over(20.0).is_empty(), "{body}: {expression}");
        }
    }
}
