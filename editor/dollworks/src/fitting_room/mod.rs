//! `editor try`: puts parts on a body with the scripts' own code, and shows or exports the result.

mod holding;
mod obj;
pub(crate) mod report;
mod window;

use self::holding::Holding;
use crate::stage::{Stage, TICK};
use dollworks::{
    import,
    math::{Quat, Vec3},
    problem::{Problem, ProblemKind},
    ragdoll::{Blast, RagdollController, RagdollState},
    skeleton::{self, Fit, FitOptions, Fitting, Skeleton, Worn},
    springs::Springs,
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
    scene::animation::{Animation, AnimationContainer},
    scene::{animation::AnimationPoseExt, mesh::Mesh, node::Node},
};
use std::{
    error::Error,
    path::{Path, PathBuf},
};

#[derive(clap::Args)]
pub struct Request {
    /// A .glb, .gltf, .vrm or .fbx file
    body: PathBuf,
    /// A part to put on, or a file of clips with no mesh; can be repeated
    #[arg(long, value_name = "FILE")]
    wear: Vec<PathBuf>,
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

struct Room {
    stage: Stage,
    body: Handle<Node>,
    /// Each part's file name, and its meshes.
    parts: Vec<(String, Worn)>,
    /// How many of the last parts are held.
    held: usize,
}

pub fn run(request: &Request) -> Result<(), Box<dyn Error>> {
    Log::set_log_info(false);
    if request
        .at
        .is_some_and(|at| !(0.0..f32::INFINITY).contains(&at))
    {
        return Err("--at must be a number of seconds, 0 or more.".into());
    }
    if let Some(out) = request.obj.as_ref().filter(|out| import::is_model(out)) {
        return Err(format!(
            "{}: --obj would overwrite a model. Give it a name that ends in .obj.",
            out.display()
        )
        .into());
    }
    // A bad file is the more useful thing to hear about, so a missing display waits its turn.
    let (event_loop, no_display) = match request.obj.is_none().then(EventLoop::new) {
        Some(Err(error)) => (None, Some(error)),
        other => (other.and_then(Result::ok), None),
    };
    let mut room = Room::dress(request, event_loop)?;
    room.pose(request)?;
    let mut springs = Springs::default();
    if Skeleton::of_host(room.stage.graph(), room.body).is_ok() {
        springs.find_chains(room.stage.graph_mut(), room.body);
    }
    print!("{}", report::chains(room.stage.graph(), &springs));
    if request.tailors() {
        room.report_sunk();
    }
    let bounds = room.bounds();
    let blast = request
        .kill
        .map(|seed| room.seeded_blast(request, seed, &bounds))
        .transpose()?;

    let Some(out) = &request.obj else {
        if let Some(error) = no_display {
            return Err(format!(
                "no window can be opened ({error}). Use --obj to write the result to a file."
            )
            .into());
        }
        room.make_mortal(request.kill, &bounds);
        if !springs.list().is_empty() {
            room.stage.graph_mut()[room.body].add_script(springs);
        }
        let parts = room.parts.into_iter().map(|(_, worn)| worn).collect();
        window::open(room.stage, room.body, parts, &bounds, blast);
        return Ok(());
    };
    if let Some(blast) = blast {
        room.make_mortal(request.kill, &bounds);
        room.kill(blast, &request.body)?;
    }
    std::fs::write(out, obj::text(room.stage.graph(), &room.objects())).map_err(|error| {
        format!(
            "{}: it cannot be written ({error}). Check the folder.",
            out.display()
        )
        .into()
    })
}

impl Request {
    fn tailors(&self) -> bool {
        self.tailor || self.made_for.is_some()
    }
}

impl Room {
    fn dress(request: &Request, event_loop: Option<EventLoop<()>>) -> Result<Self, Problem> {
        let mut stage = Stage::new(window::Controls::default(), None, event_loop);
        let body = stage
            .load_model(&request.body)?
            .instantiate(stage.scene_mut());
        let mut room = Self {
            stage,
            body,
            parts: Vec::new(),
            held: request.hold.len(),
        };
        let host = Skeleton::of_host(room.stage.graph(), body)
            .map_err(|problem| about(&request.body, &problem));
        print!("{}", report::body(&request.body, host.as_ref().ok()));

        let clip_file = request
            .clip
            .iter()
            .map(Path::new)
            .find(|path| import::is_model(path));
        let mut fittings = Vec::new();
        for path in request.wear.iter().map(PathBuf::as_path).chain(clip_file) {
            let model = room.stage.load_model(path)?;
            if Some(path) != clip_file
                && !has_mesh(&model)
                && path
                    .extension()
                    .is_some_and(|kind| kind.eq_ignore_ascii_case("rgs"))
            {
                let why = "the fitting room does not open the models that a prefab refers to. Name the model's own file.";
                return Err(Problem::new(ProblemKind::BadSetting, path.display(), why));
            }
            let (host, graph) = (
                host.as_ref().map_err(Problem::clone)?,
                room.stage.graph_mut(),
            );
            if Some(path) == clip_file || !has_mesh(&model) {
                let clips = skeleton::add_clips(graph, host, &model, path)?;
                println!("{}: {} clips", path.display(), clips.len());
                if let Some(player) =
                    skeleton::find_player(graph, body).filter(|_| Some(path) == clip_file)
                {
                    skeleton::play_only(
                        graph[player].animations_mut(),
                        clips.first().copied().unwrap_or_default(),
                    );
                }
            } else if request.tailors() {
                let source = request.made_for.clone().or_else(|| body_by_folder(path));
                match &source {
                    Some(body) => println!("{}: made for {}", path.display(), body.display()),
                    None => println!(
                        "{}: made for no known body, so it is only let out",
                        path.display()
                    ),
                }
                let made_for = source.map(|body| room.stage.load_model(body)).transpose()?;
                fittings.push(Fitting {
                    model,
                    name: path.to_string_lossy().into(),
                    made_for,
                });
            } else {
                let (worn, fit) = skeleton::wear(
                    graph,
                    host,
                    &model,
                    &path.to_string_lossy(),
                    &FitOptions::default(),
                )?;
                room.add_part(path, host, worn, &fit);
            }
        }
        let host = match &host {
            Ok(host) => host,
            Err(_) if request.hold.is_empty() => return Ok(room),
            Err(problem) => return Err(problem.clone()),
        };
        for (part, fitted) in fittings.iter().zip(skeleton::wear_tailored(
            room.stage.graph_mut(),
            host,
            &fittings,
        )?) {
            room.add_part(part.name.as_ref(), host, fitted.worn, &fitted.fit);
            fitted
                .problem
                .iter()
                .for_each(|problem| println!("{problem}"));
        }
        for holding in &request.hold {
            let source = request
                .made_for
                .clone()
                .or_else(|| body_by_folder(&holding.file));
            room.parts.push(holding.put_on(
                &mut room.stage,
                host,
                source.as_deref(),
                request.tailors(),
            )?);
        }
        Ok(room)
    }

