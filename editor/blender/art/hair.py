"""Hair: a cap that hides the scalp, with locks combed over it.

Spots on the head are (turn, drop) in degrees: `turn` from the face towards the
left ear, `drop` from the crown.
"""

from functools import cache
from math import acos, cos, degrees, radians, sin

from mathutils import Vector

from .chains import Chain, paired
from .curves import ease, lerp, ramp
from .mesh import Mesh
from .palette import Colour
from .shapes import X, Y, Z, circle, loft, points, tube
from .skin import skin
from .surface import Surface
from .tailor import above, clip

CENTRE = Vector((0, 0.004, 1.56))
HAIRLINE = (
    (0, 56),
    (36, 60),
    (54, 72),
    (72, 100),
    (90, 88),
    (108, 112),
    (126, 134),
    (180, 144),
)
Spot = tuple[float, float]


@cache
def _head() -> Surface:
    return Surface(clip(skin(), above(1.39)))


def _outward(turn: float, drop: float) -> Vector:
    a, b = radians(turn), radians(drop)
    return Vector((sin(a) * sin(b), -cos(a) * sin(b), cos(b)))


def _scalp(turn: float, drop: float, lift: float) -> Vector:
    direction = _outward(turn, drop)
    return _head().hit(CENTRE, direction) + direction * lift


def _hairline(turn: float) -> float:
    return ramp(abs((turn + 180) % 360 - 180), *HAIRLINE)


def _cap(colour: Colour, lift: float = 0.011) -> Mesh:
    rows = (
        (1, -0.003),
        (0.97, 0.008),
        (0.78, lift),
        (0.58, lift),
        (0.38, lift),
        (0.19, lift),
    )
    rings = [
        [_scalp(t, _hairline(t) * share, gap) for t in range(0, 360, 18)]
        for share, gap in rows
    ]
    return loft(rings, colour, end=_scalp(0, 0, lift))


def _strand(
    path: list[Vector], radii: list[float], colour: Colour, flat: float = 0.45
) -> Mesh:
    """A lock that turns its broad side away from the head."""
    return tube(path, radii, colour, 4, flat, [p - CENTRE for p in path[1:-1]])


def _lock(
    root: Spot,
    tip: Spot,
    width: float,
    colour: Colour,
    lift: float = 0.015,
    flick: float = 0.006,
) -> Mesh:
    """A lock that follows the scalp and ends `flick` above it."""
    steps = (
        (0, 0.004),
        (0.22, lift),
        (0.45, lift + 0.002),
        (0.66, lift),
        (0.85, lerp(lift, flick, 0.5)),
        (1, flick),
    )
    path = [
        _scalp(lerp(root[0], tip[0], t), lerp(root[1], tip[1], t), gap)
        for t, gap in steps
    ]
    return _strand(path, [width * size for size in (0.7, 1, 0.95, 0.6)], colour)


def _gathered(root: Spot, knot: Spot, width: float, colour: Colour) -> Mesh:
    """A lock pulled from the hairline straight to a knot."""
    a, b = _outward(*root), _outward(*knot)
    path = []
    for t, lift in (
        (0, 0.002),
        (0.14, 0.011),
        (0.36, 0.013),
        (0.58, 0.013),
        (0.8, 0.012),
        (1, 0.01),
    ):
        direction = a.slerp(b, t)
        path.append(_head().hit(CENTRE, direction) + direction * lift)
    return _strand(path, [width * size for size in (0.85, 1, 0.9, 0.6)], colour, 0.28)


def _on_head(hair: Mesh) -> Mesh:
    return hair.skinned(lambda _: {"Head": 1.0})


PONYTAIL = Chain(
    "Ponytail",
    "Head",
    points(
        (0, 0.15, 1.66),
        (0, 0.228, 1.64),
        (0, 0.238, 1.555),
        (0, 0.22, 1.475),
        (0, 0.235, 1.39),
    ),
)
# The turn of each lock of the long hair.
LOCKS = (180, 150, 118, 78)
LONG_HAIR = [
    Chain(
        "HairBack",
        "Head",
        points((0, 0.14, 1.55), (0, 0.15, 1.42), (0, 0.174, 1.28), (0, 0.175, 1.12)),
    ),
    *paired(
        Chain(
            "LeftHairBack",
            "Head",
            points(
                (0.066, 0.122, 1.55),
                (0.07, 0.135, 1.42),
                (0.07, 0.164, 1.28),
                (0.064, 0.165, 1.14),
            ),
        ),
        Chain(
            "LeftHairSide",
            "Head",
            points(
                (0.118, 0.068, 1.55),
                (0.122, 0.092, 1.43),
                (0.124, 0.124, 1.31),
                (0.115, 0.132, 1.17),
            ),
        ),
        Chain(
            "LeftHairFront",
            "Head",
            points(
                (0.128, -0.026, 1.55),
                (0.122, -0.05, 1.45),
                (0.112, -0.092, 1.36),
                (0.1, -0.125, 1.26),
            ),
        ),
    ),
]


