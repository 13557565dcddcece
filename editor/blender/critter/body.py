"""The finished body: skin, a pale belly, painted shorts, toes and a face."""

from math import hypot

from art.mesh import Face, Mesh
from art.palette import Colour
from art.surface import Surface
from art.tailor import above, below, clip, paint, within
from mathutils import Vector

from .face import face
from .rig import LEG_X
from .skin import skin

WAIST = 0.655
# The two greens are so near in hue that the skin tone slider changes both.
GREENS = {Colour.SKIN: Colour.LEAF_LIGHT, Colour.SKIN_SHADE: Colour.GRASS_DARK}


def body() -> Mesh:
    mesh = paint(skin(), Colour.PLUM, above(0.475), below(WAIST), within(0.3))
    mesh = paint(mesh, Colour.CREAM, above(WAIST), _belly)
    return mesh.compact().join(face(), _toes()).recoloured(GREENS)


def _belly(point: Vector) -> float:
    """An oval on the front of the trunk."""
    return 0.125 - hypot(point.x, (point.z - 0.78) * 0.6, max(point.y + 0.08, 0) * 2)


def _toes() -> Mesh:
    """Only the creases between them, so that the feet fit any shoe."""
    # Without the belly, which overhangs the toes.
    foot = Surface(clip(skin(), below(0.1)))
    creases = Mesh()
    for x in (-0.026, 0.026):
        outline = ((0.6 * x, -0.16), (x - 0.004, -0.2), (x, -0.24), (x + 0.004, -0.2))
        corners = creases.ring(foot.top(LEG_X + dx, y, 0.0015) for dx, y in outline)
        creases.faces.append(Face(corners, Colour.SKIN_SHADE))
    return foot.pin(creases.paired())
