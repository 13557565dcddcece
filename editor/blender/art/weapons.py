"""Weapons, modelled in the doll's right hand. Every build shares them."""

from mathutils import Vector

from .mesh import Mesh
from .palette import Colour
from .physique import ARM_Z
from .pose import turn
from .shapes import Y, Z, lathe, points, tube

# The hollow between the palm and the curled fingers.
GRIP = Vector((-0.722, 0, ARM_Z - 0.029))


def _held(weapon: Mesh, dip: float, splay: float) -> Mesh:
    """Lays a weapon that is modelled up the Z axis across the palm.

    Its tip leans `dip` degrees towards the fingers and `splay` away from the body.
    """
    rotation = turn(yaw=-dip) @ turn(90 - splay)
    return weapon.moved(lambda p: GRIP + rotation @ p)


def sword() -> Mesh:
    gold, steel = Colour.GOLD, Colour.STEEL
    hilt = lathe(
        6,
        (-0.112, 0, gold),
        (-0.1, 0.022, gold),
        (-0.082, 0.022, gold),
        (-0.072, 0.013, Colour.LEATHER),
        (0.078, 0.015, gold),
    )
    arm = points((-0.01, 0, 0.083), (0, 0, 0.083), (0.048, 0, 0.087), (0.068, 0, 0.1))
    guard = tube(
        [*arm, Vector((0.077, 0, 0.112))], [0.02, 0.011, 0.015], gold, 4, 1, [Y]
    )
    edge = [Z * z for z in (0.08, 0.09, 0.2, 0.56, 0.66)]
    blade = tube(edge, [0.032, 0.028, 0.034], steel, 4, 0.26, [Y])
    return _held(hilt.join(guard.paired(), blade.creased(lambda i: i % 4)), 34, 7)


def staff() -> Mesh:
    wood, gold, gem = Colour.LEATHER, Colour.GOLD, Colour.CRYSTAL
    shaft = lathe(
        6,
        (-0.46, 0, gold),
        (-0.43, 0.015, gold),
        (-0.39, 0.015, wood),
        (-0.09, 0.014, Colour.CREAM),
        (0.09, 0.015, wood),
        (0.56, 0.019, gold),
        (0.6, 0.03, gold),
        (0.615, 0, gold),
    )
    claw = points((0.01, 0, 0.585), (0.045, 0, 0.62), (0.066, 0, 0.69), (0.04, 0, 0.77))
    for spin in (turn(yaw=angle) for angle in (0, 120, 240)):
        path = [spin @ p for p in claw]
        shaft.join(tube(path, [0.012, 0.011], gold, 3, 1, [spin @ Y]))
    crystal = lathe(6, (0.6, 0, gem), (0.69, 0.044, gem), (0.82, 0, gem))
    return _held(shaft.join(crystal.creased(lambda i: i)), 30, 0)


ITEMS = (sword, staff)