def spikes() -> Mesh:
    tones = (Colour.CHESTNUT, Colour.CHESTNUT_LIGHT)
    hair = _cap(tones[0], 0.014)
    for drop, count, length in ((14, 4, 0.06), (44, 9, 0.06), (72, 9, 0.046)):
        for i in range(count):
            turn = (
                360 * (i + 0.3) / count if drop < 60 else lerp(70, 290, i / (count - 1))
            )
            out = _outward(turn, drop)
            sweep = Y * 0.8 + Z * (0.5 if drop < 60 else -0.7)
            root = _scalp(turn, drop, -0.01)
            path = [
                root + (out * t + sweep * t * t * 0.6) * length
                for t in (0, 0.25, 0.65, 1.1)
            ]
            hair.join(
                tube(path, [0.046, 0.027], tones[i % 2], 5, 0.85, [out.orthogonal()])
            )
    for i, turn in enumerate((-40, -14, 14, 42)):
        hair.join(
            _lock(
                (turn - 14, 28),
                (turn + 8, 75 - 4 * (i % 2)),
                0.03,
                tones[1 - i % 2],
                flick=0.016,
            )
        )
    for i, turn in enumerate(range(126, 235, 27)):
        hair.join(_lock((turn, 72), (turn, 144), 0.036, tones[i % 2], flick=0.016))
    return _on_head(hair)


def bob() -> Mesh:
    tones = (Colour.RAVEN, Colour.RAVEN_LIGHT)
    hair = _cap(tones[0], 0.016)
    for i in range(13):
        turn = lerp(62, 298, i / 12)
        path = [
            _scalp(turn, drop, lift)
            for drop, lift in ((0, 0.018), (24, 0.019), (48, 0.022), (74, 0.025))
        ]
        level = _scalp(turn, 90, 0.03) - CENTRE
        path += [
            CENTRE + level * size - Z * fall
            for size, fall in ((1.02, 0.025), (0.97, 0.085), (0.76, 0.128))
        ]
        hair.join(_strand(path, [0.02, 0.034, 0.041, 0.044, 0.04], tones[i % 2], 0.36))
    for i, turn in enumerate((-42, -21, 0, 21, 42)):
        hair.join(
            _lock(
                (turn, 4), (turn * 1.05, 77 + abs(turn) / 8), 0.032, tones[i % 2], 0.02
            )
        )
    return _on_head(hair)


def ponytail() -> Mesh:
    tones = (Colour.BLONDE, Colour.BLONDE_LIGHT)
    hair = _cap(tones[0])
    for i, turn in enumerate((-140, -108, -80, -45, 0, 45, 80, 108, 140, 180)):
        hair.join(
            _gathered((turn, _hairline(turn) - 2), (180, 58), 0.042, tones[i % 2])
        )
    hair.join(
        _lock((-30, 24), (56, 84), 0.036, tones[1], 0.022),
        _lock((-32, 36), (22, 76), 0.028, tones[0], 0.018),
        _lock((-24, 26), (-58, 84), 0.032, tones[1], 0.02),
        _lock((60, 56), (68, 120), 0.015, tones[1]).paired(),
    )
    tail = points(
        (0, 0.1, 1.625),
        (0, 0.14, 1.655),
        (0, 0.19, 1.672),
        (0, 0.232, 1.635),
        (0, 0.238, 1.555),
        (0, 0.218, 1.475),
        (0, 0.235, 1.39),
    )
    radii = [0.021, 0.038, 0.048, 0.044, 0.028]
    side = [
        p + X * 0.03 * ease(i, 1, 4) + Z * 0.045 * ease(i, 3, 6)
        for i, p in enumerate(tail)
    ]
    axis = (tail[1] - tail[0]).normalized()
    band = [tail[1] + axis * step for step in (-0.016, -0.012, 0.008, 0.012)]
    loose = tube(tail, radii, tones[1]).join(
        tube(side, [r * 0.65 for r in radii], tones[0], 5).paired()
    )
    hair.join(tube(band, [0.032, 0.032], Colour.TEAL, 8))
    return _on_head(hair).join(loose.skinned(PONYTAIL.weights))


