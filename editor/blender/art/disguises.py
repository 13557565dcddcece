"""Things worn on the lower face. Each is laid on its build's own nose and beard."""

from math import cos, radians, sin

from mathutils import Vector

from .body import body
from .curves import ramp
from .mesh import Face, Mesh
from .palette import Colour
from .proportions import Proportions
from .shapes import X, Y, Z, blob, circle, loft, points, tube
from .surface import Surface

NOSE_Z = 1.497


def _rise(build: Proportions) -> Vector:
    return build.fit(Z * NOSE_Z) - Z * NOSE_Z


def _head(build: Proportions) -> Surface:
    """The build's own head, brought down to the height of the doll's."""
    rise = _rise(build)
    return Surface(body(build.looks).moved(lambda p: build.fit(p) - rise))


def _worn(item: Mesh, build: Proportions) -> Mesh:
    rise = _rise(build)
    return item.moved(lambda p: p + rise).skinned(lambda _: {"Head": 1.0})


def _dot(on: Surface, x: float, z: float, radius: float, colour: Colour) -> Mesh:
    outline = circle(Vector((x, 0, z)), X * radius, Z * radius, 6)
    dot = Mesh()
    dot.faces.append(Face(dot.ring(on.front(p.x, p.z, 0.003) for p in outline), colour))
    return dot


def moustache(build: Proportions) -> Mesh:
    """A handlebar, with its ends curled up."""
    lip = _head(build).front(0, 1.474, 0.006)
    curl = points(
        (-0.002, 0, 0.005),
        (0.009, -0.002, 0.004),
        (0.028, 0.001, -0.002),
        (0.051, 0.008, -0.005),
        (0.071, 0.015, 0.001),
        (0.081, 0.018, 0.014),
        (0.072, 0.015, 0.027),
    )
    radii = [0.009, 0.0145, 0.011, 0.007, 0.0045]
    size = 0.6 + 0.4 * build.looks.nose_width
    path = [lip + p * size for p in curl]
    half = tube(path, [r * size for r in radii], Colour.GINGER, 6, 0.75, [Y])
    return _worn(half.paired(), build)


def clown_nose(build: Proportions) -> Mesh:
    head = _head(build)
    size = 0.021 + 0.006 * build.looks.nose_width
    centre = head.front(0, NOSE_Z, -0.005)
    nose = blob(centre, (size, size, size), Colour.CORAL, 10, 6)
    outline = circle(Vector((0.073, 0, 1.486)), X * 0.019, Z * 0.016, 10)
    ring = [head.front(p.x, p.z, 0.003) for p in outline]
    cheek = loft([ring], Colour.ROSE_DARK, end=head.front(0.073, 1.486, 0.005))
    return _worn(nose.join(cheek.paired()), build)


def whiskers(build: Proportions) -> Mesh:
    """A cat's muzzle."""
    head = _head(build)
    tip = head.front(0, NOSE_Z)
    wide = 0.014 + 0.009 * build.looks.nose_width
    pad = tip + Vector((0.019, 0.008, -0.019))
    half = blob(pad, (0.024, 0.017, 0.017), Colour.WHITE, 7, 3)
    for rise in (0.02, 0.0, -0.02):
        path = points((0.01, -0.008, 0), (0.04, -0.006, rise * 0.5), (0.105, 0, rise))
        path[-1].z -= 0.004
        half.join(tube([pad + p for p in path], [0.0028], Colour.INK, 3, facing=[Y]))
    corners = [(0, -0.017), (wide, 0.004), (wide * 0.7, 0.016)]
    corners += [(-x, z) for x, z in corners[:0:-1]]
    rings = [
        [tip + Vector((x * size, y, z * size)) for x, z in corners]
        for size, y in ((1.1, 0.018), (1, -0.004))
    ]
    nose = loft(rings, Colour.ROSE_DARK, end=tip - Y * 0.012)
    return _worn(half.paired().join(nose), build)


def kerchief(build: Proportions) -> Mesh:
    """A bandit's mask: over the nose, under the ears, and knotted at the nape."""
    cloth = Colour.BRICK
    head = _head(build)
    angles = (0, 22, 50, 82, 114, 147, 180, 213, 246, 278, 310, 338)

    def ring(lift: float, *heights: tuple[float, float]) -> list[Vector]:
        result = []
        for angle in angles:
            out = X * sin(radians(angle)) - Y * cos(radians(angle))
            z = ramp(min(angle, 360 - angle), *heights)
            result.append(head.hit(Z * z + out * 0.19, -out) + out * lift)
        return result

    seam = ring(-0.003, (0, 1.516), (22, 1.503), (85, 1.486), (180, 1.466))
    top = ring(0.012, (0, 1.505), (22, 1.497), (85, 1.482), (180, 1.463))
    jaw = ring(0.018, (0, 1.45), (50, 1.445), (85, 1.442), (180, 1.445))
    jaw[0].y = top[0].y + 0.004
    hem = ring(0.016, (0, 1.41), (85, 1.42), (180, 1.428))
    # The front hangs free from the jaw, down to a point.
    for i, fall in ((0, 0.098), (1, 0.062), (2, 0.03), (-2, 0.03), (-1, 0.062)):
        hem[i] = Vector((jaw[i].x * 0.92, jaw[i].y * 0.92, jaw[i].z - fall))
    # It ends on the neck, so that little of it is inside any wearer.
    throat = ring(0.003, (0, 1.398), (85, 1.41), (180, 1.42))
    mask = loft([throat, hem, jaw, top, seam], cloth)
    mask = mask.creased(lambda i: (i >= len(angles)) + (i >= 4 * len(angles)))

    outside = Surface(mask)
    spots = ((0, 1.405, 0.009), (0.036, 1.44, 0.008), (0.066, 1.47, 0.007))
    dots = [_dot(outside, x, z, size, Colour.CREAM) for x, z, size in spots]
    knot = jaw[angles.index(180)]
    end = points((0, -0.004, 0), (0.03, 0.022, -0.012), (0.058, 0.036, -0.04))
    tail = tube([knot + p for p in end], [0.019], cloth, 4, 0.4, [Y])
    mask.join(
        dots[0],
        tail.join(*dots[1:]).paired(),
        blob(knot + Y * 0.006, (0.018, 0.016, 0.016), cloth, 5, 2),
    )
    return _worn(mask, build)


ITEMS = (moustache, kerchief, clown_nose, whiskers)
