//! Moves an item from a wearer to the ground, or from the ground to a wearer.
//!
//! A transfer is a look of its own. The ground changes in the tick in which that look is shown, so an item is never
//! in both places or in neither.

use super::{
    dropped::DroppedItem, messages::EquipmentChange, pending::Transfer, run::Run, slot::Slot,
};
use crate::{
    character::sweeper,
    math::{self, Quat, Vec3},
    mesh::{live, unworn::UnwornItem},
    problem::{Problem, ProblemKind},
    workarounds::slots,
};
use dollworks_core::teleport;
use fyrox::{
    core::pool::Handle,
    graph::SceneGraph,
    resource::model::ModelResource,
    scene::{
        base::BaseBuilder, graph::Graph, node::Node, rigidbody::RigidBodyBuilder,
        transform::TransformBuilder,
    },
};

/// Reserves a dropped item. Returns its model and its variant too.
pub(super) fn claim(
    graph: &mut Graph,
    node: Handle<Node>,
    character: &str,
) -> Result<(Transfer, ModelResource, String), Problem> {
    let refuse = |why: &str| {
        Problem::new(
            ProblemKind::NoItem,
            character,
            format!("it cannot pick up {why}"),
        )
    };
    let own = graph
        .try_get_node_mut(node)
        .map_err(|_| refuse("a node that is gone. It may have been picked up already."))?;
    let name = own.name_owned();
    let dropped = own.try_get_script_mut::<DroppedItem>();
    let dropped = dropped.ok_or_else(|| {
        refuse(&format!(
            "\"{name}\", which has no Dropped Item script. Give it the node that has one."
        ))
    })?;
    let model = (*dropped.item)
        .clone()
        .ok_or_else(|| refuse(&format!("\"{name}\", which has no Item. Choose one.")))?;
    if dropped.is_claimed() {
        return Err(refuse(&format!(
            "\"{name}\", since another character is picking it up."
        )));
    }
    let transfer = Transfer {
        slot: (*dropped.slot).clone(),
        taken: Some((node, dropped.claim())),
    };
    Ok((transfer, model, (*dropped.variant).clone()))
}

/// Call it just before the new look is shown. `dt` is the length of a tick.
pub(super) fn carry_out(
    run: &mut Run,
    graph: &mut Graph,
    Transfer { slot, taken }: Transfer,
    folder: &str,
    dt: f32,
) {
    match leave(run, graph, &slot, folder, dt) {
        Some(Ok(node)) => run
            .changes
            .push(EquipmentChange::Dropped(slot.clone(), node)),
        Some(Err(problem)) => run.problems.report(problem),
        None => {}
    }
    if let Some((node, _claim)) = taken {
        for mount in live::mounts_under(graph, &[node]) {
            graph.link_nodes(mount, graph.get_root());
            run.carried.spare.push(mount);
        }
        sweeper::remove(graph, node);
        run.changes.push(EquipmentChange::PickedUp(slot, node));
    }
}

/// Makes a body of what is worn in the slot, where it is now. `None` if there is nothing.
fn leave(
    run: &mut Run,
    graph: &mut Graph,
    slot: &Slot,
    folder: &str,
    dt: f32,
) -> Option<Result<Handle<Node>, Problem>> {
    let index = run.shown.iter().position(|worn| worn.slot == *slot)?;
    let (worn, item, host) = (
        &run.shown[index],
        run.carried.items.get(index)?.clone(),
        run.skeleton.as_ref()?,
    );
    let fit = item.placed(&host.rig)?;
    let loose = match UnwornItem::of(&item, true) {
        Ok(loose) => loose,
        Err(problem) => return Some(Err(problem)),
    };
    let bone = fit.carriers[loose.bone];
    let on_bone = math::inverse(&host.rig.bones[bone].bind)
        * fit.placements[loose.bone]
        * math::inverse(&loose.placement);
    let world = math::world_transform(graph, host.nodes[bone]) * on_bone;
    // Global transforms are a tick old, so they give the momentum.
    let before = graph
        .try_get_node(host.nodes[bone])
        .ok()?
        .global_transform()
        * on_bone;
    let step = math::position(&world) - math::position(&before);
    let has_speed = dt > 0.0 && !teleport::is_teleport(step, Vec3::zeros(), dt, 1.0);

    let mut dropped = DroppedItem::default();
    (*dropped.item, *dropped.slot, *dropped.variant) =
        (Some(item.model.clone()), slot.clone(), worn.variant.clone());
    let size = if fit.is_skinned {
        fit.scale * math::scale(&math::world_transform(graph, host.root()))
    } else {
        math::scale(&world)
    };
    (*dropped.folder, *dropped.size) = (folder.into(), size.clamp(0.001, 1000.0));
    dropped.turn = match loose.is_flat {
        true => {
            math::frame(Vec3::y(), math::rotation(&world) * Vec3::x())
                * Quat::new(Vec3::y() * -std::f32::consts::FRAC_PI_2)
        }
        false => math::rotation(&world),
    };

    let place = TransformBuilder::new()
        .with_local_position(math::position(&world))
        .build();
    let body = RigidBodyBuilder::new(
        BaseBuilder::new()
            .with_name(&worn.display_name)
            .with_local_transform(place),
    )
    .with_mass(0.0)
    .with_lin_vel(if has_speed { step / dt } else { Vec3::zeros() })
    .with_ang_damping(1.0)
    .with_ccd_enabled(true);
    // The lowest of enough handles for the body and its shapes, so that it comes before them.
    let node = slots::lowest_first(graph, 8)[0];
    graph.add_node_at_handle(body.build_node(), node);
    graph.link_nodes(node, graph.get_root());
    dropped.build(graph, node, &item, &loose, run.carried.take_mounts(slot));
    graph[node].add_script(dropped);
    Some(Ok(node))
}
