//! Tests of outfit packs, read from a folder and from a server on loopback.
//!
//! A pack is a folder of items that a game adds to its catalog while it runs. Its index lists each
//! file with its size and hash. A look names a body and what it wears, as in `doll;
//! cloth=hoodie:forest`, where `forest` is a variant, or recolouring.

use dollworks::packs::{Download, Index, Pack, PackFile};
use fyrox::scene::{base::BaseBuilder, pivot::PivotBuilder};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    path::{Path, PathBuf},
    sync::{Arc, Mutex, mpsc},
    time::Duration,
};
use tests::prelude::*;

/// The path of the blazer's model inside the pack.
const BLAZER: &str = "doll/cloth/blazer.glb";

/// A game that shipped with one top (an item for `Slot::Cloth`), and a pack that `editor pack` made
/// of two more.
struct Shipped {
    world: World,
    character: Handle<Node>,
    /// The pack's folder.
    pack: tempfile::TempDir,
}

/// Runs `editor pack`. The command switches the process's log off, so this holds the log's lock.
fn run_pack(request: &dollworks_editor::pack::Request) -> Result<(), Box<dyn std::error::Error>> {
    let _log = hold_log();
    dollworks_editor::pack::run::<game::Game>(request)
}

impl Shipped {
    fn new() -> Self {
        let mut world = World::default();
        let pack = tempfile::TempDir::new().unwrap();
        let items = ["blazer.rgs", "t_shirt.glb"]
            .map(|item| Path::new("data/characters/doll/cloth").join(item));
        run_pack(&dollworks_editor::pack::Request {
            out: pack.path().into(),
            items: items.into(),
            catalog: Catalog::DEFAULT_FOLDER.into(),
        })
        .unwrap();

        let body = world.copy_file(DOLL, "characters/doll/doll.glb");
        world.copy_file(
            "data/characters/doll/cloth/hoodie.glb",
            "characters/doll/cloth/hoodie.glb",
        );
        world.rescan();

        let character = world.character(body);
        let mut manager = EquipmentManager::default();
        *manager.folder = world.path("characters").display().to_string();
        manager.equip(Slot::Cloth, "hoodie");
        world.add(character, manager);
        world.settle(character);
        world.stop_clips(character);
        Self {
            world,
            character,
            pack,
        }
    }

    /// Adds the pack's items to the game's catalog.
    fn add(&self, pack: &Pack) -> Result<(), Problem> {
        pack.add_to(
            &self.world.executor.resource_manager,
            self.world.path("characters"),
        )
    }

    /// The names of the doll's tops in the game's catalog.
    fn tops(&self) -> Vec<String> {
        let catalog = Catalog::list(
            &self.world.executor.resource_manager,
            self.world.path("characters"),
        );
        catalog
            .items("doll", &Slot::Cloth)
            .iter()
            .map(|item| item.name.clone())
            .collect()
    }

    /// Applies a look, and returns the look that the character ends up with.
    fn wear(&mut self, look: &str) -> String {
        self.world
            .manager(self.character)
            .apply_look(look.parse().unwrap());
        self.world.settle(self.character);
        self.world.look(self.character)
    }

    /// Checks that asking for the blazer keeps the hoodie on, and reports `cause` and the file.
    #[track_caller]
    fn assert_refuses_the_blazer(&mut self, cause: &str) {
        let triangles = self.world.triangles(self.character);
        assert_eq!(self.wear("cloth=blazer"), "doll; cloth=hoodie");
        assert_eq!(self.world.triangles(self.character), triangles);

        let problem = self
            .world
            .manager(self.character)
            .problems()
            .last()
            .unwrap()
            .to_string();
        assert!(
            problem.contains(cause) && problem.contains("blazer.glb"),
            "{problem}"
        );
    }
}

