//! The [`Gun`] script.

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

/// A character, and where it is hit.
type Target = (Handle<Node>, LimbHit);

/// Shoots where the camera looks, and throws bombs. Put it on the player.
#[derive(Clone, Debug, Visit, Reflect, TypeUuidProvider, ComponentProvider)]
#[type_uuid(id = "0b7a4c1e-52d3-4f0a-9a57-6f1c2de0a408")]
#[visit(optional)]
pub struct Gun {
    /// The push that the limb which is hit takes, in newton-seconds.
    #[reflect(min_value = 0.0, max_value = 2000.0, step = 10.0)]
    pub strength: InheritableVariable<f32>,
    /// The share of a life that a shot to the trunk takes. The head takes more, and a limb less. With 0, any shot kills.
    #[reflect(min_value = 0.0, max_value = 1.0, step = 0.05)]
    pub damage: InheritableVariable<f32>,
    /// The items that stop some of the damage.
    pub armour: InheritableVariable<Vec<Armour>>,
    /// In metres.
    #[reflect(min_value = 0.0, max_value = 1000.0, step = 5.0)]
    pub range: InheritableVariable<f32>,
    /// The least seconds between two shots.
    #[reflect(min_value = 0.0, step = 0.05)]
    pub interval: InheritableVariable<f32>,
    /// For a weapon with no node called Muzzle: where a shot is seen to start, in the character's own space.
    #[reflect(step = 0.05)]
    pub muzzle: InheritableVariable<Vec3>,
    /// The prefab that draws a shot and its hit.
    pub puff: InheritableVariable<Option<ModelResource>>,
    /// The prefab that is thrown.
    pub bomb: InheritableVariable<Option<ModelResource>>,
    /// The furthest that a bomb is thrown, in metres.
    #[reflect(min_value = 0.0, max_value = 100.0, step = 1.0)]
    pub throw_range: InheritableVariable<f32>,
    #[visit(skip)]
    #[reflect(hidden)]
    run: Runtime<Run>,
}

#[derive(Default)]
struct Run {
    holstered: bool,
    /// These three are in seconds from now.
    raised: f32,
    reloaded: f32,
    release: Option<f32>,
}

impl Default for Gun {
    fn default() -> Self {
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
            run: Runtime::default(),
        }
    }
}

impl Gun {
    pub(super) fn holster(&mut self, holstered: bool) {
        self.run.holstered = holstered;
    }

    pub(super) fn is_raised(&self) -> bool {
        self.run.raised > 0.0
    }

    /// The point under the crosshair within `range`, the way to it, and the character there, if any.
    fn sight(graph: &Graph, me: Handle<Node>, range: f32) -> Option<(Vec3, Vec3, Option<Target>)> {
        let (camera, way) = find::<GameCamera>(graph)
            .map(|(node, camera)| (place_of(graph, node), camera.direction()))?;
        // From beside the player, so that nothing behind is hit.
        let from = camera
            + way
                * (place_of(graph, me) + Vec3::y() * 1.4 - camera)
                    .dot(&way)
                    .max(0.0);
        let clear = level::clear_distance(graph, from, way, range);
        Some(match cast_ray_all(graph, from, way, clear, me) {
            Some((character, hit)) => (hit.point, way, Some((character, hit))),
            None => (from + way * clear, way, None),
        })
    }

    fn shoot(&self, ctx: &mut ScriptContext) {
        let graph = &mut ctx.scene.graph;
        let Some((point, way, target)) = Self::sight(graph, ctx.handle, *self.range) else {
            return;
        };
        if let Some((character, hit)) = target {
            let (impulse, damage) = (way * *self.strength, *self.damage);
            Bullet {
                shooter: ctx.handle,
                impulse,
                damage,
                armour: &self.armour,
            }
            .strike(graph, character, &hit);
        }
        let manager = script::<EquipmentManager>(graph, ctx.handle);
        let muzzle = match manager
            .and_then(|manager| manager.node(graph, &Slot::named("Weapon"), "Muzzle"))
        {
            Some(muzzle) => place_of(graph, muzzle),
            None => math::point(&math::world_transform(graph, ctx.handle), *self.muzzle),
        };
        Sounds::play_at(graph, "shot", muzzle, 1.0);
        Puff::streak(ctx.scene, &self.puff, muzzle, point);
        Puff::ball(ctx.scene, &self.puff, point, 0.16);
    }
}

impl ScriptTrait for Gun {
    fn on_update(&mut self, ctx: &mut ScriptContext) -> GameResult {
        let (graph, me) = (&mut ctx.scene.graph, ctx.handle);
        if !Fighter::is_up(graph, me) || self.run.holstered {
            *self.run = Run {
                holstered: self.run.holstered,
                ..Run::default()
            };
            return Ok(());
        }
        let (intent, run) = (Controls::now(graph), &mut *self.run);
        run.reloaded -= ctx.dt;
        run.raised -= ctx.dt;
        if intent.aim || intent.shoot || intent.throw {
            run.raised = run.raised.max(if intent.aim { 0.1 } else { 0.7 });
        }
        if intent.throw && run.release.is_none() {
            run.release = Some(Animator::WIND_UP);
            tell(graph, me, Animator::throw);
        }
        run.release = run.release.map(|left| left - ctx.dt);
        if run.release.take_if(|left| *left <= 0.0).is_some()
            && let Some((point, ..)) = Self::sight(graph, me, *self.throw_range)
        {
            Bomb::lob(ctx.scene, &self.bomb, me, point);
        }
        if intent.shoot && self.run.reloaded <= 0.0 {
            self.run.reloaded = *self.interval;
            self.shoot(ctx);
        }
        Ok(())
    }
}
