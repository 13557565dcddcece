//! One binary for all tests, since each binary takes seconds to link against the engine.

mod attachment;
mod binding;
mod catalog;
mod clips;
mod combining;
mod corpses;
mod demo;
mod engine_faults;
mod equipment;
mod humanoid;
mod import;
mod inspector;
mod limbs;
mod looks;
mod matching;
mod other_rigs;
mod pushes;
mod ragdoll;
mod random_play;
mod refusals;
mod skin;
mod stability;
mod variants;
