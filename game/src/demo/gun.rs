//! The [`Gun`] script, which fires the player's shots and throws the player's bombs.
//!
//! A puff is a ball that swells and shrinks away. `tell` calls a closure with a node's script of
//! the closure's type, and does nothing if there is none.

use super::{
    animator::Animator,
    bomb::Bomb,
    camera::GameCamera,
    controls::Controls,
    damage::{Armour, Bullet},
    fighter::Fighter,
    level,
    prelude::*,
    puff::Puff,
    sounds::Sounds,
};
use dollworks::{
    ragdoll::{LimbHit, cast_ray_all},
    skeleton::Role,
};

/// The height of the player's shoulder above the feet, in metres.
const SHOULDER_HEIGHT: f32 = 1.4;
/// How long the gun stays up after the aim button is let go, in seconds.
const RAISED_AFTER_AIM_SECONDS: f32 = 0.1;
/// How long the gun stays up after a shot or a throw without aiming, in seconds.
const RAISED_AFTER_ATTACK_SECONDS: f32 = 0.7;
/// The radius of the puff where a shot lands, in metres.
const IMPACT_RADIUS: f32 = 0.16;

/// What is under the crosshair.
struct Target {
    /// Where the line of sight ends, in the world.
    point: Vec3,
    /// The direction of the line of sight.
    direction: Vec3,
    /// The character at that point, if any, and the limb that is hit.
    victim: Option<(Handle<Node>, LimbHit)>,
}

/// Shoots where the camera looks, and throws bombs. Put it on the player.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a408")]
#[visit(optional)]
pub struct Gun {
    /// The push that the limb which is hit takes, in newton-seconds.
    #[reflect(min_value = 0.0, max_value = 2000.0, step = 10.0)]
    pub strength: InheritableVariable<f32>,
    /// The fraction of a life that a shot to the trunk takes. The head takes more, and a limb less.
    /// With 0, any shot kills.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.05)]
    pub damage: InheritableVariable<f32>,
    /// The items that stop some of the damage.
    pub armour: InheritableVariable<Vec<Armour>>,
    /// How far a shot reaches, in metres.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 5.0)]
    pub range: InheritableVariable<f32>,
    /// The shortest time between two shots, in seconds.
    #[reflect(min_value = 0.0, step = 0.05)]
    pub interval: InheritableVariable<f32>,
    /// Where a shot is seen to start, in the character's local space, if the weapon has no node
    /// called Muzzle.
    #[reflect(step = 0.05)]
    pub muzzle: InheritableVariable<Vec3>,
    /// The prefab that draws a shot and its hit.
    pub puff: InheritableVariable<Option<ModelResource>>,
    /// The prefab that is thrown.
    pub bomb: InheritableVariable<Option<ModelResource>>,
    /// The furthest that a bomb is thrown, in metres.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 1.0)]
    pub throw_range: InheritableVariable<f32>,
    // A `Runtime` holds state that is never saved. A clone of it starts from the default.
    #[visit(skip)]
    #[reflect(hidden)]
    state: Runtime<GunState>,
}

/// What a [`Gun`] works out while the game runs.
#[derive(Default)]
struct GunState {
    is_holstered: bool,
    seconds_until_lowered: f32,
    seconds_until_reloaded: f32,
    /// During a throw: the time until the bomb leaves the hand.
    seconds_until_release: Option<f32>,
}

impl Default for Gun {
    fn default() -> Self {
        // Each row has an item, a bone of the body part it protects, and the fraction it stops.
        let armour = [
            ("helmet", Role::Head, 0.75),
            ("breastplate", Role::Chest, 0.6),
            ("tall_boots", Role::LeftShin, 0.4),
        ];
        Self {
            strength: 160.0.into(),
            damage: 0.0.into(),
            armour: Vec::from(armour.map(|(item, protects, stops)| Armour {
                item: item.into(),
                protects,
                stops,
            }))
            .into(),
            range: 80.0.into(),
            interval: 0.15.into(),
            muzzle: Vec3::new(-0.22, 1.4, 0.9).into(),
            puff: None.into(),
            bomb: None.into(),
            throw_range: 12.0.into(),
            state: Runtime::default(),
        }
    }
}

impl Gun {
    /// Puts the gun away or takes it out. A holstered gun neither shoots nor throws.
    pub(super) fn holster(&mut self, is_holstered: bool) {
        self.state.is_holstered = is_holstered;
    }

