"""Eyes, brows, nose, mouth and ears, laid onto the head."""

from math import cos, pi, sin, tau

from mathutils import Vector

from .curves import ramp
from .looks import Looks
from .mesh import Face, Mesh
from .palette import Colour
from .shapes import X, Z, blob, circle, loft
from .skin import skin
from .surface import Surface
from .tailor import above, ahead, below, clip, patch

EYE_X, EYE_Z = 0.052, 1.532
Outline = list[tuple[float, float]]


def face(looks: Looks) -> Mesh:
    head = Surface(skin())
    brow = [(0.029, 1.580), (0.044, 1.585), (0.063, 1.583), (0.081, 1.572)]
    brow = [(x, z - looks.brow_drop) for x, z in brow]
    widths = [width * looks.brow_weight for width in (0.003, 0.0045, 0.004, 0.001)]
    side = _eye(head, looks).join(stroke(head, brow, widths, Colour.COCOA_LIGHT, 0.002))
    if not looks.bearded:
        cheek = ellipse(0.073, 1.487, 0.016, 0.009, 8)
        side.join(spot(head, cheek, Colour.BLUSH, 0.0012))
    size = (0.0155 * looks.nose_width, 0.017, 0.0135)
    nose = blob(head.front(0, 1.497, -0.002), size, Colour.SKIN)
    beard = _beard() if looks.bearded else Mesh()
    mouth = _mouth(Surface(beard) if looks.bearded else head)
    features = side.join(_ear()).paired().join(nose, mouth)
    return features.skinned(lambda _: {"Head": 1.0}).join(beard)


def _beard() -> Mesh:
    """Covers the jaw from ear to ear, up to the nose."""

    def cheeks(p: Vector) -> float:
        top = ramp(abs(p.x), (0, 1.485), (0.07, 1.47), (0.1, 1.482), (0.122, 1.52))
        return float(top - p.z)

    def jaw(p: Vector) -> float:
        return float(p.z - 0.3 * p.y - 1.4235)

    head = clip(skin(), above(1.39), below(1.54))
    return patch(head, Colour.COCOA, 0.006, ahead(), jaw, cheeks)


def ellipse(x: float, z: float, width: float, height: float, sides: int) -> Outline:
    angles = (tau * i / sides for i in range(sides))
    return [(x + width * cos(a), z + height * sin(a)) for a in angles]


def spot(head: Surface, outline: Outline, colour: Colour, lift: float) -> Mesh:
    x, z = (sum(axis) / len(outline) for axis in zip(*outline, strict=True))
    ring = [head.front(*point, lift) for point in outline]
    return loft([ring], colour, end=head.front(x, z, lift + 0.0003))


def stroke(
    head: Surface, path: Outline, widths: list[float], colour: Colour, lift: float
) -> Mesh:
    """A brush stroke from left to right."""
    mesh = Mesh()
    for i, ((x, z), width) in enumerate(zip(path, widths, strict=True)):
        along = Vector(path[min(i + 1, len(path) - 1)]) - Vector(path[max(i - 1, 0)])
        dx, dz = along.normalized() * width
        mesh.ring([head.front(x + dz, z - dx, lift), head.front(x - dz, z + dx, lift)])
        if i:
            mesh.faces.append(Face([2 * i - 2, 2 * i, 2 * i + 1, 2 * i - 1], colour))
    return mesh


def _eye(head: Surface, looks: Looks) -> Mesh:
    x, z = EYE_X, EYE_Z

    def sized(outline: Outline) -> Outline:
        across, up = looks.eye_width, looks.eye_height
        return [
            (a + (a - x) * (across - 1), b + (b - z) * (up - 1)) for a, b in outline
        ]

    angles = [pi * (1 - i / 6) for i in range(7)]
    lid = [(x + 0.0245 * cos(a), z + 0.024 * sin(a)) for a in angles]
    lid[-1] = (x + 0.0265, z)
    lashes = [0.0008, 0.0022, 0.003, 0.0035, 0.0036, 0.0032, 0.0012]
    spots = (
        (ellipse(x, z, 0.0245, 0.024, 12), Colour.WHITE, 0.0012),
        (ellipse(x - 0.003, z + 0.001, 0.018, 0.022, 12), Colour.IRIS, 0.002),
        (ellipse(x - 0.003, z + 0.002, 0.0105, 0.0135, 10), Colour.INK, 0.0028),
        (ellipse(x + 0.003, z + 0.01, 0.0048, 0.0048, 6), Colour.WHITE, 0.0036),
    )
    return Mesh().join(
        *(spot(head, sized(outline), colour, lift) for outline, colour, lift in spots),
        stroke(head, sized(lid), lashes, Colour.INK, 0.0032),
    )


def _mouth(head: Surface) -> Mesh:
    across = [i / 3 for i in range(-3, 4)]
    smile = [(0.029 * t, 1.456 + 0.011 * t * t) for t in across]
    return stroke(
        head, smile, [0.0042 - 0.003 * t * t for t in across], Colour.LIP, 0.0015
    )


def _ear() -> Mesh:
    centre = Vector((0.13, 0.006, 1.521))
    out, facing = Vector((0.68, 0.73, 0)), Vector((0.73, -0.68, 0))

    def ring(size: float, depth: float) -> list[Vector]:
        return circle(centre + facing * depth, out * 0.022 * size, Z * 0.029 * size, 8)

    rings = [ring(0.95, -0.007), ring(1, 0.004), ring(0.62, 0.007)]
    ear = loft(rings, Colour.SKIN, start=centre - facing * 0.012 - X * 0.012)
    return ear.join(loft(rings[-1:], Colour.SKIN_SHADE, end=centre))
