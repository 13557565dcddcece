"""Wings. They hang on the wing bones, which the body's clips flap, or their own.

The left wing is drawn flat, in metres from its root: X outwards, Z up, and Y towards
someone who stands behind the doll. `_worn` bends it and sets the pair on the back.
"""

from itertools import pairwise
from math import cos, radians, sin

from mathutils import Vector

from .curves import ease
from .mesh import Face, Mesh, Weights, mix
from .palette import Colour
from .proportions import DOLL, Proportions
from .rig import skeleton
from .shapes import X, Y, Z, circle, loft, points, tube


def _worn(wing: Mesh, build: Proportions, beat: float, bend: float = 1.0) -> Mesh:
    """`beat` is how closely the wing follows its bones, and `bend` the tip's bone.

    A tall wing takes less of the beat, or it would hit the head and its twin.
    """
    bone, modelled = (skeleton(b)["LeftWing"] for b in (build, DOLL))
    size = build.fit(Z * 1.7).z / 1.7
    elbow = modelled.tail.x - modelled.head.x

    def weights(p: Vector) -> Weights:
        if p.y < -0.04:
            return {"Chest": 1.0}
        tip = bend * ease(p.x, elbow - 0.14, elbow + 0.14)
        bones = mix(({"LeftWing": 1.0}, 1 - tip), ({"LeftWingTip": 1.0}, tip))
        return mix((bones, beat), ({"Chest": 1.0}, 1 - beat))

    def placed(p: Vector) -> Vector:
        # Off the back, to pass the hood; cupped, to pass the hips and a hat's brim.
        # No sweep: the clips add that.
        back = 0.04 + 0.045 * ease(p.x, 0, 0.16) + 0.3 * p.z**2
        return bone.head + (p + X * 0.03 + Y * back) * size

    return wing.skinned(weights).moved(placed).paired()


def _stalk(colour: Colour) -> Mesh:
    """Reaches into the back, under the hood, so that no top leaves a wing afloat."""
    path = points(
        (-0.03, -0.11, -0.05), (-0.03, -0.08, -0.045), (0.01, 0, -0.02), (0.03, 0, 0)
    )
    return tube(path, [0.026, 0.02], colour, 4, facing=[Z])


def _flat(*corners: tuple[float, float]) -> list[Vector]:
    return [Vector((x, 0, z)) for x, z in corners]


def _heading(degrees: float) -> Vector:
    """From straight out at 0 to straight up at 90."""
    return X * cos(radians(degrees)) + Z * sin(radians(degrees))