    /// Returns whether the player is aiming, or has just shot or thrown.
    pub(super) fn is_raised(&self) -> bool {
        self.state.seconds_until_lowered > 0.0
    }

    fn shoot(&self, ctx: &mut ScriptContext) {
        let graph = &mut ctx.scene.graph;
        let Some(target) = find_target(graph, ctx.handle, *self.range) else {
            return;
        };
        if let Some((character, hit)) = &target.victim {
            let bullet = Bullet {
                shooter: ctx.handle,
                impulse: target.direction * *self.strength,
                damage: *self.damage,
                armour: &self.armour,
            };
            bullet.strike(graph, *character, hit);
        }

        let muzzle = self.muzzle_position(graph, ctx.handle);
        Sounds::play_at(graph, "shot", muzzle, Sounds::FULL_GAIN);
        Puff::streak(ctx.scene, &self.puff, muzzle, target.point);
        Puff::ball(ctx.scene, &self.puff, target.point, IMPACT_RADIUS);
    }

    /// Returns where a shot is seen to start, in the world.
    fn muzzle_position(&self, graph: &Graph, shooter: Handle<Node>) -> Vec3 {
        let muzzle_node = script::<EquipmentManager>(graph, shooter)
            .and_then(|manager| manager.node(graph, &Slot::named("Weapon"), "Muzzle"));
        match muzzle_node {
            Some(node) => place_of(graph, node),
            None => math::point(&math::world_transform(graph, shooter), *self.muzzle),
        }
    }

    /// Starts a throw on request, and lets the bomb go once the arm has wound up.
    fn update_throw(&mut self, ctx: &mut ScriptContext, wants_to_throw: bool) {
        if wants_to_throw && self.state.seconds_until_release.is_none() {
            self.state.seconds_until_release = Some(Animator::WIND_UP);
            tell(&mut ctx.scene.graph, ctx.handle, Animator::throw);
        }

        let Some(seconds_left) = &mut self.state.seconds_until_release else {
            return;
        };
        *seconds_left -= ctx.dt;
        if *seconds_left <= 0.0 {
            self.state.seconds_until_release = None;
            if let Some(target) = find_target(&ctx.scene.graph, ctx.handle, *self.throw_range) {
                Bomb::lob(ctx.scene, &self.bomb, ctx.handle, target.point);
            }
        }
    }
}

/// Casts a ray through the crosshair, up to `range` metres. Returns `None` if there is no camera.
fn find_target(graph: &Graph, shooter: Handle<Node>, range: f32) -> Option<Target> {
    let (camera_node, camera) = find::<GameCamera>(graph)?;
    let camera_position = place_of(graph, camera_node);
    let direction = camera.direction();

    // The ray starts level with the shooter, so that it hits nothing between it and the camera.
    let shoulder = place_of(graph, shooter) + Vec3::y() * SHOULDER_HEIGHT;
    let skipped_distance = (shoulder - camera_position).dot(&direction).max(0.0);
    let origin = camera_position + direction * skipped_distance;

    let clear_distance = level::clear_distance(graph, origin, direction, range);
    // This finds the first character, other than the shooter, in front of the level's walls.
    let victim = cast_ray_all(graph, origin, direction, clear_distance, shooter);
    let point = match &victim {
        Some((_, hit)) => hit.point,
        None => origin + direction * clear_distance,
    };
    Some(Target {
        point,
        direction,
        victim,
    })
}

impl ScriptTrait for Gun {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        // A fighter is up while alive, on its feet, and done with getting up.
        if !Fighter::is_up(&ctx.scene.graph, ctx.handle) || self.state.is_holstered {
            *self.state = GunState {
                is_holstered: self.state.is_holstered,
                ..GunState::default()
            };
            return Ok(());
        }

        let intent = Controls::now(&ctx.scene.graph);
        let state = &mut *self.state;
        state.seconds_until_reloaded -= ctx.dt;
        state.seconds_until_lowered -= ctx.dt;
        if intent.aim || intent.shoot || intent.throw {
            let raised_seconds = if intent.aim {
                RAISED_AFTER_AIM_SECONDS
            } else {
                RAISED_AFTER_ATTACK_SECONDS
            };
            state.seconds_until_lowered = state.seconds_until_lowered.max(raised_seconds);
        }

        self.update_throw(ctx, intent.throw);

        if intent.shoot && self.state.seconds_until_reloaded <= 0.0 {
            self.state.seconds_until_reloaded = *self.interval;
            self.shoot(ctx);
        }
        Ok(())
    }
}
