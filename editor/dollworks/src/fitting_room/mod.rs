//! `editor try`: puts parts on a body as the scripts would, and shows or exports the result.
//!
//! A part is a model that the body wears, which bends with its bones, or one that it holds, which
//! sits on one bone. The host is the body's skeleton. To tailor a part is to reshape it for the
//! body. A stage is an engine with one scene, which is stepped by hand.

mod game_clips;
mod holding;
mod mesh_choice;
mod obj;
mod part;
pub(crate) mod report;
mod window;

use self::{
    holding::Holding,
    mesh_choice::MeshChoice,
    part::{Object, Part},
};
use crate::stage::{Stage, TICK};
use dollworks::{
    equipment::Slot,
    import,
    math::{Quat, Vec3},
    problem::{Problem, ProblemKind},
    ragdoll::{Blast, RagdollController, RagdollState},
    skeleton::{self, ClipSummary, Skeleton, Worn},
    springs::Springs,
    tooling::{self, Fitting, TermsOfUse, TryOnOptions},
};
use fyrox::{
    core::{
        log::Log,
        math::aabb::AxisAlignedBoundingBox,
        pool::Handle,
        rand::{Rng, SeedableRng, rngs::StdRng},
    },
    event_loop::EventLoop,
    graph::SceneGraph,
    resource::model::{ModelResource, ModelResourceExtension},
    scene::{
        animation::{Animation, AnimationContainer, AnimationPoseExt},
        collider::BitMask,
        mesh::Mesh,
        node::Node,
    },
};
use std::{
    error::Error,
    ops::Range,
    path::{Path, PathBuf},
};

/// The arguments of `editor try`.
#[derive(clap::Args)]
pub struct Request {
    /// A .glb, .gltf, .vrm or .fbx file, or FILE#MESH for one of several characters in a file
    body: MeshChoice,
    /// A part to put on, Knight.glb#top for one that a character comes with, or a file of clips with no mesh; can be repeated
    #[arg(long, value_name = "FILE")]
    wear: Vec<MeshChoice>,
    /// Takes off what the body comes with in a slot, such as Hair, Cloth, Pants, Shoes, Hat, Eyes, Back, Weapon or Shield; can be repeated
    #[arg(long, value_name = "SLOT")]
    undress: Vec<String>,
    /// Leaves out the skin and the inner clothes that parts cover, as the game does
    #[arg(long)]
    as_drawn: bool,
    /// A rigid thing to hold, on a bone or a role: RightHand=sword.glb, or Head=Knight.glb#Knight_Helmet for one mesh; can be repeated
    #[arg(long, value_name = "BONE=FILE", value_parser = Holding::parse)]
    hold: Vec<Holding>,
    /// The clip to play, or a file of clips; give both to choose from a file [default: an idle in the window, or else the first]
    #[arg(long, value_name = "NAME")]
    clip: Vec<String>,
    /// The moment of the clip to export or to die from [default: the rest pose]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    at: Option<f32>,
    /// Writes the posed triangles as Wavefront OBJ, and opens no window
    #[arg(long, value_name = "OUT")]
    obj: Option<PathBuf>,
    /// Kills the character with a blast that this number chooses
    #[arg(long, value_name = "SEED")]
    kill: Option<u64>,
    /// Reshapes the parts for the body, gives hats its size, and prints how much of each is still inside it
    #[arg(long)]
    tailor: bool,
    /// The body that the parts were modelled on; implies --tailor [default: that of each part's folder]
    #[arg(long, value_name = "BODY")]
    made_for: Option<PathBuf>,
}

impl Request {
    /// Refuses a time that no clip has, and an output path that would overwrite a model.
    fn validate(&self) -> Result<(), Box<dyn Error>> {
        if self
            .at
            .is_some_and(|seconds| !(0.0..f32::INFINITY).contains(&seconds))
        {
            return Err("--at must be a number of seconds, 0 or more.".into());
        }
        if let Some(out) = &self.obj
            && import::is_model(out)
        {
            return Err(format!(
                "{}: --obj would overwrite a model. Give it a name that ends in .obj.",
                out.display()
            )
            .into());
        }
        Ok(())
    }

    /// Whether parts are reshaped for the body.
    fn tailors(&self) -> bool {
        self.tailor || self.made_for.is_some()
    }

