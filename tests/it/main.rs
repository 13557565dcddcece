//! One binary for all tests, since each binary takes seconds to link against the engine.

// {% if with_demo %}This scene has a script of the demo.
mod old_scene;

// {% endif %}One module for each topic.
mod attachment;
mod binding;
mod catalog;
mod clips;
mod combining;
mod corpses;
mod engine_faults;
mod equipment;
mod humanoid;
mod import;
mod inspector;
mod limbs;
mod looks;
mod matching;
mod other_rigs;
mod packs;
mod pushes;
mod ragdoll;
mod random_play;
mod refusals;
mod skin;
mod stability;
mod variants;
