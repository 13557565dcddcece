"""Builds the characters and their wardrobe. See docs/art.md."""

import argparse
from pathlib import Path

from art import export, preview
from art.proportions import BUILDS

REPO = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--preview",
        type=Path,
        metavar="FOLDER",
        help="render contact sheets into FOLDER instead of building",
    )
    parser.add_argument(
        "--sheets",
        nargs="+",
        choices=preview.SHEETS,
        default=preview.SHEETS,
        help="the contact sheets to render (default: all)",
    )
    args = parser.parse_args()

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
    export.shared(REPO / "data" / "characters" / "shared")


if __name__ == "__main__":
    main()
