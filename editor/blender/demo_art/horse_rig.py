"""The horse's skeleton."""

from art.rig import SIDES
from mathutils import Vector

SEAT = Vector((0, -0.02, 1.3))
LEG_X = 0.15
# The (y, z) of each leg's top, its knee or hock, and its fetlock.
LEGS = {
    "Fore": ((-0.4, 0.92), (-0.425, 0.46), (-0.4, 0.14)),
    "Hind": ((0.44, 0.95), (0.57, 0.48), (0.52, 0.14)),
}
PARTS = ("Upper", "Lower", "Hoof")


def _joints() -> dict[str, tuple[str | None, Vector]]:
    joints: dict[str, tuple[str | None, Vector]] = {
        "Body": (None, Vector((0, 0, 1))),
        "Saddle": ("Body", SEAT),
        "Neck": ("Body", Vector((0, -0.44, 1.1))),
        "Head": ("Neck", Vector((0, -0.78, 1.6))),
        "Tail": ("Body", Vector((0, 0.66, 1.16))),
        "TailTip": ("Tail", Vector((0, 0.92, 0.95))),
    }
    for side, sign in SIDES:
        joints[side + "Ear"] = ("Head", Vector((sign * 0.095, -0.77, 1.77)))
        for leg, spots in LEGS.items():
            parent = "Body"
            for part, (y, z) in zip(PARTS, spots, strict=True):
                joints[side + leg + part] = (parent, Vector((sign * LEG_X, y, z)))
                parent = side + leg + part
    return joints


# Each bone's parent and origin, parents first.
JOINTS = _joints()