    /// The body that a part was modelled on, if that is known.
    fn source_body(&self, part: &Path) -> Option<PathBuf> {
        self.made_for.clone().or_else(|| body_by_folder(part))
    }

    /// The first `--clip` that is a file of clips.
    fn clip_file(&self) -> Option<&Path> {
        self.clip
            .iter()
            .map(Path::new)
            .find(|path| import::is_model(path))
    }

    /// The last `--clip` that is the name of a clip.
    fn clip_name(&self) -> Option<&String> {
        self.clip
            .iter()
            .rfind(|name| !import::is_model(Path::new(name)))
    }
}

/// A body on a stage, and what it has on.
struct Room {
    stage: Stage,
    /// The root of the body's model.
    body: Handle<Node>,
    /// The worn parts, and after them the held ones.
    parts: Vec<Part>,
    /// The meshes that stand in for the body's own, wherever dressing has changed those.
    changed_body: Worn,
    /// The whole skin that the parts were fitted to. It is not drawn.
    skin: Worn,
}

/// Dresses and poses the body, prints how the parts fit, and opens a window or writes an OBJ file.
pub fn run(request: &Request) -> Result<(), Box<dyn Error>> {
    Log::set_log_info(false);
    request.validate()?;

    // A missing display is reported last, because a bad file is more useful to hear about.
    let mut event_loop = None;
    let mut display_error = None;
    if request.obj.is_none() {
        match EventLoop::new() {
            Ok(created) => event_loop = Some(created),
            Err(error) => display_error = Some(error),
        }
    }

    let mut room = Room::dress(request, event_loop)?;
    room.pose(request)?;

    // The chains of bones that swing, such as hair, are found now so that they can be listed.
    let mut springs = Springs::default();
    if Skeleton::of_host(room.stage.graph(), room.body).is_ok() {
        springs.find_chains(room.stage.graph_mut(), room.body);
    }
    print!("{}", report::chains(room.stage.graph(), &springs));
    if request.tailors() {
        room.report_penetration();
    }

    let bounds = room.bounds();
    let blast = match request.kill {
        Some(seed) => {
            // Only a body with a skeleton can become a ragdoll.
            room.skeleton(&request.body.file)?;
            Some(seeded_blast(seed, &bounds))
        }
        None => None,
    };

    if let Some(out) = &request.obj {
        if let Some(blast) = blast {
            room.add_floor_and_ragdoll(request.kill, &bounds);
            room.kill_and_settle(blast, &request.body.file)?;
        }
        room.write_obj(out)?;
        return Ok(());
    }

    if let Some(error) = display_error {
        return Err(format!(
            "no window can be opened ({error}). Use --obj to write the result to a file."
        )
        .into());
    }
    room.add_floor_and_ragdoll(request.kill, &bounds);
    if !springs.list().is_empty() {
        room.stage.graph_mut()[room.body].add_script(springs);
    }
    let parts = room.parts.into_iter().map(|part| part.worn);
    let parts = parts.chain([room.changed_body]).collect();
    window::open(room.stage, room.body, parts, &bounds, blast);
    Ok(())
}

impl Room {
    /// Loads the body, and gives it the requested clips, worn parts and held items.
    fn dress(request: &Request, event_loop: Option<EventLoop<()>>) -> Result<Self, Problem> {
        let data_folder = None;
        let mut stage = Stage::new(window::Controls::default(), data_folder, event_loop);
        let body = spawn_body(&mut stage, &request.body)?;
        let mut room = Self {
            stage,
            body,
            parts: Vec::new(),
            changed_body: Worn::default(),
            skin: Worn::default(),
        };

        // A body with no skeleton can still be shown, as long as nothing is put on it.
        let host = room.skeleton(&request.body.file);
        print!("{}", report::body(&request.body.file, &host));
        if let Some(terms) = TermsOfUse::of(&room.stage.graph()[body]) {
            print!("{terms}");
        }

        let clip_file = request.clip_file();
        let mut fittings = Vec::new();
        let worn_files = request
            .wear
            .iter()
            .map(|part| (part.file.as_path(), part.mesh.as_deref()));
        for (path, own_item) in worn_files.chain(clip_file.map(|path| (path, None))) {
            let is_clip_file = Some(path) == clip_file;
            let model = room.stage.load_model(path)?;
            if !is_clip_file && !has_mesh(&model) && game_clips::is_prefab(path) {
                let reason = "the fitting room does not open the models that a prefab refers to. \
                              Name the model's own file.";
                return Err(Problem::new(
                    ProblemKind::BadSetting,
                    path.display(),
                    reason,
                ));
            }

            let host = host.as_ref().map_err(Problem::clone)?;
            if is_clip_file || !has_mesh(&model) {
                room.add_clips(path, host, &model, is_clip_file)?;
            } else {
                fittings.push(room.prepare_fitting(request, path, model, own_item)?);
            }
        }

        let host = match &host {
            Ok(host) => host,
            Err(_) if request.hold.is_empty() && request.undress.is_empty() => return Ok(room),
            Err(problem) => return Err(problem.clone()),
        };
        if request.clip_name().is_some_and(|name| !room.has_clip(name)) {
            game_clips::add(&mut room.stage, host, &request.body.file);
        }

        for holding in &request.hold {
            let made_for = request.source_body(&holding.item.file);
            fittings.push(holding.fitting(&room.stage, made_for.as_deref())?);
        }
        room.put_on(request, host, &fittings)?;
        Ok(room)
    }

