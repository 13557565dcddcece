"""Builds the characters and their wardrobe. See docs/art.md."""

import argparse
from pathlib import Path

from art import export, preview
from art.proportions import BUILDS
from art.sheets import SHEETS
from critter import export as critter

REPO = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--blend",
        type=Path,
        metavar="FOLDER",
        help="save the rigged bodies as .blend files in FOLDER instead of building",
    )
    instead.add_argument(
        "--preview",
        type=Path,
        metavar="FOLDER",
        help="render contact sheets into FOLDER instead of building",
    )
    parser.add_argument(
        "--sheets",
        nargs="+",
        choices=SHEETS,
        default=SHEETS,
        help="the contact sheets to render (default: all)",
    )
    args = parser.parse_args()

    if args.blend:
        folder = args.blend.resolve()
        if folder.is_relative_to((REPO / "data").resolve()):
            parser.error(
                "the .blend folder must be outside data/, which the game ships"
            )
        if any(path.is_file() for path in (folder, *folder.parents)):
            parser.error(f"{folder} is not a folder")
        paths = {build: folder / f"{build.name}.blend" for build in BUILDS}
        # A file from an earlier run may hold someone's own clothes by now.
        for path in paths.values():
            if path.exists():
                parser.error(f"{path} exists already: move it or name another folder")
        for build, path in paths.items():
            export.blend(build, path)
        return

    if args.preview:
        folder = args.preview.resolve()
        if folder.is_relative_to(REPO):
            parser.error("the preview folder must be outside the repository")
        for build in BUILDS:
            for sheet in args.sheets:
                preview.render(sheet, build, folder / f"{build.name}_{sheet}.png")
        return

    for build in BUILDS:
        export.character(build, REPO / "data" / "characters" / build.name)
    critter.character(REPO / "data" / "characters" / "critter")
    export.shared(REPO / "data" / "characters" / "shared")
    export.library(REPO / "game" / "dollworks" / "clips.glb")


if __name__ == "__main__":
    main()