/// A way for the server to answer wrongly, or unusually.
#[derive(Clone)]
enum Fault {
    /// Answers with status 404.
    Missing,
    /// Flips one bit of the file.
    Changed,
    /// Closes the connection after half of the file.
    Cut,
    /// Compresses the file with gzip, and says so.
    Gzipped,
    /// Declares no length, and keeps sending until the client hangs up.
    Endless,
    /// Sends this text in place of the file, as a network that wants a sign-in does.
    Page(&'static str),
    /// Takes two seconds over the second half of the file, with no pause longer than a tenth of one.
    Trickles,
    /// Sends half of the file, and the rest once the channel's sender sends or is dropped.
    Stalls(Arc<Mutex<mpsc::Receiver<()>>>),
}

/// An HTTP server on loopback that serves one folder, and can be told to misbehave.
struct Server {
    url: String,
    requested_paths: Arc<Mutex<Vec<String>>>,
    /// A suffix, and the fault for each file whose path ends with it.
    fault: Arc<Mutex<Option<(&'static str, Fault)>>>,
}

/// Reads the head of an HTTP request, and returns its path without the leading slash.
fn read_request_path(stream: &TcpStream) -> String {
    let head: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let target = head[0].split(' ').nth(1).unwrap();
    target[1..].to_owned()
}

/// Sends `body` in two halves, spoiled by the fault if there is one. Write errors are ignored,
/// since a client hangs up on a download that it refuses.
fn respond(mut stream: TcpStream, mut body: Vec<u8>, fault: Option<Fault>) {
    if matches!(fault, Some(Fault::Gzipped)) {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&body).unwrap();
        body = encoder.finish().unwrap();
    }
    let half = body.len() / 2;
    let length = format!("Content-Length: {}\r\n", body.len());
    let head = match fault {
        Some(Fault::Missing) => format!("404 Not Found\r\n{length}"),
        Some(Fault::Endless) => "200 OK\r\n".into(),
        Some(Fault::Gzipped) => format!("200 OK\r\nContent-Encoding: gzip\r\n{length}"),
        _ => format!("200 OK\r\n{length}"),
    };
    if matches!(fault, Some(Fault::Changed)) {
        body[half] ^= 1;
    }

    write!(stream, "HTTP/1.1 {head}Connection: close\r\n\r\n")
        .and_then(|()| stream.write_all(&body[..half]))
        .ok();
    match fault {
        Some(Fault::Cut) => return,
        Some(Fault::Trickles) => {
            for piece in body[half..].chunks(half.div_ceil(20)) {
                std::thread::sleep(Duration::from_millis(100));
                stream.write_all(piece).ok();
            }
            return;
        }
        Some(Fault::Endless) => while stream.write_all(&body).is_ok() {},
        Some(Fault::Stalls(resume)) => {
            resume.lock().unwrap().recv().ok();
        }
        _ => {}
    }
    stream.write_all(&body[half..]).ok();
}

impl Server {
    /// Serves `folder` on a free port, from a thread that lasts until the process ends.
    fn start(folder: PathBuf) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            url: format!("http://{}/", listener.local_addr().unwrap()),
            requested_paths: Arc::default(),
            fault: Arc::default(),
        };

        let requested_paths = server.requested_paths.clone();
        let shared_fault = server.fault.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let path = read_request_path(&stream);
                let fault = shared_fault
                    .lock()
                    .unwrap()
                    .clone()
                    .filter(|(suffix, _)| path.ends_with(suffix))
                    .map(|(_, fault)| fault);
                let body: Vec<u8> = match fault {
                    Some(Fault::Page(page)) => page.into(),
                    _ => {
                        let without_query = path.split('?').next().unwrap();
                        fs::read(folder.join(without_query.replace("%20", " "))).unwrap()
                    }
                };
                requested_paths.lock().unwrap().push(path);
                respond(stream, body, fault);
            }
        });
        server
    }

    /// Sets the fault for the files whose paths end with a suffix. An empty suffix matches all.
    fn break_on(&self, fault: Option<(&'static str, Fault)>) {
        *self.fault.lock().unwrap() = fault;
    }

    /// The paths that were requested since the last call.
    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.requested_paths.lock().unwrap())
    }

    /// Makes the download of `file` stop halfway, until the returned sender is dropped.
    fn stall(&self, file: &'static str) -> mpsc::Sender<()> {
        let (resume, wait) = mpsc::channel();
        self.break_on(Some((file, Fault::Stalls(Arc::new(wait.into())))));
        resume
    }
}

/// Download settings that allow the index as much time as any other file.
fn download(cache: impl Into<PathBuf>) -> Download {
    let mut download = Download::new(cache);
    download.index_timeout = download.file_timeout;
    download
}

