//! With no arguments, opens the editor on the game's first scene.

use clap::{Parser, Subcommand};
use editor::{check, fitting_room, pack, package};
use fyrox::{core::log::Log, event_loop::EventLoop};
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
    /// Bundles items into an outfit pack, to add to a game that has shipped
    Pack(pack::Request),
    /// Makes a folder and an archive in build/, to hand to players
    Package,
}

fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => {
            error.print().ok();
            return u8::from(error.use_stderr()).into();
        }
    };
    let result = match arguments.command {
        Some(Command::Try(request)) => fitting_room::run(&request),
        Some(Command::Check) => check::run(),
        Some(Command::Pack(request)) => pack::run(&request),
        Some(Command::Package) => package::run(),
        None => edit(),
    };
    result.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn edit() -> Result<(), Box<dyn Error>> {
    Log::set_file_name("editor.log");
    let event_loop = EventLoop::new()?;
    editor::open(vec![game::SCENE.into()]).run(event_loop);
    Ok(())
}