def long_hair() -> Mesh:
    """It hangs far enough back to pass a hood."""
    tones = (Colour.RAVEN, Colour.RAVEN_LIGHT)
    hair = _on_head(
        _cap(tones[0], 0.013).join(
            _lock((8, 12), (52, 80), 0.04, tones[1], 0.021),
            _lock((-4, 14), (-50, 78), 0.04, tones[1], 0.021),
            _lock((0, 20), (20, 68), 0.026, tones[0], 0.017).paired(),
        )
    )
    for i, (turn, chain) in enumerate(zip(LOCKS, LONG_HAIR, strict=False)):
        path = [_scalp(turn, drop, 0.018) for drop in (6, 32, 62)] + list(chain.joints)
        path.insert(-1, path[-2].lerp(path[-1], 0.6))
        width = 0.026 if turn < 90 else 0.052
        sizes = (0.6, 0.95, 1.05, 1, 0.95, 0.8)
        facing = [_outward(turn, min(drop, 90)) for drop in range(32, 200, 30)]
        lock = tube(path, [width * s for s in sizes], tones[i % 2], 4, 0.4, facing)
        lock = lock.skinned(chain.weights)
        hair.join(lock.paired() if turn < 180 else lock)
    return hair


def twin_buns() -> Mesh:
    tones = (Colour.GINGER, Colour.GINGER_LIGHT)
    knot = (100, 44)
    half = Mesh()
    for i, turn in enumerate((40, 76, 116, 144, 170)):
        half.join(_gathered((turn, _hairline(turn) - 2), knot, 0.034, tones[i % 2]))
    for i, drop in enumerate((108, 74, 40)):
        half.join(_gathered((179, drop), knot, 0.036, tones[1 - i % 2]))
    half.join(
        _lock((2, 24), (46, 80), 0.032, tones[1], 0.019),
        _lock((0, 34), (16, 74), 0.022, tones[0]),
        _lock((56, 54), (66, 116), 0.016, tones[1]),
    )
    axis = _outward(*knot)
    u = axis.cross(Y).normalized()
    v = axis.cross(u)

    def ring(lift: float, radius: float, ribs: float = 0.0) -> list[Vector]:
        # Ribs that twist on the way up read as wound hair.
        spin = lift * 9
        outline = circle(
            Vector(), u * cos(spin) + v * sin(spin), v * cos(spin) - u * sin(spin), 12
        )
        return [
            _scalp(*knot, lift) + p * radius * (1 + ribs * (i % 2))
            for i, p in enumerate(outline)
        ]

    bun = [
        ring(*row, 0.16)
        for row in ((0.026, 0.034), (0.048, 0.051), (0.078, 0.05), (0.101, 0.03))
    ]
    half.join(
        loft(bun, tones[1], end=_scalp(*knot, 0.106)),
        loft([ring(0.008, 0.04), ring(0.024, 0.048), ring(0.036, 0.04)], Colour.CREAM),
    )
    return _on_head(_cap(tones[0]).join(half.paired()))


def curls() -> Mesh:
    tones = (Colour.COCOA, Colour.COCOA_LIGHT)
    hair = _cap(tones[0], 0.034)
    # Small curls frame the face.
    spots: list[tuple[float, float, float, float]] = [
        (t, _hairline(t) - 7, 0.034, 0.008) for t in (-66, -46, -24, 0, 24, 46, 66)
    ]
    for i in range(46):
        # A sunflower spiral spreads the rest evenly without lining them up.
        turn, drop = i * 137.5, degrees(acos(1 - (i + 0.5) / 27))
        if drop < _hairline(turn) - 8:
            size = 0.054 + 0.005 * sin(i * 2.1) - 0.012 * ease(drop, 70, 130)
            spots.append((turn, drop, size, lerp(0.022, 0.01, ease(drop, 70, 130))))
    for i, (turn, drop, size, lift) in enumerate(spots):
        hair.join(_curl(turn, drop, size, lift, tones[i % 3 == 0]))
    return _on_head(hair)


def _curl(turn: float, drop: float, size: float, lift: float, colour: Colour) -> Mesh:
    """A ball with its rings towards the outside, where it is seen."""
    centre, out = _scalp(turn, drop, lift), _outward(turn, drop) * size
    u = out.orthogonal().normalized() * size
    v = out.cross(u) / size
    rings = [
        circle(centre + out * h, u * r, v * r, 7) for h, r in ((0, 1), (0.62, 0.72))
    ]
    return loft(rings, colour, centre - out, centre + out * 0.9)


ITEMS = (spikes, bob, ponytail, twin_buns, curls, long_hair)
