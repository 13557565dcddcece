"""The boutique's furniture and stock."""

from collections.abc import Sequence

from art.mesh import Mesh
from art.palette import Colour as C
from art.pose import turn
from art.shapes import Z, blob, lathe
from mathutils import Vector

from .blocks import Outline, about, arched, box, cuts, panel, rod, slab, striped
from .piece import Piece, placed, tilted

CLOTHS = (C.CORAL, C.MUSTARD, C.TEAL, C.LILAC, C.WHITE, C.DENIM, C.ROSE, C.PLUM)


def _stand(height: float) -> Mesh:
    rows = ((0, 0.22), (0.07, 0.05), (height, 0.022), (height + 0.02, 0))
    return lathe(6, *((z, r, C.LEATHER) for z, r in rows))


def _mirrored(half: Outline) -> Outline:
    return half + [(-x, z) for x, z in half[::-1]]


def garment(colour: C, dress: bool) -> Piece:
    """A dress or a shirt, on a hanger whose hook is at the origin."""
    y = (-0.025, 0.025)
    waist = (0.11, -0.42) if dress else (0.17, -0.66)
    piece = Piece(slab(_mirrored([waist, (0.17, -0.15), (0.05, -0.1)]), y, colour))
    if dress:
        piece.add(
            slab(_mirrored([(0.29, -1.0), (0.11, -0.42)]), y, colour),
            panel(_mirrored([(0.12, -0.45), (0.117, -0.39)]), -0.031, C.WHITE),
        )
    else:
        sleeve = [(0.15, -0.33), (0.24, -0.41), (0.32, -0.32), (0.16, -0.15)]
        piece.add(slab(sleeve, (-0.018, 0.018), colour).paired())
    return piece.add(
        panel([(0, -0.21), (0.07, -0.115), (-0.07, -0.115)], -0.031, C.CREAM),
        rod((0, 0, -0.11), (0, 0, 0), 0.012, C.GOLD),
    )


def rack(colours: Sequence[C]) -> Piece:
    half, top = 0.8, 1.6
    piece = Piece(rod((-half, 0, top), (half, 0, top), 0.022, C.GOLD))
    for x in (-half, half):
        piece.add(
            rod((x, 0, 0.03), (x, 0, top), 0.028, C.GOLD),
            blob(Vector((x, 0, top)), (0.05, 0.05, 0.05), C.GOLD, 4, 1),
            box(about(x, 0.07), (-0.26, 0.26), (0, 0.06), C.LEATHER),
        )
    spots = cuts((-half + 0.1, half - 0.1), len(colours))
    for i, (colour, span) in enumerate(zip(colours, spots, strict=True)):
        piece.add(garment(colour, i % 2 == 0).at((sum(span) / 2, 0), top, -32))
    return piece.boxed((-half, half), (-0.22, 0.22), (0, top))


def mirror() -> Piece:
    glass = Mesh().join(
        slab(arched((-0.42, 0.42), (0.2, 2.0), 6), (-0.03, 0.03), C.GOLD),
        panel(arched((-0.35, 0.35), (0.27, 1.93), 6), -0.036, C.DENIM_LIGHT),
    )
    for z, thick in ((1.1, 0.18), (0.95, 0.06)):
        glint = [
            (-0.35, z),
            (0.35, z + 0.4),
            (0.35, z + 0.4 + thick),
            (-0.35, z + thick),
        ]
        glass.join(panel(glint, -0.042, C.WHITE))
    piece = Piece(glass.moved(lambda p: turn(-6) @ (p - Z) + Z))
    leg = box(about(0.45, 0.06), (-0.03, 0.03), (0.05, 1.15), C.LEATHER)
    leg.join(
        box(about(0.45, 0.08), (-0.26, 0.26), (0, 0.07), C.LEATHER),
        blob(Vector((0.45, 0, 1.19)), (0.055, 0.055, 0.055), C.GOLD, 4, 1),
    )
    return piece.add(leg.paired()).boxed((-0.5, 0.5), (-0.15, 0.15), (0, 2))


