"""Corrects the things about clips that Blender's exporter has no settings for."""

import json
import struct
from pathlib import Path
from typing import Any

from .clips import Clip

HEADER_SIZE = 20
CHUNK_HEADER_SIZE = 8
QUATERNION = struct.Struct("<4f")

Json = dict[str, Any]


def tidy_clips(path: Path, clips: dict[str, Clip], bare: bool = False) -> None:
    """Orders the clips, trims the overlays, and stores equal keys once.

    A `bare` file keeps only what retargeting needs.
    """
    data = path.read_bytes()
    [json_size] = struct.unpack_from("<I", data, 12)
    document = json.loads(data[HEADER_SIZE : HEADER_SIZE + json_size])
    binary = bytearray(data[HEADER_SIZE + json_size + CHUNK_HEADER_SIZE :])

    if bare:
        _strip(document)
    document["animations"].sort(key=lambda clip: list(clips).index(clip["name"]))
    for clip in document["animations"]:
        if bones := clips[clip["name"]].only:
            _keep_channels(document, clip, bones)
        for channel in clip["channels"]:
            if channel["target"]["path"] != "rotation":
                continue
            node = document["nodes"][channel["target"]["node"]]
            keys = document["accessors"][clip["samplers"][channel["sampler"]]["output"]]
            start = document["bufferViews"][keys["bufferView"]].get("byteOffset", 0)
            _align_signs(
                binary, start, keys["count"], node.get("rotation", [0, 0, 0, 1])
            )
    binary = _repack(document, binary)

    text = json.dumps(document, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    chunk = struct.pack("<I4s", len(binary), b"BIN") + binary
    size = HEADER_SIZE + len(text) + len(chunk)
    header = struct.pack("<4sIII4s", b"glTF", 2, size, len(text), b"JSON")
    path.write_bytes(header + text + chunk)


def _strip(document: Json) -> None:
    for name in ("materials", "textures", "samplers"):
        del document[name]
    document["images"] = []
    for primitive in document["meshes"][0]["primitives"]:
        attributes = primitive["attributes"]
        del primitive["material"], attributes["NORMAL"], attributes["TEXCOORD_0"]

    def is_needed(target: Json) -> bool:
        bone = document["nodes"][target["node"]]["name"]
        if target["path"] == "rotation":
            return "Wing" not in bone
        return (bone, target["path"]) == ("Hips", "translation")

    for clip in document["animations"]:
        clip["channels"] = [c for c in clip["channels"] if is_needed(c["target"])]
        _renumber_samplers(clip)


def _keep_channels(document: Json, clip: Json, bones: frozenset[str]) -> None:
    """The exporter writes every bone, whether it has keys or not."""
    clip["channels"] = [
        channel
        for channel in clip["channels"]
        if document["nodes"][channel["target"]["node"]]["name"] in bones
    ]
    _renumber_samplers(clip)


def _renumber_samplers(clip: Json) -> None:
    clip["samplers"] = [clip["samplers"][c["sampler"]] for c in clip["channels"]]
    for i, channel in enumerate(clip["channels"]):
        channel["sampler"] = i


def _align_signs(binary: bytearray, start: int, count: int, rest: list[float]) -> None:
    """q and -q are the same rotation, but blending their numbers spins the bone.

    Each key follows the one before it, because a roll turns the hips right round.
    """
    previous = rest
    for i in range(count):
        offset = start + i * QUATERNION.size
        key = list(QUATERNION.unpack_from(binary, offset))
        if sum(a * b for a, b in zip(key, previous, strict=True)) < 0:
            key = [-n for n in key]
            QUATERNION.pack_into(binary, offset, *key)
        previous = key


def _repack(document: Json, binary: bytearray) -> bytearray:
    """A buffer with only the data that is still used, and each accessor once."""
    packed = bytearray()
    views: list[Json] = []
    accessors: list[Json] = []
    known: dict[tuple[str, bytes], int] = {}

    def content(user: Json) -> bytes:
        view = document["bufferViews"][user["bufferView"]]
        start = view.get("byteOffset", 0)
        return bytes(binary[start : start + view["byteLength"]])

    def stored(user: Json) -> Json:
        view, data = document["bufferViews"][user["bufferView"]], content(user)
        views.append(view | {"byteOffset": len(packed)})
        packed.extend(data + bytes(-len(data) % 4))
        return user | {"bufferView": len(views) - 1}

    def relink(owner: Json, *fields: str) -> None:
        for name in fields:
            accessor = document["accessors"][owner[name]]
            key = (json.dumps(accessor | {"bufferView": 0}), content(accessor))
            if key not in known:
                known[key] = len(accessors)
                accessors.append(stored(accessor))
            owner[name] = known[key]

    for mesh in document["meshes"]:
        for primitive in mesh["primitives"]:
            relink(primitive["attributes"], *primitive["attributes"])
            relink(primitive, "indices")
    for skin in document["skins"]:
        relink(skin, "inverseBindMatrices")
    for clip in document["animations"]:
        for sampler in clip["samplers"]:
            relink(sampler, "input", "output")
    document["images"] = [stored(image) for image in document["images"]]
    document |= {"accessors": accessors, "bufferViews": views}
    document["buffers"][0]["byteLength"] = len(packed)
    return packed
