"""Builds the demo's level, horse and toys. See docs/art.md."""

import argparse
from pathlib import Path

from demo_art import export, preview

REPO = Path(__file__).resolve().parents[2]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--preview",
        type=Path,
        metavar="FOLDER",
        help="render pictures into FOLDER instead of building",
    )
    parser.add_argument(
        "--views",
        nargs="+",
        choices=preview.VIEWS,
        default=preview.VIEWS,
        help="the pictures to render (default: all)",
    )
    args = parser.parse_args()

    if args.preview:
        folder = args.preview.resolve()
        if folder.is_relative_to(REPO):
            parser.error("the preview folder must be outside the repository")
        for view in args.views:
            preview.render(view, folder / f"{view}.png")
        return

    for write in (export.scenery, export.toys, export.mount):
        write(REPO / "data" / "demo")


if __name__ == "__main__":
    main()