def hat(colour: C, band: C, crown: float) -> Piece:
    return Piece(
        lathe(
            7,
            (0.02, 0, colour),
            (0, 0.22, colour),
            (0.04, 0.115, band),
            (0.09, 0.112, colour),
            (crown, 0.1, colour),
            (crown + 0.02, 0, colour),
        )
    )


def hat_stand(colours: Sequence[C]) -> Piece:
    piece = Piece(_stand(1.72)).add(hat(colours[0], C.CORAL, 0.26).at((0, 0), 1.7))
    for i, colour in enumerate(colours[1:]):
        tip = Vector((0.27, 0, 1.45 - 0.24 * i))
        peg = rod((0, 0, tip.z - 0.18), tip + Z * 0.03, 0.018, C.LEATHER)
        peg.join(
            placed(tilted(hat(colour, C.WHITE, 0.15).look, 0, 32), (tip.x, 0), tip.z)
        )
        piece.add(placed(peg, (0, 0), yaw=(-30, 215)[i % 2]))
    return piece.rounded(0.2, 1.8, 4)


def dummy(colour: C, trim: C) -> Piece:
    """A tailor's dummy in a ball gown."""
    gown = lathe(
        10,
        (0.5, 0, C.PLUM_DARK),
        (0.36, 0.46, C.WHITE),
        (0.44, 0.44, colour),
        (0.8, 0.33, colour),
        (1.02, 0.14, trim),
        (1.1, 0.135, colour),
        (1.3, 0.2, C.CREAM),
        (1.42, 0.2, C.CREAM),
        (1.49, 0.055, C.CREAM),
        (1.58, 0.05, C.LEATHER),
        (1.62, 0, C.LEATHER),
    )
    pleats = striped(gown, colour, C.ROSE_DARK if colour == C.ROSE else colour)
    flat = pleats.moved(lambda p: Vector((p.x, p.y * 0.78, p.z)))
    return Piece(flat).add(_stand(0.5)).rounded(0.38, 1.6, 5)


def bolt(colour: C, length: float, radius: float = 0.1) -> Mesh:
    """A roll of cloth, on end."""
    rows = ((0, radius, colour), (length, radius, colour), (length, 0.035, C.CREAM))
    return lathe(6, *rows, (length + 0.02, 0, C.CREAM))


def bolt_tub(colours: Sequence[C]) -> Piece:
    rows = ((0, 0.25, C.SAND), (0.42, 0.32, C.TAN), (0.5, 0.33, C.COCOA))
    piece = Piece(lathe(8, *rows, (0.46, 0, C.COCOA)))
    for i, colour in enumerate(colours):
        leaning = tilted(bolt(colour, 0.85 + 0.13 * (i % 3), 0.085), 9)
        roll = placed(leaning, (0, -0.11), 0.15)
        piece.add(placed(roll, (0, 0), yaw=360 * i / len(colours)))
    return piece.rounded(0.33, 1, 5)


def spool(thread: C) -> Piece:
    """A cotton reel, big enough to sit on."""
    rows = (
        (0, 0.27, C.SAND),
        (0.06, 0.27, C.SAND),
        (0.08, 0.2, thread),
        (0.4, 0.2, C.SAND),
        (0.42, 0.27, C.SAND),
        (0.48, 0.27, C.SAND),
        (0.48, 0.06, C.COCOA),
        (0.47, 0, C.COCOA),
    )
    return Piece(lathe(8, *rows)).rounded(0.27, 0.48, 5)


def hat_boxes(*colours: C) -> Piece:
    piece = Piece().rounded(0.28, 0.24 * len(colours), 5)
    for i, colour in enumerate(colours):
        r = 0.28 - 0.045 * i
        rows = ((0, r, colour), (0.17, r, C.WHITE), (0.24, r + 0.012, colour))
        piece.add(placed(lathe(8, *rows, (0.24, 0, colour)), (0, 0), 0.24 * i, 20 * i))
    return piece
