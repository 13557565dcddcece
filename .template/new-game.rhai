// Names the new game, and takes out the template's own tests, and the demo on `--define demo=false`.

// It is no placeholder, since cargo-generate would ask for one.
let answer = if variable::is_set("demo") { variable::get("demo").to_string().to_lower() } else { "true" };
if answer != "true" && answer != "false" {
    abort(`demo is "${answer}". Use --define demo=true or --define demo=false.`);
}
let demo = answer == "true";
variable::set("with_demo", demo);
variable::set("is_template", false);

file::write("game/src/project.rs", [
    "/// Names the window, the log, the folder for saved looks, and the packaged game.",
    `pub const NAME: &str = "${variable::get("project-name")}";`,
    "",
    "/// The scene that the game starts on, and that the editor opens.",
    `pub const SCENE: &str = "data/${if demo { "scene" } else { "starter" }}.rgs";`,
]);
file::delete("README.md");
file::rename(".template/README.md", "README.md");
// It covers what came from the template, and not what the new game adds.
file::rename("LICENSE", "LICENSE-DOLLWORKS");
for path in [
    ".ci/generate",
    ".ci/skipped",
    "docs/images/demo",
    "editor/tests",
    "executor/tests",
    "tests/anything",
    "tests/benches",
    "tests/build.rs",
    "tests/demo",
    "tests/editor",
    "tests/fixtures",
    "tests/guests",
    "tests/it",
    "tests/examples",
    "tests/memory",
    "tests/pixels",
    "tests/shipped",
    "tests/src",
] {
    file::delete(path);
}

if !demo {
    for path in [
        "data/demo",
        "data/scene.rgs",
        "data/scene.rgs.meta",
        // It lists the demo's files. The first run writes it anew.
        "data/resources.registry",
        "docs/demo.md",
        "editor/blender/build_demo.py",
        "editor/blender/demo_art",
        "editor/sound",
        "game/src/demo",
    ] {
        file::delete(path);
    }
}
