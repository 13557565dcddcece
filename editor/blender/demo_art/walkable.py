"""The arena's navigation mesh: its floors, less a margin round all that is in the way."""

from collections.abc import Sequence
from itertools import pairwise

from art.mesh import Face, Mesh, edges
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from mathutils.geometry import convex_hull_2d

from .blocks import Outline, rectangle, triangulate
from .layout import ARENA_X, ARENA_Y, FLIGHTS, PADDOCK_X, PADDOCK_Y, TERRACES
from .masonry import JAMB
from .piece import UNSEEN

MARGIN = 0.5
# Extra corners this far apart keep triangles even, which gives straighter paths.
GRID = 2.5


def walkable(floors: Mesh, obstacles: Sequence[Mesh]) -> Mesh:
    """`floors` is all that can be stood on: the ground, terraces and ramps."""
    outlines: list[Outline] = []

    def zones(*new: Outline) -> set[int]:
        outlines.extend(new)
        return set(range(len(outlines) - len(new), len(outlines)))

    arena = zones(_shrunk(rectangle(ARENA_X, ARENA_Y)))
    blocked = zones(
        _grown(rectangle(PADDOCK_X, PADDOCK_Y)),
        *(
            _grown(_footprint(obstacle))
            for obstacle in obstacles
            if not _overhead(obstacle)
        ),
    )
    plans = [rectangle(terrace.x, terrace.y) for terrace in TERRACES]
    ledges = [(zones(_grown(plan)), zones(_shrunk(plan))) for plan in plans]
    flanks = zones(*(_grown(flight.outline()) for flight in FLIGHTS))
    passages = zones(*(flight.outline(-MARGIN, MARGIN) for flight in FLIGHTS))
    # These only put edges where the slope changes.
    zones(*(flight.outline(-MARGIN) for flight in FLIGHTS))

    def free(inside: set[int]) -> bool:
        ledge = any(inside & outer and not inside & inner for outer, inner in ledges)
        level = not ledge and not inside & flanks
        return bool(
            inside & arena and not inside & blocked and (level or inside & passages)
        )

    points, triangles, owners = triangulate(outlines, _grid(outlines))
    kept = [t for t, inside in zip(triangles, owners, strict=True) if free(set(inside))]
    tree = BVHTree.FromPolygons(
        [v.position for v in floors.vertices], [f.corners for f in floors.faces]
    )
    mesh = Mesh(faces=[Face(corners, UNSEEN) for corners in _largest_island(kept)])
    mesh.ring(point.to_3d() for point in points)
    return mesh.compact().moved(lambda p: _dropped(p, tree))


def _dropped(point: Vector, tree: BVHTree) -> Vector:
    # A ray along the seam between a ramp and its terrace could miss both.
    starts = (point + Vector((shift, shift, 10)) for shift in (-1e-4, 1e-4))
    height = max(tree.ray_cast(start, (0, 0, -1))[0].z for start in starts)
    return Vector((point.x, point.y, round(height, 3)))


def _overhead(solid: Mesh) -> bool:
    return all(vertex.position.z >= JAMB for vertex in solid.vertices)


def _footprint(solid: Mesh) -> Outline:
    points = sorted(
        {(round(v.position.x, 4), round(v.position.y, 4)) for v in solid.vertices}
    )
    hull = [points[i] for i in convex_hull_2d(points)]
    area = sum(a[0] * b[1] - a[1] * b[0] for a, b in pairwise([*hull, hull[0]]))
    return hull if area > 0 else hull[::-1]


def _corners(outline: Outline) -> list[tuple[Vector, Vector, Vector]]:
    """Each corner, with the outward directions of the sides before and after it."""
    points = [Vector(point) for point in outline]
    sides = pairwise([points[-1], *points, points[0]])
    out = [(a - b).orthogonal().normalized() for a, b in sides]
    return [(p, a, b) for p, (a, b) in zip(points, pairwise(out), strict=True)]


def _mitre(a: Vector, b: Vector) -> Vector:
    return (a + b) * MARGIN / (1 + a.dot(b))


def _grown(outline: Outline) -> Outline:
    result = []
    for point, before, after in _corners(outline):
        # A sharp corner is cut off, or its margin would reach too far.
        between = [(before + after).normalized()] if before.dot(after) < 0.4 else []
        result += [point + _mitre(a, b) for a, b in pairwise([before, *between, after])]
    return [(point.x, point.y) for point in result]


def _shrunk(outline: Outline) -> Outline:
    moved = (point - _mitre(a, b) for point, a, b in _corners(outline))
    return [(point.x, point.y) for point in moved]


def _grid(outlines: Sequence[Outline]) -> Outline:
    """Evenly spaced points, without those that would make slivers beside an outline."""
    sides = [
        (Vector(a), Vector(b) - Vector(a))
        for outline in outlines
        for a, b in pairwise([*outline, outline[0]])
    ]

    def clear(point: Vector) -> bool:
        for start, way in sides:
            share = min(max((point - start).dot(way) / way.length_squared, 0), 1)
            if (start + way * share - point).length < GRID / 4:
                return False
        return True

    columns, rows = (
        [low + GRID * i for i in range(1, int((high - low) / GRID) + 1)]
        for low, high in (ARENA_X, ARENA_Y)
    )
    return [(x, y) for x in columns for y in rows if clear(Vector((x, y)))]


def _largest_island(triangles: list[list[int]]) -> list[list[int]]:
    """Leaves out the pockets that props cut off."""
    owner = {edge: i for i, corners in enumerate(triangles) for edge in edges(corners)}
    unseen = set(range(len(triangles)))
    islands = []
    while unseen:
        island = [min(unseen)]
        unseen.remove(island[0])
        for i in island:
            beside = {owner.get((b, a), i) for a, b in edges(triangles[i])} & unseen
            unseen -= beside
            island += beside
        islands.append(island)
    largest = max(islands, key=len)
    return [triangles[i] for i in sorted(largest)]
