"""Big eyes, a wide grin with two fangs, a button nose and long ears."""

from dataclasses import replace
from math import cos, pi, sin

from art.face import ellipse, spot, stroke
from art.mesh import Mesh
from art.palette import Colour
from art.shapes import Z, blob, loft
from art.surface import Surface
from mathutils import Vector

from .rig import ALONG_EAR, EAR_BEND, EAR_ROOT, EAR_TIP, ear_weights
from .skin import skin

# The game sizes eyewear by the head, so the eyes lie at the doll's shares of it.
EYE_X, EYE_Z = 0.074, 1.381


def face() -> Mesh:
    head = Surface(skin())
    brow = [(0.05, 1.437), (0.07, 1.445), (0.094, 1.441)]
    side = _eye(head).join(
        stroke(head, brow, [0.004, 0.006, 0.002], Colour.SKIN_SHADE, 0.002),
        spot(head, ellipse(0.135, 1.334, 0.018, 0.01, 6), Colour.BLUSH, 0.003),
        spot(
            head, [(0.034, 1.296), (0.045, 1.279), (0.055, 1.299)], Colour.WHITE, 0.005
        ),
    )
    nose = blob(
        head.front(0, 1.341, -0.002), (0.019, 0.016, 0.012), Colour.SKIN_SHADE, 6, 2
    )
    features = side.paired().join(nose, _mouth(head))
    ears = _ear().paired().skinned(ear_weights)
    return features.skinned(lambda _: {"head": 1.0}).join(ears)


def _eye(head: Surface) -> Mesh:
    x, z = EYE_X, EYE_Z
    angles = [pi * (1 - i / 6) for i in range(7)]
    lid = [(x + 0.04 * cos(a), z + 0.036 * sin(a)) for a in angles]
    widths = [0.001, 0.0026, 0.0034, 0.0038, 0.0038, 0.0034, 0.0015]
    spots = (
        (ellipse(x, z, 0.04, 0.036, 12), Colour.WHITE, 0.0015),
        (ellipse(x - 0.005, z, 0.029, 0.031, 12), Colour.OCHRE, 0.0027),
        (ellipse(x - 0.005, z, 0.02, 0.023, 10), Colour.INK, 0.0039),
        (ellipse(x + 0.005, z + 0.013, 0.008, 0.008, 6), Colour.WHITE, 0.0051),
    )
    return Mesh().join(
        *(spot(head, outline, colour, lift) for outline, colour, lift in spots),
        stroke(head, lid, widths, Colour.INK, 0.004),
    )


def _mouth(head: Surface) -> Mesh:
    across = [i / 5 for i in range(-5, 6)]
    grin = [(0.108 * t, 1.296 + 0.023 * t * t) for t in across]
    widths = [0.0045 - 0.0025 * t * t for t in across]
    return stroke(head, grin, widths, Colour.INK, 0.003)


def _ear() -> Mesh:
    """A cupped leaf. It stays below the brow, where the game measures for hats."""
    root, out = EAR_ROOT, ALONG_EAR
    facing = Vector((0.3, -0.95, 0))

    def ring(along: float, half: float) -> list[Vector]:
        section = ((-1, 0.2), (0, -0.45), (1, 0.2), (0.62, 0.3), (0, 0), (-0.62, 0.3))
        centre = root + out * along
        return [centre + (Z * up + facing * ahead) * half for up, ahead in section]

    rings = [ring(0, 0.028), ring(EAR_BEND, 0.047), ring(0.11, 0.034)]
    ear = loft(rings, Colour.SKIN, root - out * 0.01, root + out * EAR_TIP + Z * 0.012)
    for i in (3, 4, 9, 10):
        ear.faces[i] = replace(ear.faces[i], colour=Colour.BLUSH)
    return ear