    fn add_part(&mut self, path: &Path, host: &Skeleton, worn: Worn, fit: &Fit) {
        print!("{}", report::part(path, &host.rig, fit));
        self.parts.push((
            path.file_name()
                .unwrap_or_default()
                .to_string_lossy()
                .into(),
            worn,
        ));
    }

    fn report_sunk(&self) {
        let (graph, objects) = (self.stage.graph(), self.objects());
        // A helmet or a shield that came with the body is not its skin.
        let is_skin = |&mesh: &Handle<Node>| {
            graph[mesh]
                .as_mesh()
                .surfaces()
                .iter()
                .any(|own| !own.bones().is_empty())
        };
        let skin: Vec<Handle<Node>> = objects[0].1.iter().copied().filter(is_skin).collect();
        for (name, meshes) in &objects[1..objects.len() - self.held] {
            let sunk = skeleton::sunk(
                graph,
                if skin.is_empty() {
                    &objects[0].1
                } else {
                    &skin
                },
                meshes,
            );
            println!(
                "{name}: {:.1}% sunk, and skin shows through {:.1}%",
                sunk.share * 100.0,
                sunk.showing * 100.0
            );
        }
    }

    fn pose(&mut self, request: &Request) -> Result<(), Problem> {
        let graph = self.stage.graph_mut();
        let refuse = |why| Problem::new(ProblemKind::BadSetting, request.body.display(), why);
        let name = request
            .clip
            .iter()
            .rfind(|name| !import::is_model(Path::new(name)));
        let Some(player) = skeleton::find_player(graph, self.body) else {
            if let Some(name) = name {
                return Err(refuse(format!(
                    "there is no clip \"{name}\", or any other. Give --clip a file of clips."
                )));
            }
            println!("No clips: this is the rest pose.");
            graph.update_hierarchical_data();
            return Ok(());
        };
        let clips = graph[player].animations_mut();
        let first = clips
            .pair_iter()
            .find(|(_, clip)| clip.is_enabled())
            .or(clips.pair_iter().next())
            .map(|(handle, _)| handle);
        let idle = idle_clip(clips).filter(|_| request.clip.is_empty() && request.at.is_none());
        let named = name
            .map(|name| skeleton::find_clip(clips, name))
            .transpose()
            .map_err(refuse)?;
        let chosen = named.or(idle).or(first);
        let chosen = chosen
            .filter(|_| request.at.is_some() || request.obj.is_none())
            .unwrap_or_default();
        skeleton::play_only(clips, chosen);
        let pose = clips.try_get_mut(chosen).map(|clip| {
            println!("Clip: {} ({:.2} s)", clip.name(), clip.length());
            // Past its end, a clip holds its last pose.
            clip.set_loop(false)
                .set_time_position(request.at.unwrap_or(0.0))
                .tick(0.0);
            clip.set_loop(request.obj.is_none()).pose().clone()
        });
        pose.into_iter().for_each(|pose| pose.apply(graph));
        self.parts
            .iter()
            .for_each(|(_, worn)| worn.follow_shapes(graph));
        graph.update_hierarchical_data();
        Ok(())
    }

