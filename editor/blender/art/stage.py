"""The demo's set: a paved round courtyard in a garden."""

from dataclasses import replace
from math import cos, sin, tau
from random import Random

from mathutils import Vector

from .mesh import Face, Mesh
from .palette import Colour
from .shapes import X, Y, Z, blob, circle, loft

WALL_RADIUS = 6.2
GROUND_RADIUS = 40.0
POSTS = 8
STONES = (Colour.STONE, Colour.STONE, Colour.STONE_LIGHT, Colour.STONE_DARK)
TILES = (Colour.TERRACOTTA, Colour.TERRACOTTA_LIGHT)


def stage() -> Mesh:
    # A fixed seed keeps the file the same from build to build.
    dice = Random(4)
    mesh = Mesh().join(_paving(dice), _wall(dice), _ground(), _garden(dice))
    # A group for each face gives the set flat, faceted shading.
    mesh.faces = [replace(face, group=i) for i, face in enumerate(mesh.faces)]
    return mesh


def _polar(radius: float, angle: float, z: float = 0.0) -> Vector:
    return Vector((radius * cos(angle), radius * sin(angle), z))


def _sector(
    inner: float, outer: float, start: float, end: float, z: float, inset: float = 0.0
) -> list[Vector]:
    inner, outer = inner + inset, outer - inset
    return [
        _polar(inner, start + inset / inner, z),
        _polar(outer, start + inset / outer, z),
        _polar(outer, end - inset / outer, z),
        _polar(inner, end - inset / inner, z),
    ]


def _block(rings: list[list[Vector]], colour: Colour) -> Mesh:
    """A loft with a flat top."""
    mesh = loft(rings, colour)
    count = len(mesh.vertices)
    mesh.faces.append(Face(list(range(count - len(rings[-1]), count)), colour))
    return mesh


def _paving(dice: Random) -> Mesh:
    mesh = _block([circle(-Z * 0.008, X * 6.4, Y * 6.4, 32)], Colour.MORTAR)
    mesh.join(_medallion())
    courses = (
        (1.0, 1.35, 16),
        (1.35, 1.95, 16),
        (1.95, 2.6, 20),
        (2.6, 3.25, 24),
        (3.25, 3.55, 32),
        (3.55, 4.25, 28),
        (4.25, 4.95, 32),
        (4.95, 5.7, 36),
        (5.7, 6.25, 36),
    )
    for row, (inner, outer, count) in enumerate(courses):
        for i in range(count):
            start, end = (tau * (i + step + row % 2 / 2) / count for step in (0, 1))
            colour = dice.choice(TILES if row % 4 == 0 else STONES)
            mesh.join(_block([_sector(inner, outer, start, end, 0, 0.016)], colour))
    return mesh


def _medallion() -> Mesh:
    """An eight-pointed star, inlaid flush with the paving."""
    mesh = Mesh()
    for i in range(8):
        tip = _polar(0.98, tau * i / 8)
        for way, colour in ((1, Colour.SLATE), (-1, Colour.STONE_DARK)):
            notch, edge = (_polar(r, tau * (i + way / 2) / 8) for r in (0.5, 0.98))
            mesh.join(_block([[Vector(), tip, notch][::way]], colour))
            mesh.join(_block([[notch, tip, edge][::way]], Colour.STONE_LIGHT))
    return mesh


def _wall(dice: Random) -> Mesh:
    mesh = Mesh()
    inner, outer, count = WALL_RADIUS, WALL_RADIUS + 0.34, 40
    for i in range(count):
        for row in range(2):
            start, end = (tau * (i + step + row / 2) / count for step in (0, 1))
            rings = [
                _sector(inner, outer, start, end, 0.24 * (row + up) - 0.03)
                for up in (0, 1)
            ]
            mesh.join(_block(rings, dice.choice(STONES[1:])))
        start, end = tau * i / count, tau * (i + 1) / count
        coping = [
            _sector(inner - 0.04, outer + 0.04, start, end, z, inset)
            for z, inset in ((0.44, 0), (0.53, 0.014))
        ]
        mesh.join(_block(coping, dice.choice(TILES)))
    for i in range(POSTS):
        mesh.join(_lantern_post(tau * (i + 0.5) / POSTS))
    return mesh