#[test]
fn a_folder_adds_items_with_their_colours_and_textures() {
    let mut game = Shipped::new();
    assert_eq!(game.tops(), ["hoodie"]);
    let pack = Pack::from_folder(game.pack.path()).unwrap();
    // Adding a pack twice is harmless.
    for _ in 0..2 {
        game.add(&pack).unwrap();
    }
    assert_eq!(game.tops(), ["blazer", "hoodie", "t_shirt"]);
    assert_eq!(
        game.wear("cloth=t_shirt:striped"),
        "doll; cloth=t_shirt:striped"
    );
    assert_eq!(game.wear("cloth=blazer"), "doll; cloth=blazer");

    // The same blazer, worn from the files that the pack was made of.
    let mut reference = World::default();
    let character = reference.character(DOLL);
    reference.dress(character, &[]);
    reference.equip(character, Slot::Cloth, "blazer");
    reference.hold_clip_at(character, "run", 0.2);
    game.world.hold_clip_at(game.character, "run", 0.2);
    assert_points_within_mm(
        &game.world.vertices(game.character),
        &reference.vertices(character),
        0.01,
        "the packed blazer",
    );
    assert_eq!(
        game.world
            .manager(game.character)
            .worn(&Slot::Cloth)
            .unwrap()
            .variants,
        reference
            .manager(character)
            .worn(&Slot::Cloth)
            .unwrap()
            .variants
    );
    assert_eq!(game.world.manager(game.character).problems(), []);
}

#[test]
fn a_pack_of_format_1_still_opens() {
    let mut game = Shipped::new();
    // This is the stored pack in `tests/fixtures/pack-1`.
    game.add(&Pack::from_folder("pack-1").unwrap()).unwrap();
    assert_eq!(
        game.wear("cloth=tank_top:navy"),
        "doll; cloth=tank_top:navy"
    );
}

#[test]
fn a_changed_or_missing_file_in_a_folder_is_refused() {
    let mut game = Shipped::new();
    game.add(&Pack::from_folder(game.pack.path()).unwrap())
        .unwrap();
    let file = game.pack.path().join(BLAZER);
    let intact = fs::read(&file).unwrap();
    for (bytes, cause) in [
        (vec![0; intact.len()], "SHA-256"),
        (vec![0; 9], "shorter"),
        (intact.repeat(2), "larger"),
    ] {
        fs::write(&file, bytes).unwrap();
        game.assert_refuses_the_blazer(cause);
    }

    fs::remove_file(&file).unwrap();
    game.assert_refuses_the_blazer("cannot be read");

    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(
            Path::new("data/characters")
                .join(BLAZER)
                .canonicalize()
                .unwrap(),
            &file,
        )
        .unwrap();
        game.assert_refuses_the_blazer("leaves the pack");
    }
}

#[test]
fn a_bad_index_is_refused_whole() {
    let game = Shipped::new();
    let valid_index: serde_json::Value =
        serde_json::from_slice(&fs::read(game.pack.path().join(Index::FILE)).unwrap()).unwrap();
    let escaping_paths = [
        "../../scene.rgs",
        "/doll/cloth/a.glb",
        "doll/../../a/b.glb",
        "doll\\..\\a.png",
        "C:/doll/cloth/a.glb",
        "doll/.. /a/b.png",
    ];
    // Each case is a JSON pointer into the index, the value to put there, and the expected cause.
    let cases = escaping_paths
        .map(|path| ("/files/0/path", json!(path), "leaves the pack"))
        .into_iter()
        .chain([
            (
                "/files/0/path",
                json!("doll/cloth/run.sh"),
                "none of the kinds",
            ),
            ("/files/0/path", json!("giant/giant.rgs"), "is no item"),
            (
                "/files/0/path",
                valid_index["files"][1]["path"].clone(),
                "twice",
            ),
            (
                "/files/0/path",
                json!("doll/cloth/other.glb"),
                "is needed, and not listed",
            ),
            (
                "/files/0/size",
                json!(PackFile::MAX_SIZE + 1),
                "limit of 64 MiB",
            ),
            (
                "/files/0/sha256",
                // This path has the 64 characters of a hash.
                json!("../".repeat(21) + "a"),
                "no SHA-256",
            ),
            ("/files", json!(7), "damaged"),
            ("/format", json!(2), "newer game"),
        ]);
    for (pointer, value, cause) in cases {
        let mut index = valid_index.clone();
        *index.pointer_mut(pointer).unwrap() = value;
        fs::write(game.pack.path().join(Index::FILE), index.to_string()).unwrap();
        let problem = Pack::from_folder(game.pack.path())
            .err()
            .unwrap_or_else(|| panic!("took {}", index.pointer(pointer).unwrap()));
        assert!(problem.message.contains(cause), "{problem}");
    }

    // A pack may not replace an item that the game shipped with. Files are listed by path, so file
    // 4 is the T-shirt's striped texture, and file 3 is its prefab, which must stop needing it.
    let mut index = valid_index;
    index["files"][4]["path"] = json!("doll/cloth/hoodie.glb");
    index["files"][3]["needs"] = json!([]);
    fs::write(game.pack.path().join(Index::FILE), index.to_string()).unwrap();
    let problem = game
        .add(&Pack::from_folder(game.pack.path()).unwrap())
        .unwrap_err();
    assert!(problem.message.contains("clashes"), "{problem}");
    assert_eq!(game.tops(), ["hoodie"]);
}

