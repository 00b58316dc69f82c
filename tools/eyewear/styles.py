"""The five shapes. Each size is an ordinary medium, as lens width and bridge width."""

from typing import NamedTuple

Points = tuple[tuple[float, float], ...]


class Style(NamedTuple):
    lens: Points  # anticlockwise, from the side nearest the nose
    hinge: tuple[float, float]  # where the temple leaves the front
    bridge: float  # the height of its middle
    rim: float  # the width of the acetate round the lower half of the lens
    brow: Points = ()  # more acetate above the lens, anticlockwise
    wrap: float = 300  # the radius that the front is bent to
    temple: float = 6.5  # the height of an acetate temple


# fmt: off
STYLES = {
    "round": Style(  # 48-21
        lens=((10.5, -1), (13, -13), (21, -22.5), (34, -26.5), (47.5, -22.5), (56, -12.5),
              (58.5, -1), (55.5, 9.5), (47, 16), (34.5, 18), (22, 16), (13.5, 9.5)),
        hinge=(67.5, 6.5), bridge=8, rim=3.1, temple=5.2,
    ),
    "rectangular": Style(  # 53-18
        lens=((9, 5), (10.4, -4), (14.2, -14), (20.5, -19.6), (35, -21.4), (49.5, -20.3),
              (57, -16.2), (60.6, -5), (62, 5.5), (60.6, 11), (54, 13.3), (36, 14.4),
              (19, 13.3), (11.5, 10.8)),
        hinge=(69.5, 9.2), bridge=8.6, rim=3.0,
        brow=((9, 8), (64, 6), (66, 14), (56, 17.2), (36, 18.8), (18, 17.4), (9, 14)),
    ),
    "aviator": Style(  # 58-14
        lens=((7, 5), (9.2, -5), (15.5, -16.5), (26, -27), (40, -32.3), (53, -29.8),
              (61.6, -20.5), (65, -6), (63.4, 6.5), (57, 14), (45, 17.2), (31, 17.8),
              (18, 16.4), (10, 12.4)),
        hinge=(69.5, 6), bridge=8, rim=2.6, wrap=230, temple=5.2,
    ),
    "cat-eye": Style(  # 53-17
        lens=((8.5, 1), (10.8, -9.5), (18, -19), (31, -23), (44.5, -20.8), (54.5, -12.5),
              (60, -1), (61.6, 9.5), (59, 15), (50, 16.2), (36, 15.2), (22, 12.4), (12, 8)),
        hinge=(69, 15), bridge=5.8, rim=2.8,
        brow=((9, 5), (40, 0), (54, -15), (62.4, -4), (67, 7), (70.2, 15), (71.2, 21.2), (66, 22.4),
              (52, 21.6), (36, 19.6), (21, 15.8), (10, 11)),
    ),
    "browline": Style(  # 51-20
        lens=((10, 3), (11.5, -7), (16.5, -18), (25, -24), (37, -25.3), (49, -23),
              (57, -15.5), (60.4, -4), (61, 5.5), (58.6, 11.4), (51, 14), (36, 14.8),
              (21, 13.6), (12.6, 10)),
        hinge=(69.5, 12), bridge=8.5, rim=0,
        brow=((7.6, 1.5), (12, 0.5), (36, 6), (59, 0), (63, 1.5), (65.2, 7), (70.4, 9.5),
              (71, 15.6), (66, 17.4), (54, 19.4), (36, 20), (19, 18.2), (9.6, 13.6), (7, 7)),
    ),
}
# fmt: on