    /// The body's skeleton. A problem names `body_path`.
    fn skeleton(&self, body_path: &Path) -> Result<Skeleton, Problem> {
        Skeleton::of_host(self.stage.graph(), self.body)
            .map_err(|problem| attribute_to_file(body_path, &problem))
    }

    /// Whether the body's animation player has a clip that this name finds.
    fn has_clip(&self, name: &str) -> bool {
        let graph = self.stage.graph();
        skeleton::find_player(graph, self.body)
            .is_some_and(|player| skeleton::find_clip(graph[player].animations(), name).is_ok())
    }

    /// Gives the body the clips of `model`. With `play_first`, only the first is left enabled.
    fn add_clips(
        &mut self,
        path: &Path,
        host: &Skeleton,
        model: &ModelResource,
        play_first: bool,
    ) -> Result<(), Problem> {
        let graph = self.stage.graph_mut();
        let clips = skeleton::add_clips(graph, host, model, path)?;
        let noun = if clips.len() == 1 { "clip" } else { "clips" };
        println!("{}: {} {noun}", path.display(), clips.len());

        if play_first && let Some(player) = skeleton::find_player(graph, self.body) {
            let first = clips.first().copied().unwrap_or_default();
            skeleton::play_only(graph[player].animations_mut(), first);
        }
        Ok(())
    }

    /// Describes a worn part, and loads the body that it was modelled on if it is to be tailored.
    /// With no such body, the part is only "let out": widened if skin shows through it.
    ///
    /// With `own_item`, the part is that item of what the character in `model` comes with.
    fn prepare_fitting(
        &self,
        request: &Request,
        path: &Path,
        model: ModelResource,
        own_item: Option<&str>,
    ) -> Result<Fitting, Problem> {
        let mut fitting = Fitting::new(model, path.to_string_lossy());
        if let Some(name) = own_item {
            fitting.options.own_item = name.into();
            fitting.made_for_body = Some(fitting.model.clone());
        } else if request.tailors() {
            match request.source_body(path) {
                Some(body) => {
                    println!("{}: made for {}", path.display(), body.display());
                    fitting.made_for_body = Some(self.stage.load_model(body)?);
                }
                None => println!(
                    "{}: made for no known body, so it is only let out",
                    path.display()
                ),
            }
        }
        Ok(fitting)
    }

    /// Puts the parts on together, so that they layer over each other, and prints how each sits. The
    /// held ones are the last of `fittings`.
    fn put_on(
        &mut self,
        request: &Request,
        host: &Skeleton,
        fittings: &[Fitting],
    ) -> Result<(), Problem> {
        let options = TryOnOptions {
            undress: request
                .undress
                .iter()
                .map(|name| Slot::named(name))
                .collect(),
            tailor: request.tailors(),
            hide_skin: request.as_drawn,
        };
        let dressed = tooling::try_on(self.stage.graph_mut(), host, fittings, &options)?;
        print!(
            "{}",
            report::nothing_to_undress(&host.rig, &options.undress)
        );

        let worn_count = fittings.len() - request.hold.len();
        for (index, (fitting, fitted)) in fittings.iter().zip(dressed.parts).enumerate() {
            let path = Path::new(&fitting.name);
            let holding = index
                .checked_sub(worn_count)
                .map(|index| &request.hold[index]);
            match holding {
                Some(holding) => {
                    print!("{}", holding.report(&host.rig, &fitted.fit, options.tailor))
                }
                None => print!("{}", report::part(path, &host.rig, &fitted.fit)),
            }
            self.parts.push(Part {
                is_held: fitted.fit.held.is_some(),
                ..Part::new(path, fitted.worn)
            });
        }
        for problem in dressed.problems {
            println!("{problem}");
        }
        self.changed_body = dressed.body;
        self.skin = dressed.skin;
        Ok(())
    }

