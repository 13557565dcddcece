"""Corrects two things about clips that Blender's exporter has no settings for."""

import json
import struct
from pathlib import Path

HEADER_SIZE = 20
CHUNK_HEADER_SIZE = 8
QUATERNION = struct.Struct("<4f")


def tidy_clips(path: Path, order: list[str]) -> None:
    """Puts the clips in `order`, and keeps their rotations from changing sign."""
    data = path.read_bytes()
    [json_size] = struct.unpack_from("<I", data, 12)
    document = json.loads(data[HEADER_SIZE : HEADER_SIZE + json_size])
    binary = bytearray(data[HEADER_SIZE + json_size :])

    document["animations"].sort(key=lambda clip: order.index(clip["name"]))
    for clip in document["animations"]:
        for channel in clip["channels"]:
            if channel["target"]["path"] != "rotation":
                continue
            node = document["nodes"][channel["target"]["node"]]
            keys = document["accessors"][clip["samplers"][channel["sampler"]]["output"]]
            view = document["bufferViews"][keys["bufferView"]]
            start = CHUNK_HEADER_SIZE + view.get("byteOffset", 0)
            _align_signs(
                binary, start, keys["count"], node.get("rotation", [0, 0, 0, 1])
            )

    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    size = HEADER_SIZE + len(text) + len(binary)
    header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
    path.write_bytes(header + text + binary)


def _align_signs(binary: bytearray, start: int, count: int, rest: list[float]) -> None:
    """q and -q are the same rotation, but blending their numbers spins the bone."""
    for i in range(count):
        offset = start + i * QUATERNION.size
        key = QUATERNION.unpack_from(binary, offset)
        if sum(a * b for a, b in zip(key, rest, strict=True)) < 0:
            QUATERNION.pack_into(binary, offset, *(-n for n in key))
