"""Weapons, modelled in the doll's right hand. Every build shares them."""

from mathutils import Vector

from .mesh import Mesh
from .palette import Colour
from .physique import ARM_Z
from .pose import turn
from .shapes import Y, Z, cord, lathe, points, tube

# The hollow between the palm and the curled fingers.
GRIP = Vector((-0.722, 0, ARM_Z - 0.029))
# From the grip to a gun's barrel, in the axes that guns are modelled in.
BARREL = Vector((0, 0.088, 0.014))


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
        (-0.15, 0, gold),
        (-0.13, 0.019, gold),
        (-0.1, 0.015, wood),
        (-0.07, 0.014, Colour.CREAM),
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
    # Head up, and splayed so that it passes outside a hat's brim in `run`.
    return _held(shaft.join(crystal.creased(lambda i: i)), -35, 27)


def _gun(barrel: Mesh, grip: Colour, *parts: Mesh) -> Mesh:
    """Puts a gun in the hand. It is modelled firing up the Z axis, with its top at +Y.

    The barrel lies above the thumb and points the way the fingers do.
    """
    path = points(
        (0, 0, 0), (0, -0.02, -0.002), (0, -0.135, -0.014), (0, -0.148, -0.015)
    )
    handle = tube(path, [0.026, 0.029], grip, 6, 0.68)
    gun = barrel.join(handle, *parts)
    rotation = turn(180) @ turn(roll=-90)
    return gun.moved(lambda p: GRIP + rotation @ (p + BARREL))


def blaster() -> Mesh:
    """A fat ray gun with a fin and a flared nozzle."""
    shell, dark, trim = Colour.CORAL, Colour.BRICK, Colour.MUSTARD
    body = lathe(
        10,
        (-0.1, 0, trim),
        (-0.08, 0.036, shell),
        (-0.03, 0.058, shell),
        (0.045, 0.06, Colour.WHITE),
        (0.075, 0.055, shell),
        (0.13, 0.034, Colour.CRYSTAL),
        (0.19, 0.024, trim),
        (0.21, 0.047, trim),
        (0.25, 0.052, dark),
        (0.235, 0, dark),
    )
    fin = points((0, 0.04, 0.06), (0, 0.058, 0), (0, 0.09, -0.05), (0, 0.115, -0.105))
    collar = lathe(8, (0.145, 0, trim), (0.158, 0.048, trim), (0.171, 0, trim))
    return _gun(body, dark, tube(fin, [0.036, 0.026], trim, 4, 0.35), collar)


def cork_gun() -> Mesh:
    """A long pop gun, with its cork on a string."""
    paint, dark, brass = Colour.TEAL, Colour.TEAL_DARK, Colour.GOLD
    barrel = lathe(
        8,
        (-0.075, 0, brass),
        (-0.062, 0.036, dark),
        (0.07, 0.041, brass),
        (0.095, 0.03, paint),
        (0.25, 0.028, paint),
        (0.32, 0.05, brass),
        (0.345, 0.056, brass),
        (0.346, 0.034, Colour.SAND),
        (0.4, 0.043, Colour.SAND),
        (0.402, 0, Colour.SAND),
    )
    string = points(
        (0, -0.02, 0.17), (0, -0.085, 0.24), (0, -0.095, 0.33), (0, -0.035, 0.385)
    )
    hammer = points(
        (0, 0.02, -0.03), (0, 0.045, -0.045), (0, 0.07, -0.072), (0, 0.075, -0.09)
    )
    return _gun(
        barrel,
        Colour.LEATHER,
        cord(string, 0.005, Colour.WHITE),
        tube(hammer, [0.011, 0.017], brass, 4),
    )


ITEMS = (sword, staff, blaster, cork_gun)