    /// Prints how much of each worn part lies inside the body, and how much skin shows through it.
    fn report_penetration(&self) {
        for part in self.parts.iter().filter(|part| !part.is_held) {
            // `share` is the fraction of the part's area that is inside the body, and `showing` is
            // the fraction that has skin over it.
            let sunk = skeleton::sunk(self.stage.graph(), self.skin.meshes(), part.worn.meshes());
            if sunk.is_measured() {
                println!(
                    "{}: {:.1}% sunk, and skin shows through {:.1}%",
                    part.name,
                    sunk.share * 100.0,
                    sunk.showing * 100.0
                );
            } else {
                println!(
                    "{}: its fit cannot be measured, since none of it is drawn or the body has no closed skin",
                    part.name
                );
            }
        }
    }

    /// Starts the requested clip, and poses the body and its parts at the requested time.
    fn pose(&mut self, request: &Request) -> Result<(), Problem> {
        let graph = self.stage.graph_mut();
        let bad_setting = |reason: String| {
            Problem::new(ProblemKind::BadSetting, request.body.file.display(), reason)
        };

        let Some(player) = skeleton::find_player(graph, self.body) else {
            if let Some(name) = request.clip_name() {
                return Err(bad_setting(format!(
                    "there is no clip \"{name}\", or any other. Give --clip a file of clips."
                )));
            }
            println!(
                "It has no clips of its own, so this is the rest pose. A humanoid can play --clip walk."
            );
            graph.update_hierarchical_data();
            return Ok(());
        };

        let clips = graph[player].animations_mut();
        let chosen = choose_clip(clips, request).map_err(bad_setting)?;
        skeleton::play_only(clips, chosen);
        if let Ok(clip) = clips.try_get_mut(chosen) {
            println!("Clip: {} ({:.2} s)", clip.name(), clip.length());
            // With looping off, a time past the clip's end gives its last pose. A tick of no length
            // works out the pose at that time.
            clip.set_loop(false)
                .set_time_position(request.at.unwrap_or(0.0))
                .tick(0.0);
            clip.set_loop(request.obj.is_none());
            let (name, pose) = (clip.name().to_owned(), clip.pose().clone());
            if let Some(summary) = ClipSummary::of_model(graph, self.body, &name) {
                for line in summary.to_string().lines() {
                    println!("  {line}");
                }
            }
            pose.apply(graph);
        }

        // The clip may have changed the body's blend shapes, whose weights the parts copy.
        let parts = self.parts.iter().map(|part| &part.worn);
        for worn in parts.chain([&self.changed_body, &self.skin]) {
            worn.follow_shapes(graph);
        }
        graph.update_hierarchical_data();
        Ok(())
    }

    /// The visible meshes that belong to no part. A file may have hidden ones, and dressing takes the
    /// render mask from those that it replaces.
    fn body_meshes(&self) -> Vec<Handle<Node>> {
        let is_of_part = |node: &Handle<Node>| {
            self.parts
                .iter()
                .any(|part| part.worn.meshes().contains(node))
        };
        self.stage
            .graph()
            .pair_iter()
            .filter(|(_, node)| node.cast::<Mesh>().is_some())
            .filter(|(_, node)| node.visibility() && node.global_visibility())
            .filter(|(_, node)| *node.render_mask != BitMask::none())
            .map(|(handle, _)| handle)
            .filter(|handle| !is_of_part(handle))
            .collect()
    }