    /// The body's own meshes, then each part's.
    fn objects(&self) -> Vec<(&str, Vec<Handle<Node>>)> {
        let parts = self
            .parts
            .iter()
            .map(|(name, worn)| (name.as_str(), worn.meshes().to_vec()));
        let is_worn = |node: &Handle<Node>| {
            self.parts
                .iter()
                .any(|(_, worn)| worn.meshes().contains(node))
        };
        let meshes = self
            .stage
            .graph()
            .pair_iter()
            .filter(|(_, node)| {
                node.cast::<Mesh>().is_some() && (self.held == 0 || node.visibility())
            })
            .map(|(handle, _)| handle);
        std::iter::once(("body", meshes.filter(|node| !is_worn(node)).collect()))
            .chain(parts)
            .collect()
    }

    fn bounds(&self) -> AxisAlignedBoundingBox {
        let graph = self.stage.graph();
        let meshes = self
            .objects()
            .into_iter()
            .flat_map(|(_, meshes)| meshes)
            .map(|mesh| graph[mesh].as_mesh());
        let points: Vec<_> = meshes
            .flat_map(|mesh| {
                mesh.surfaces()
                    .iter()
                    .flat_map(|surface| skeleton::world_vertices(graph, mesh, surface))
            })
            .collect();
        if points.is_empty() {
            AxisAlignedBoundingBox::from_min_max(Vec3::zeros(), Vec3::y())
        } else {
            AxisAlignedBoundingBox::from_points(&points)
        }
    }