#[test]
fn a_server_gives_the_index_first_and_an_item_once() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let cache = game.world.path("downloads");
    let pack = Pack::from_url(&server.url, download(&cache)).unwrap();
    game.add(&pack).unwrap();
    // The hoodie and the two tops of the pack are listed, though only the index has been fetched.
    assert_eq!(
        (game.tops().len(), server.take_requests(), pack.progress()),
        (3, vec![Index::FILE.into()], None)
    );

    let resume = server.stall("blazer.glb");
    let character = game.character;
    game.world.manager(character).equip(Slot::Cloth, "blazer");
    // The download stops halfway through the blazer's model.
    game.world
        .wait_until(|_| pack.progress().is_some_and(|fraction| fraction > 0.2));
    assert!(pack.progress().unwrap() < 0.6 && game.world.manager(character).progress() < 1.0);
    assert_eq!(game.world.look(character), "doll; cloth=hoodie");

    drop(resume);
    game.world.settle(character);
    assert_eq!(
        (game.world.look(character).as_str(), pack.progress()),
        ("doll; cloth=blazer", None)
    );
    assert_eq!(server.take_requests(), [BLAZER, "doll/cloth/blazer.rgs"]);

    // The next run finds the server down.
    server.break_on(Some(("", Fault::Missing)));
    let mut later = Shipped::new();
    later
        .add(&Pack::from_url(&server.url, download(&cache)).unwrap())
        .unwrap();
    assert_eq!(
        (later.wear("cloth=blazer").as_str(), server.take_requests()),
        ("doll; cloth=blazer", vec![Index::FILE.into()])
    );
    assert!(
        Pack::from_url(&server.url, download(later.world.path("empty")))
            .err()
            .unwrap()
            .message
            .contains("404")
    );
}

#[test]
fn a_failed_download_leaves_the_clothes_on_and_can_be_tried_again() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let cache = game.world.path("downloads");
    let pack = Pack::from_url(&server.url, download(&cache)).unwrap();
    game.add(&pack).unwrap();
    for (fault, cause) in [
        (Fault::Missing, "404"),
        (Fault::Changed, "SHA-256"),
        (Fault::Cut, "was cut"),
        (Fault::Endless, "larger"),
    ] {
        server.break_on(Some(("blazer.glb", fault)));
        game.assert_refuses_the_blazer(cause);
        assert_eq!(
            fs::read_dir(&cache).unwrap().count(),
            1,
            "only the index is kept"
        );
    }

    // A damaged copy in the cache is fetched again. Cached files are named by their hash, and the
    // first in the index is the blazer's model.
    fs::write(cache.join(&pack.index().files[0].sha256), "half").unwrap();
    server.break_on(None);
    assert_eq!(game.wear("cloth=blazer"), "doll; cloth=blazer");
}

#[test]
fn a_server_that_stalls_times_out() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let mut download = download(game.world.path("downloads"));
    download.file_timeout = Duration::from_millis(300);
    game.add(&Pack::from_url(&server.url, download).unwrap())
        .unwrap();
    // The sender is kept until the test ends, so the download never resumes.
    let _resume = server.stall("blazer.glb");
    game.assert_refuses_the_blazer("timed out");
}