    /// The body, and then each part.
    fn objects(&self) -> Vec<Object<'_>> {
        let mut objects = vec![Object {
            name: "body",
            meshes: self.body_meshes(),
        }];
        for part in &self.parts {
            objects.push(Object {
                name: &part.name,
                meshes: part.worn.meshes().to_vec(),
            });
        }
        objects
    }

    /// The world bounds of the posed body and its parts. With no vertices, they are 1 m tall.
    fn bounds(&self) -> AxisAlignedBoundingBox {
        let graph = self.stage.graph();
        let mut points = Vec::new();
        for object in self.objects() {
            for handle in object.meshes {
                let mesh = graph[handle].as_mesh();
                for surface in mesh.surfaces() {
                    points.extend(skeleton::world_vertices(graph, mesh, surface));
                }
            }
        }

        if points.is_empty() {
            AxisAlignedBoundingBox::from_min_max(Vec3::zeros(), Vec3::y())
        } else {
            AxisAlignedBoundingBox::from_points(&points)
        }
    }

    /// Adds a floor under the body, and a ragdoll controller if the body has a skeleton.
    fn add_floor_and_ragdoll(&mut self, seed: Option<u64>, bounds: &AxisAlignedBoundingBox) {
        /// Half the floor's width for a body of human size, in metres.
        const FLOOR_HALF_WIDTH: f32 = 500.0;
        /// The largest Time Limit that a ragdoll controller allows.
        const MAX_TIME_LIMIT_SECONDS: f32 = 3600.0;

        // The floor grows with the body, so that a model in centimetres has as much room as any. A
        // body up to 2 m long has a scale of 1. The floor's half thickness in metres is `scale`.
        let scale = ((bounds.max - bounds.min).max() / 2.0).max(1.0);
        let half_size = Vec3::new(FLOOR_HALF_WIDTH, 1.0, FLOOR_HALF_WIDTH) * scale;
        let centre = Vec3::y() * (bounds.min.y - scale);
        self.stage.add_block(centre, half_size, Quat::identity());

        let graph = self.stage.graph_mut();
        if let Ok(host) = Skeleton::of_host(graph, self.body) {
            print!("{}", report::limbs(&host.rig));
            let mut ragdoll = RagdollController::lifelike();
            // The time that a body takes to fall grows with the square root of its size.
            *ragdoll.time_limit = (*ragdoll.time_limit * scale.sqrt()).min(MAX_TIME_LIMIT_SECONDS);
            // The controller takes 0 to mean no seed, so seeds are shifted by 1.
            *ragdoll.seed = seed.map_or(0, |seed| seed.saturating_add(1));
            graph[self.body].add_script(ragdoll);
        }
    }

    /// Kills the character, and simulates until its ragdoll has frozen, which is when it keeps its
    /// pose with no more physics.
    fn kill_and_settle(&mut self, blast: Blast, body_path: &Path) -> Result<(), Problem> {
        let body = &mut self.stage.graph_mut()[self.body];
        if let Some(ragdoll) = body.try_get_script_mut::<RagdollController>() {
            ragdoll.kill_with(blast);
        }

        // The controller freezes the ragdoll at its time limit at the latest, which ends this loop.
        for tick in 1.. {
            self.stage.step(TICK);
            let Some(ragdoll) = self.stage.graph()[self.body].try_get_script::<RagdollController>()
            else {
                break;
            };
            if let Some(problem) = ragdoll.problems().first() {
                return Err(attribute_to_file(body_path, problem));
            }
            if ragdoll.state() == RagdollState::Frozen {
                println!("Frozen after {:.1} s.", tick as f32 * TICK);
                break;
            }
        }
        Ok(())
    }

    fn write_obj(&self, out: &Path) -> Result<(), String> {
        let text = obj::text(self.stage.graph(), &self.objects());
        std::fs::write(out, text).map_err(|error| {
            format!(
                "{}: it cannot be written ({error}). Check the folder.",
                out.display()
            )
        })
    }
}

/// Adds the body to the stage. Of several characters in its file, it shows the chosen one.
fn spawn_body(stage: &mut Stage, choice: &MeshChoice) -> Result<Handle<Node>, Problem> {
    let refuse =
        |reason: &str| Problem::new(ProblemKind::BadSetting, choice.file.display(), reason);
    let model = stage.load_model(&choice.file)?;
    if !has_mesh(&model) && !game_clips::is_prefab(&choice.file) {
        return Err(refuse(
            "it has no mesh, so it is no body. To play its clips, give it to --clip.",
        ));
    }

    let body = model.instantiate(stage.scene_mut());
    let graph = stage.graph_mut();
    if let Some(name) = &choice.mesh
        && !tooling::show_body_mesh(graph, body, name)
    {
        let meshes = tooling::body_meshes(graph, body);
        let names: Vec<&str> = meshes.iter().map(|&mesh| graph[mesh].name()).collect();
        return Err(refuse(&match names[..] {
            [] => format!("it has only one character. Leave out #{name}."),
            _ => format!(
                "it has no body \"{name}\". Choose from {}.",
                names.join(", ")
            ),
        }));
    }
    Ok(body)
}

