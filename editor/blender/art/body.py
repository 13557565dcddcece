"""The finished body: skin, painted underwear, toes and a face."""

from .face import face
from .looks import Looks
from .mesh import Face, Mesh
from .palette import Colour
from .rig import LEG_X
from .skin import skin
from .surface import Surface
from .tailor import above, armholes, below, neckline, paint


def body(looks: Looks) -> Mesh:
    # A vest and shorts, cut small enough to hide under any top and pants.
    vest = (below(1.38), neckline(0.108, forward=0.035), armholes(0.078))
    mesh = paint(skin(), Colour.CREAM, above(0.94), *vest)
    mesh = paint(mesh, Colour.SLATE, above(0.65), below(0.94))
    return mesh.compact().join(face(looks), _toes()).recoloured(dict(looks.colours))


def _toes() -> Mesh:
    """Only the creases between them: modelled toes would not fit the shoes."""
    foot = Surface(skin())
    creases = Mesh()
    for x, tip in ((-0.015, -0.173), (0.002, -0.172), (0.017, -0.169), (0.03, -0.163)):
        outline = (
            (0, tip + 0.03),
            (-0.0015, tip + 0.005),
            (0, tip),
            (0.0015, tip + 0.005),
        )
        corners = creases.ring(foot.top(LEG_X + x + dx, y, 0.001) for dx, y in outline)
        creases.faces.append(Face(corners, Colour.SKIN_SHADE))
    return foot.pin(creases).paired()