def _pillow(outline: list[Vector], middle: Vector, puff: float, colour: Colour) -> Mesh:
    """Two sides on one anticlockwise outline: the engine draws no back faces."""
    pillow = loft([outline], colour, middle + Y * puff, middle - Y * puff)
    return pillow.creased(lambda i: i // len(outline))


def _feather(
    root: Vector, angle: float, length: float, width: float, colour: Colour
) -> Mesh:
    along, across = _heading(angle) * length, _heading(angle + 90) * width
    # Tilted like a slat, so that each feather lies over the next.
    across += Y * 0.007
    shape = ((0, 0), (0.5, -0.95), (0.84, -0.7), (1, 0.35), (0.86, 0.9), (0.42, 1))
    outline = [root + along * a + across * b for a, b in shape]
    return _pillow(outline, root + along * 0.6, 0.008, colour)


def feather_wings(build: Proportions) -> Mesh:
    # Each long feather's root, angle and length, from the tip to the body.
    quills = (
        (0.27, 0.235, 24, 0.43),
        (0.27, 0.205, 6, 0.42),
        (0.26, 0.175, -12, 0.40),
        (0.24, 0.15, -29, 0.38),
        (0.205, 0.125, -45, 0.36),
        (0.165, 0.09, -59, 0.33),
        (0.12, 0.06, -72, 0.3),
        (0.07, 0.035, -85, 0.25),
    )
    wing = _stalk(Colour.WHITE)
    for x, z, angle, length in quills:
        root = Vector((x, 0, z))
        wing.join(_feather(root, angle, length, 0.056, Colour.DENIM_LIGHT))
    for (x, z, angle, length), (x2, z2, angle2, _) in pairwise(quills[:-1]):
        root = Vector(((x + x2) / 2, 0.018, (z + z2) / 2))
        wing.join(
            _feather(root, (angle + angle2) / 2, length * 0.66, 0.044, Colour.WHITE)
        )
    arm = _flat(
        (-0.005, -0.02),
        (0.06, -0.085),
        (0.105, -0.025),
        (0.18, -0.03),
        (0.2, 0.04),
        (0.285, 0.05),
        (0.28, 0.12),
        (0.37, 0.155),
        (0.335, 0.21),
        (0.43, 0.3),
        (0.28, 0.29),
        (0.19, 0.255),
        (0.11, 0.14),
    )
    outline = [p + Y * 0.03 for p in arm[:10]] + arm[10:]
    wing.join(_pillow(outline, Vector((0.2, 0.012, 0.15)), 0.045, Colour.WHITE))
    return _worn(wing, build, 0.75)


def bat_wings(build: Proportions) -> Mesh:
    bone = Colour.RAVEN_LIGHT
    root, elbow, wrist = _flat((0, -0.02), (0.15, 0.07), (0.28, 0.3))
    tips = _flat((0.72, 0.2), (0.57, -0.08), (0.32, -0.23), (0.03, -0.17))
    knuckles = [
        wrist.lerp(tip, 0.45) + (tip - wrist).cross(Y) * 0.1 for tip in tips[:-1]
    ]
    claw = [wrist + p for p in _flat((0, 0), (0.002, 0.03), (-0.03, 0.095))]
    wing = _stalk(bone).join(
        tube(
            [root, root.lerp(elbow, 0.2), elbow, wrist, wrist + _heading(60) * 0.04],
            [0.021, 0.019, 0.025],
            bone,
            5,
            facing=[Y],
        ),
        tube(claw, [0.014], Colour.CREAM, 4, facing=[Y]),
    )
    for knuckle, tip in zip(knuckles, tips, strict=False):
        finger = [wrist, wrist.lerp(knuckle, 0.1), knuckle, knuckle.lerp(tip, 1.12)]
        wing.join(tube(finger, [0.014, 0.015], bone, 4, facing=[Y]))

    ribs = [[knuckle] for knuckle in knuckles] + [[elbow, root]]
    for i, (upper, lower) in enumerate(pairwise(tips)):
        bite = (upper - lower).cross(Y) * 0.9
        steps = (0.2, 0.4, 0.6, 0.8)
        scallop = [lower.lerp(upper, t) + bite * t * (1 - t) for t in steps]
        outline = [wrist, *ribs[i + 1], lower, *scallop, upper, *ribs[i]]
        middle = wrist.lerp(lower.lerp(upper, 0.5), 0.55)
        colour = Colour.PLUM_DARK if i % 2 else Colour.PLUM
        wing.join(_pillow(outline, middle, 0.007, colour))
    return _worn(wing, build, 0.85)


def _lobe(edge: list[Vector], colours: tuple[Colour, Colour, Colour]) -> Mesh:
    """One side of a butterfly's wing: bands from the anticlockwise edge to the root."""
    lobe = Mesh()
    arcs = [lobe.ring(p * size for p in edge) for size in (1, 0.84, 0.5)]
    [root] = lobe.ring([Vector()])
    for colour, (outer, inner) in zip(colours, pairwise(arcs), strict=False):
        for (a, b), (c, d) in zip(pairwise(outer), pairwise(inner), strict=True):
            lobe.faces.append(Face([a, b, d, c], colour))
    lobe.faces += [Face([a, b, root], colours[-1]) for a, b in pairwise(arcs[-1])]
    return lobe


def _dot(x: float, z: float, radius: float, sides: int) -> Mesh:
    dot = Mesh()
    outline = circle(Vector((x, -0.004, z)), X * radius, Z * radius, sides)
    dot.faces.append(Face(dot.ring(outline), Colour.WHITE))
    return dot


def butterfly_wings(build: Proportions) -> Mesh:
    colours = (Colour.RAVEN, Colour.CORAL, Colour.GOLD)
    fore = _flat(
        (0.3, -0.03),
        (0.45, 0.03),
        (0.53, 0.17),
        (0.595, 0.3),
        (0.605, 0.38),
        (0.565, 0.445),
        (0.48, 0.46),
        (0.3, 0.38),
        (0.15, 0.22),
    )
    hind = _flat(
        (0.05, -0.22),
        (0.11, -0.35),
        (0.21, -0.39),
        (0.33, -0.47),
        (0.33, -0.34),
        (0.41, -0.23),
        (0.4, -0.11),
        (0.3, -0.03),
    )
    side = _lobe(fore, colours).join(
        _lobe(hind, colours),
        _dot(0.42, 0.3, 0.046, 8),
        _dot(0.39, 0.17, 0.028, 6),
        _dot(0.31, 0.27, 0.022, 6),
        _dot(0.23, -0.215, 0.04, 8),
    )
    front = side.moved(lambda p: p - Y * 0.0005)
    back = front.moved(lambda p: Vector((p.x, -p.y, p.z))).inside_out()
    return _worn(_stalk(colours[0]).join(front, back), build, 0.65, bend=0)


ITEMS = (feather_wings, bat_wings, butterfly_wings)
