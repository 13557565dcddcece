"""The finished body: skin, painted underwear and a face."""

from .face import face
from .mesh import Mesh
from .palette import Colour
from .skin import skin
from .tailor import above, below, paint, within


def body() -> Mesh:
    # Most edges fall on the skin's own rings, where they cost no triangles.
    mesh = paint(skin(), Colour.CREAM, above(0.745), below(0.958))
    mesh = paint(mesh, Colour.TEAL, above(0.94), below(0.958))
    mesh = paint(mesh, Colour.CREAM, above(1.125), below(1.268), within(0.152))
    mesh = paint(mesh, Colour.TEAL, above(1.125), below(1.14))
    return mesh.compact().join(face())