#[test]
fn the_command_refuses_what_is_no_item_and_spares_other_files() {
    let world = World::default();
    let refusal = |out: PathBuf, item: &str| {
        let request = dollworks_editor::pack::Request {
            out,
            items: vec![item.into()],
            catalog: Catalog::DEFAULT_FOLDER.into(),
        };
        run_pack(&request).unwrap_err().to_string()
    };
    assert!(refusal(world.path("new"), DOLL).contains("is no item"));
    assert!(
        refusal(world.path("new"), "data/characters/doll/cloth/cape.glb")
            .contains("Check the path")
    );
    assert!(refusal("data/pack".into(), "data/characters/doll/cloth").contains("would ship"));
    world.copy_file(DOLL, "mine/doll.glb");
    assert!(
        refusal(world.path("mine"), "data/characters/doll/cloth").contains("holds other files")
    );
    assert!(!world.path("new").exists());
}

#[test]
fn what_was_downloaded_can_be_worn_behind_a_sign_in_page_and_on_a_full_disk() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let cache = game.world.path("downloads");
    game.add(&Pack::from_url(&server.url, download(&cache)).unwrap())
        .unwrap();
    game.wear("cloth=blazer");

    let assert_worn = || {
        let mut later = Shipped::new();
        later
            .add(&Pack::from_url(&server.url, download(&cache)).unwrap())
            .unwrap();
        assert_eq!(later.wear("cloth=blazer"), "doll; cloth=blazer");
    };
    for page in [
        "\n<!DOCTYPE html><title>Sign in</title>",
        "{\"format\": 1, \"fil",
        "{\"format\": 99}",
    ] {
        server.break_on(Some(("", Fault::Page(page))));
        assert_worn();
    }
    server.break_on(Some(("", Fault::Page("<html>"))));
    let refusal = Pack::from_url(&server.url, download(game.world.path("empty")))
        .err()
        .unwrap();
    assert!(refusal.message.contains("a web page"), "{refusal}");

    // A folder in place of the cached index makes writing it fail, as a full disk does.
    server.break_on(None);
    let files = || {
        fs::read_dir(&cache)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    // Only the index and its draft, the temporary file that is written first, have an extension.
    let index = files().find(|path| path.extension().is_some()).unwrap();
    fs::remove_file(&index)
        .and_then(|()| fs::create_dir(&index))
        .unwrap();
    assert_worn();
    assert_eq!(
        files().filter(|path| path.extension().is_some()).count(),
        1,
        "no draft is left"
    );
}

#[test]
fn an_address_can_have_a_space_or_name_the_index() {
    let game = Shipped::new();
    fs::copy(
        game.pack.path().join(Index::FILE),
        game.world.path("site/winter pack/index.json"),
    )
    .unwrap();
    let server = Server::start(game.world.path("site"));
    for end in ["winter pack", "winter%20pack/", "winter pack/index.json"] {
        Pack::from_url(
            &format!("{}{end}", server.url),
            download(game.world.path("downloads")),
        )
        .unwrap();
        assert_eq!(server.take_requests(), ["winter%20pack/index.json"]);
    }
}

#[test]
fn the_query_of_an_address_goes_with_every_request() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let url = format!("{}index.json?token=a/b#top", server.url);
    game.add(&Pack::from_url(&url, download(game.world.path("downloads"))).unwrap())
        .unwrap();

    assert_eq!(game.wear("cloth=blazer"), "doll; cloth=blazer");
    let requests = server.take_requests();
    assert_eq!(requests.len(), 3);
    assert!(
        requests.iter().all(|path| path.ends_with("?token=a/b")),
        "{requests:?}"
    );

    // The next run is offline, and has another token.
    server.break_on(Some(("", Fault::Missing)));
    let url = format!("{}?token=c", server.url);
    assert!(Pack::from_url(&url, download(game.world.path("downloads"))).is_ok());
}

#[test]
fn a_pack_arrives_from_a_server_that_compresses_and_over_a_slow_line() {
    for fault in [("", Fault::Gzipped), ("blazer.glb", Fault::Trickles)] {
        let mut game = Shipped::new();
        let server = Server::start(game.pack.path().into());
        server.break_on(Some(fault));
        let mut download = download(game.world.path("downloads"));
        download.file_timeout = Duration::from_millis(1500);
        game.add(&Pack::from_url(&server.url, download).unwrap())
            .unwrap();

        assert_eq!(game.wear("cloth=blazer"), "doll; cloth=blazer");
    }
}

