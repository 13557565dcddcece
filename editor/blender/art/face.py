"""Eyes, brows, nose, mouth and ears, laid onto the head."""

from math import cos, pi, sin, tau

from mathutils import Vector

from .mesh import Face, Mesh
from .palette import Colour
from .shapes import X, Z, blob, circle, loft
from .skin import skin
from .surface import Surface

EYE_X, EYE_Z = 0.052, 1.532
Outline = list[tuple[float, float]]


def face() -> Mesh:
    head = Surface(skin())
    brow = [(0.029, 1.580), (0.044, 1.585), (0.063, 1.583), (0.081, 1.572)]
    side = Mesh().join(
        _eye(head),
        _stroke(head, brow, [0.003, 0.0045, 0.004, 0.001], Colour.COCOA_LIGHT, 0.002),
        _spot(head, _ellipse(0.073, 1.487, 0.016, 0.009, 8), Colour.BLUSH, 0.0012),
        _ear(),
    )
    nose = blob(head.front(0, 1.497, -0.002), (0.0155, 0.017, 0.0135), Colour.SKIN)
    return side.paired().join(nose, _mouth(head)).skinned(lambda _: {"Head": 1.0})


def _ellipse(x: float, z: float, width: float, height: float, sides: int) -> Outline:
    angles = (tau * i / sides for i in range(sides))
    return [(x + width * cos(a), z + height * sin(a)) for a in angles]


def _spot(head: Surface, outline: Outline, colour: Colour, lift: float) -> Mesh:
    x, z = (sum(axis) / len(outline) for axis in zip(*outline, strict=True))
    ring = [head.front(*point, lift) for point in outline]
    return loft([ring], colour, end=head.front(x, z, lift + 0.0003))


def _stroke(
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


def _eye(head: Surface) -> Mesh:
    x, z = EYE_X, EYE_Z
    angles = [pi * (1 - i / 6) for i in range(7)]
    lid = [(x + 0.0245 * cos(a), z + 0.024 * sin(a)) for a in angles]
    lid[-1] = (x + 0.0265, z)
    lashes = [0.0008, 0.0022, 0.003, 0.0035, 0.0036, 0.0032, 0.0012]
    return Mesh().join(
        _spot(head, _ellipse(x, z, 0.0245, 0.024, 12), Colour.WHITE, 0.0012),
        _spot(
            head, _ellipse(x - 0.003, z + 0.001, 0.018, 0.022, 12), Colour.IRIS, 0.002
        ),
        _spot(
            head, _ellipse(x - 0.003, z + 0.002, 0.0105, 0.0135, 10), Colour.INK, 0.0028
        ),
        _spot(
            head, _ellipse(x + 0.003, z + 0.01, 0.0048, 0.0048, 6), Colour.WHITE, 0.0036
        ),
        _stroke(head, lid, lashes, Colour.INK, 0.0032),
    )


def _mouth(head: Surface) -> Mesh:
    across = [i / 3 for i in range(-3, 4)]
    smile = [(0.029 * t, 1.456 + 0.011 * t * t) for t in across]
    return _stroke(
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