/// The clip to play: the named one, or else an idle, or else the first.
///
/// An idle is only preferred with neither `--clip` nor `--at`. The handle is `NONE` for the rest
/// pose, which is what `--obj` exports without `--at`.
fn choose_clip(clips: &AnimationContainer, request: &Request) -> Result<Handle<Animation>, String> {
    let named = match request.clip_name() {
        Some(name) => Some(skeleton::find_clip(clips, name)?),
        None => None,
    };
    if request.obj.is_some() && request.at.is_none() {
        return Ok(Handle::NONE);
    }

    let prefers_idle = request.clip.is_empty() && request.at.is_none();
    let idle = if prefers_idle { idle_clip(clips) } else { None };
    let first_enabled = clips.pair_iter().find(|(_, clip)| clip.is_enabled());
    let first = first_enabled
        .or(clips.pair_iter().next())
        .map(|(handle, _)| handle);
    Ok(named.or(idle).or(first).unwrap_or_default())
}

/// A blast beside a body with these bounds, scaled to its size. One seed always gives one blast.
fn seeded_blast(seed: u64, bounds: &AxisAlignedBoundingBox) -> Blast {
    // Lengths, in body heights. The first two lead from the body's centre to the blast's.
    const SIDE_OFFSET: f32 = 0.7;
    const VERTICAL_OFFSET: Range<f32> = -0.3..0.3;
    const RADIUS: f32 = 3.0;
    const LIFT: f32 = 0.2;
    /// The strength for a body of `HUMAN_HEIGHT`, in metres per second.
    const HUMAN_STRENGTH: Range<f32> = 3.0..6.0;
    /// In metres.
    const HUMAN_HEIGHT: f32 = 1.8;
    /// The limit for very large bodies, in metres per second.
    const MAX_STRENGTH: f32 = 30.0;

    // A long, flat body, such as a snake, counts as half as tall as it is long.
    let height = (bounds.max.y - bounds.min.y).max((bounds.max - bounds.min).max() / 2.0);

    let mut random = StdRng::seed_from_u64(seed);
    let yaw: f32 = random.gen_range(0.0..std::f32::consts::TAU);
    let vertical_offset: f32 = random.gen_range(VERTICAL_OFFSET);
    let human_strength: f32 = random.gen_range(HUMAN_STRENGTH);

    let side = Quat::new(Vec3::y() * yaw) * Vec3::z();
    Blast {
        point: bounds.center() + (side * SIDE_OFFSET + Vec3::y() * vertical_offset) * height,
        strength: (human_strength * (height / HUMAN_HEIGHT).sqrt()).min(MAX_STRENGTH),
        radius: RADIUS * height,
        lift: LIFT * height,
    }
}

/// The body that a part belongs to in a catalog's layout: `doll/doll.glb` for `doll/hair/bob.glb`.
fn body_by_folder(part: &Path) -> Option<PathBuf> {
    let part = part.canonicalize().ok()?;
    let folder = part.parent()?.parent()?;
    game_clips::models_in(folder)
        .into_iter()
        .find(|model| game_clips::is_named_after(model, folder))
}

fn has_mesh(model: &ModelResource) -> bool {
    model
        .data_ref()
        .get_scene()
        .graph
        .linear_iter()
        .any(|node| node.cast::<Mesh>().is_some())
}

/// Restates a problem so that it names a file. A node's name means little on the command line.
fn attribute_to_file(path: &Path, problem: &Problem) -> Problem {
    Problem::new(problem.kind, path.display(), &problem.message)
}

/// The clip with the shortest name that contains "idle", which is likely to be the plain idle.
pub(crate) fn idle_clip(clips: &AnimationContainer) -> Option<Handle<Animation>> {
    clips
        .pair_iter()
        .filter(|(_, clip)| clip.name().to_lowercase().contains("idle"))
        .min_by_key(|(_, clip)| clip.name().len())
        .map(|(handle, _)| handle)
}
