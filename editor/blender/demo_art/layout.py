"""The level's ground plan, which its looks, collision and navigation all follow."""

from dataclasses import dataclass

from .blocks import Outline, Point, Span, about, polar, rectangle

COURTYARD_RADIUS = 6.2
SHOP_X = (-3.2, 3.2)
SHOP_Y = (5.0, 9.0)
GATE_WIDTH = 3.6
LANE_X = about(0, 4.4)
LANE_Y = (-11.0, -5.8)
ARENA_X = (-16.0, 16.0)
ARENA_Y = (-41.0, -11.0)
FOUNTAIN = (0.0, -23.5)
PADDOCK_X = (8.0, 16.0)
PADDOCK_Y = (-17.0, -11.0)
# The courtyard's wall runs between these angles from +X, and is mirrored on -X.
COURTYARD_WALL = (-69.0, 59.0)

LOW, HIGH = 1.2, 2.4
STEPS, RISE, TREAD = 6, 0.2, 0.4


@dataclass(frozen=True)
class Terrace:
    x: Span
    y: Span
    height: float


@dataclass(frozen=True)
class Flight:
    """Stairs. With a yaw of 0 they come down towards -Y."""

    top: Point  # The middle of the edge of the terrace that they lead to.
    floor: float  # The height that they start from.
    yaw: float
    width: float

    def outline(self, wider: float = 0, longer: float = 0) -> Outline:
        """The ground under the ramp, grown by so much on each side and at each end."""
        x, y = about(0, self.width + 2 * wider), (-STEPS * TREAD - longer, longer)
        return [
            polar(ahead, self.yaw + 90, polar(across, self.yaw, self.top))
            for across, ahead in rectangle(x, y)
        ]


TERRACES = (
    Terrace((-16, -4.5), (-41, -35), LOW),
    Terrace((4.5, 16), (-41, -35), LOW),
    Terrace((-4.5, 4.5), (-41, -34), HIGH),
)
FLIGHTS = (
    Flight((-10, -35), 0, 180, 4.4),
    Flight((10, -35), 0, 180, 4.4),
    Flight((-4.5, -38.6), LOW, -90, 3.6),
    Flight((4.5, -38.6), LOW, 90, 3.6),
)


def boundary() -> Outline:
    """The edge of the playable area."""
    start, end = COURTYARD_WALL
    curve = [polar(COURTYARD_RADIUS, start + (end - start) * i / 8) for i in range(9)]
    half = [
        (ARENA_X[1], ARENA_Y[0]),
        (ARENA_X[1], ARENA_Y[1]),
        (LANE_X[1], LANE_Y[0]),
        *curve,
        (SHOP_X[1], SHOP_Y[1]),
    ]
    return half + [(-x, y) for x, y in half[::-1]]