def _lantern_post(angle: float) -> Mesh:
    centre = _polar(WALL_RADIUS + 0.2, angle)
    u, v = _polar(1, angle + tau / 8), _polar(1, angle + 3 * tau / 8)

    def tier(colour: Colour, *rows: tuple[float, float]) -> Mesh:
        return _block(
            [circle(centre + Z * z, u * r, v * r, 4) for z, r in rows], colour
        )

    return tier(Colour.STONE_DARK, (-0.03, 0.38), (0.8, 0.36)).join(
        tier(Colour.STONE_LIGHT, (0.76, 0.35), (0.8, 0.44), (0.9, 0.43)),
        tier(Colour.CHARCOAL, (0.9, 0.13), (1.0, 0.04), (1.7, 0.035), (1.76, 0.13)),
        tier(Colour.GLOW, (1.76, 0.11), (2.04, 0.17)),
        tier(Colour.CHARCOAL, (2.02, 0.1), (2.04, 0.24), (2.22, 0.02)),
    )


def _ground() -> Mesh:
    """A lawn that rises into low hills, which hide the edge of the world."""

    def ring(radius: float, height: float) -> list[Vector]:
        angles = (tau * i / 32 for i in range(32))
        return [
            _polar(
                radius,
                a,
                height * (1 + 0.35 * sin(5 * a + radius) + 0.25 * sin(3 * a)) - 0.03,
            )
            for a in angles
        ]

    hills = [ring(GROUND_RADIUS, 2.6), ring(33, 2.0), ring(24, 0)]
    return loft(hills, Colour.GRASS_DARK).join(
        loft([ring(24, 0), ring(6.3, 0)], Colour.GRASS)
    )


def _foliage(dice: Random, centre: Vector, radius: float, colour: Colour) -> Mesh:
    ball = blob(centre, (radius, radius, radius * 0.85), colour, 7, 3)
    return ball.moved(
        lambda p: p + Vector([dice.uniform(-0.1, 0.1) * radius for _ in range(3)])
    )


def _garden(dice: Random) -> Mesh:
    mesh = Mesh()
    for i in range(POSTS):
        for offset, size, colour in (
            (-0.1, 0.62, Colour.LEAF),
            (0, 0.8, Colour.LEAF_DARK),
            (0.1, 0.58, Colour.LEAF),
        ):
            mesh.join(
                _foliage(
                    dice,
                    _polar(7.4, tau * i / POSTS + offset, size * 0.55),
                    size,
                    colour,
                )
            )
    leaves = (Colour.LEAF, Colour.LEAF_LIGHT, Colour.OCHRE, Colour.LEAF, Colour.ROSE)
    for i in range(10):
        foot = _polar(
            dice.uniform(11, 15), tau * (i + dice.uniform(0, 0.5)) / 10, -0.05
        )
        mesh.join(_tree(dice, foot, dice.uniform(0.9, 1.25), leaves[i % len(leaves)]))
    for i in range(18):
        foot = _polar(dice.uniform(17, 24), tau * (i + dice.random()) / 18, -0.05)
        mesh.join(_pine(foot, dice.uniform(0.9, 1.5)))
    return mesh


def _spindle(
    foot: Vector, size: float, colour: Colour, top: float, *rows: tuple[float, float]
) -> Mesh:
    rings = [
        circle(foot + Z * z * size, X * r * size, Y * r * size, 6) for z, r in rows
    ]
    return loft(rings, colour, end=foot + Z * top * size)


def _tree(dice: Random, foot: Vector, size: float, colour: Colour) -> Mesh:
    tree = _spindle(foot, size, Colour.BARK, 3, (0, 0.3), (0.5, 0.19))
    side = _polar(0.95, dice.uniform(0, tau))
    for shift, radius in (
        (Z * 3.1, 1.35),
        (Z * 2.3 + side, 0.95),
        (Z * 2.45 - side, 0.85),
    ):
        tree.join(_foliage(dice, foot + shift * size, radius * size, colour))
    return tree


def _pine(foot: Vector, size: float) -> Mesh:
    boughs = ((0.8, 0.1), (0.7, 1.25), (2.1, 0.55), (2.0, 0.95))
    return _spindle(foot, size, Colour.BARK, 2, (0, 0.2)).join(
        _spindle(foot, size, Colour.LEAF_DARK, 4.4, *boughs)
    )
