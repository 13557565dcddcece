//! Parses the editor's command line, and runs the command that it names.

use crate::{check, fitting_room, icons, pack, package};
use clap::{Parser, Subcommand};
use fyrox::{core::log::Log, event_loop::EventLoop, plugin::Plugin};
use fyroxed_base::Editor;
use std::{error::Error, process::ExitCode};

#[derive(Parser)]
#[command(about = "The Fyrox editor, with this game's scripts and tools")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Tries parts on a body, from anywhere on disk
    Try(fitting_room::Request),
    /// Lists the problems in all of data/, and exits with 1 if there are any
    Check,
    /// Draws an icon beside each item that has none
    Icons(icons::Request),
    /// Bundles items into an outfit pack, to add to a game that has shipped
    Pack(pack::Request),
    /// Makes a folder and an archive in build/, to hand to players
    Package,
}

/// Runs the command that the command line names, or else the editor that `open` makes.
///
/// `P` is the game's plugin, and `name` names the game's package for players.
pub fn run<P: Plugin + Default>(name: &str, open: impl FnOnce() -> Editor) -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            // clap also reports `--help` as an error, but one that goes to standard output.
            return if error.use_stderr() {
                ExitCode::FAILURE
            } else {
                ExitCode::SUCCESS
            };
        }
    };

    let result = match arguments.command {
        Some(Command::Try(request)) => fitting_room::run(&request),
        Some(Command::Check) => check::run::<P>(),
        Some(Command::Icons(request)) => icons::run::<P>(&request),
        Some(Command::Pack(request)) => pack::run::<P>(&request),
        Some(Command::Package) => package::run::<P>(name),
        None => run_editor(open),
    };

    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run_editor(open: impl FnOnce() -> Editor) -> Result<(), Box<dyn Error>> {
    Log::set_file_name("editor.log");
    let event_loop = EventLoop::new()?;
    open().run(event_loop);
    Ok(())
}