#[test]
fn a_download_that_stalls_does_not_hold_up_the_next_level() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let pack = Pack::from_url(&server.url, download(game.world.path("downloads"))).unwrap();
    game.add(&pack).unwrap();
    let _resume = server.stall("blazer.glb");
    let world = &mut game.world;
    world.manager(game.character).equip(Slot::Cloth, "blazer");
    world.wait_until(|_| pack.progress().is_some());

    world.set_scene(fyrox::scene::Scene::new());
    let doll = world.character(world.path("characters/doll/doll.glb"));
    let mut manager = EquipmentManager::default();
    *manager.folder = world.path("characters").display().to_string();
    manager.equip(Slot::Cloth, "hoodie");
    world.add(doll, manager);

    world.wait_until(|world| {
        let is_dressed = world.manager(doll).is_ready();
        assert_eq!(world.triangles(doll) > 0, is_dressed);
        is_dressed
    });
    assert!(pack.progress().is_some(), "the download has ended");
}

#[test]
fn the_download_of_an_item_goes_when_its_pack_no_longer_lists_it() {
    let mut game = Shipped::new();
    let server = Server::start(game.pack.path().into());
    let cache = game.world.path("downloads");
    let pack = Pack::from_url(&server.url, download(&cache)).unwrap();
    game.add(&pack).unwrap();
    game.wear("cloth=blazer");
    game.wear("cloth=t_shirt");
    let is_downloaded = |path: &str| {
        let file = pack
            .index()
            .files
            .iter()
            .find(|file| file.path == path)
            .unwrap();
        cache.join(&file.sha256).exists()
    };
    assert!(is_downloaded(BLAZER));

    let mut files = pack.index().files.clone();
    files.retain(|file| !file.path.contains("blazer"));
    fs::write(
        game.pack.path().join(Index::FILE),
        serde_json::to_vec(&Index::new(files)).unwrap(),
    )
    .unwrap();
    Pack::from_url(&server.url, download(&cache)).unwrap();

    assert!(!is_downloaded(BLAZER) && is_downloaded("doll/cloth/t_shirt.glb"));
}

#[test]
fn a_pack_outlasts_a_hot_reload() {
    let mut game = Shipped::new();
    game.add(&Pack::from_folder(game.pack.path()).unwrap())
        .unwrap();

    // A hot reload makes the engine list its files afresh.
    game.world.rescan();

    assert_eq!(game.tops(), ["blazer", "hoodie", "t_shirt"]);
    assert_eq!(game.wear("cloth=blazer"), "doll; cloth=blazer");
}

#[test]
fn an_item_from_a_pack_may_have_only_the_scripts_that_the_game_allows() {
    let mut game = Shipped::new();
    let hoodie = game.world.path("characters/doll/cloth/hoodie.glb");
    let prefab = game.world.prefab_with("bugged.rgs", hoodie, |graph, root| {
        let bug =
            PivotBuilder::new(BaseBuilder::new().with_script(Listener::default())).build(graph);
        graph.link_nodes(bug, root);
    });
    let bytes = fs::read(prefab).unwrap();
    let file = PackFile::new(
        "doll/cloth/bugged.rgs".into(),
        &bytes,
        Some(fyrox::core::Uuid::from_u128(77)),
    );
    fs::write(game.pack.path().join(&file.path), bytes).unwrap();
    fs::write(
        game.pack.path().join(Index::FILE),
        serde_json::to_vec(&Index::new(vec![file])).unwrap(),
    )
    .unwrap();
    game.add(&Pack::from_folder(game.pack.path()).unwrap())
        .unwrap();
    let has_bug = |world: &World| {
        world
            .graph()
            .linear_iter()
            .any(|node| node.has_script::<Listener>())
    };

    assert_eq!(game.wear("cloth=bugged"), "doll; cloth=hoodie");
    assert!(!has_bug(&game.world));
    let problem = game.world.manager(game.character).problems()[0].to_string();
    assert!(
        problem.contains("Listener") && problem.contains("allow_script"),
        "{problem}"
    );

    dollworks::packs::allow_script::<Listener>(&game.world.executor.resource_manager);
    assert_eq!(game.wear("cloth=bugged"), "doll; cloth=bugged");
    assert!(has_bug(&game.world));
}