    fn seeded_blast(
        &self,
        request: &Request,
        seed: u64,
        bounds: &AxisAlignedBoundingBox,
    ) -> Result<Blast, Problem> {
        Skeleton::of_host(self.stage.graph(), self.body)
            .map_err(|problem| about(&request.body, &problem))?;
        let mut random = StdRng::seed_from_u64(seed);
        // A snake has hardly any height.
        let height = (bounds.max.y - bounds.min.y).max((bounds.max - bounds.min).max() / 2.0);
        let side = Quat::new(Vec3::y() * random.gen_range(0.0..std::f32::consts::TAU)) * Vec3::z();
        let point =
            bounds.center() + (side * 0.7 + Vec3::y() * random.gen_range(-0.3..0.3)) * height;
        Ok(Blast {
            point,
            strength: (random.gen_range(3.0..6.0) * (height / 1.8).sqrt()).min(30.0),
            radius: 3.0 * height,
            lift: 0.2 * height,
        })
    }

    fn make_mortal(&mut self, seed: Option<u64>, bounds: &AxisAlignedBoundingBox) {
        // A model in centimetres needs as much room as any other.
        let size = ((bounds.max - bounds.min).max() / 2.0).max(1.0);
        let half = Vec3::new(500.0, 1.0, 500.0) * size;
        self.stage
            .add_block(Vec3::y() * (bounds.min.y - size), half, Quat::identity());
        let graph = self.stage.graph_mut();
        if let Ok(host) = Skeleton::of_host(graph, self.body) {
            print!("{}", report::limbs(&host.rig));
            let mut ragdoll = RagdollController::lifelike();
            // A larger body falls more slowly.
            *ragdoll.time_limit = (*ragdoll.time_limit * size.sqrt()).min(3600.0);
            // The controller takes 0 for no seed.
            *ragdoll.seed = seed.map_or(0, |seed| seed.saturating_add(1));
            graph[self.body].add_script(ragdoll);
        }
    }

    fn kill(&mut self, blast: Blast, path: &Path) -> Result<(), Problem> {
        self.stage.graph_mut()[self.body]
            .try_get_script_mut::<RagdollController>()
            .into_iter()
            .for_each(|ragdoll| ragdoll.kill_with(blast));
        // The controller's time limit ends this.
        for tick in 1.. {
            self.stage.step(TICK);
            let Some(ragdoll) = self.stage.graph()[self.body].try_get_script::<RagdollController>()
            else {
                break;
            };
            if let Some(problem) = ragdoll.problems().first() {
                return Err(about(path, problem));
            }
            if ragdoll.state() == RagdollState::Frozen {
                println!("Frozen after {:.1} s.", tick as f32 * TICK);
                break;
            }
        }
        Ok(())
    }
}

/// `doll/doll.glb` for `doll/hair/bob.glb`, as in a catalog.
fn body_by_folder(part: &Path) -> Option<PathBuf> {
    let part = part.canonicalize().ok()?;
    let folder = part.parent()?.parent()?;
    let name = folder.file_name()?.to_string_lossy().to_lowercase();
    let is_body = |path: &PathBuf| {
        import::is_model(path)
            && path
                .extension()
                .is_some_and(|kind| !kind.eq_ignore_ascii_case("rgs"))
            && path
                .file_stem()
                .is_some_and(|stem| stem.to_string_lossy().to_lowercase() == name)
    };
    folder
        .read_dir()
        .ok()?
        .flatten()
        .map(|entry| entry.path())
        .filter(is_body)
        .min()
}

fn has_mesh(model: &ModelResource) -> bool {
    model
        .data_ref()
        .get_scene()
        .graph
        .linear_iter()
        .any(|node| node.cast::<Mesh>().is_some())
}

/// Here a problem names the file, and not a node.
fn about(path: &Path, problem: &Problem) -> Problem {
    Problem::new(problem.kind, path.display(), &problem.message)
}

/// Of the clips with "idle" in their names, the plainest.
pub(crate) fn idle_clip(clips: &AnimationContainer) -> Option<Handle<Animation>> {
    let idles = clips
        .pair_iter()
        .filter(|(_, clip)| clip.name().to_lowercase().contains("idle"));
    idles
        .min_by_key(|(_, clip)| clip.name().len())
        .map(|own| own.0)
}
