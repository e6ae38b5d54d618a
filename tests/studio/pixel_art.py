"""Hard-edged sprites for a platformer, 16 game pixels to the metre. Odd sides put them on whole pixels."""

import numpy as np

from tests.studio.art import colour, shade

TILE = 16
_HEAD = ("...hhhhh...", "..hhhhhhhh.", "..kssskss..", ".kksssssss.", "...sssss...")
_TRUNKS = {
    "down": ("..cccccc...", ".cccccccc..", ".sccwwccs..", ".sccccccs..", "..tttttt..."),
    "swing": ("..cccccc...", ".cccccccccs", "sscccwwc..s", "s.cccccc...", "..tttttt..."),
    "up": ("..ccccccc.s", "scccccccccs", "s.cccwwc...", "..cccccc...", "..tttttt..."),
}
_LEGS = {
    "stand": ("..tt..tt...", "..tt..tt...", "..tt..tt...", "..kkk.kkk.."),
    "stride": (".ttt..ttt..", "ttt....tt..", "kk.....tt..", "k......kkk."),
    "pass": ("...tttt....", "..kkttt....", "....tt.....", "....tt.....", "....kkk...."),
    "tuck": (".ttt.tttt..", "kkt....kkk.", "...........", "..........."),
}
HERO = {
    "idle": ("down", "stand", 0),
    "run0": ("swing", "stride", 1),
    "run1": ("down", "pass", 1),
    "run2": ("up", "stride", 1),
    "run3": ("swing", "pass", 0),
    "rise": ("up", "tuck", 0),
    "fall": ("swing", "stand", -1),
}
"""Each pose's trunk and legs, and how far its head leans forwards."""


def _painted(rows, paints):
    return np.array([[(*paints[one], 255) if one in paints else (0, 0, 0, 0) for one in row] for row in rows], np.uint8)


def hero(pose, hue):
    """Facing right, in a cell of 17 by 17 with the feet on its lowest row but one."""
    trunk, legs, lean = HERO[pose]
    head = [("." * (3 + lean) + row).ljust(17, ".") for row in _HEAD]
    rows = [*head, *(row.center(17, ".") for row in (*_TRUNKS[trunk], *_LEGS[legs])), "." * 17]
    paints = {"h": colour(hue), "c": colour(hue + 0.08), "t": colour(hue + 0.6, 0.7, 0.5), "s": (250, 200, 160)}
    return _painted(["." * 17] * (17 - len(rows)) + rows, paints | {"k": (35, 25, 30), "w": (250, 250, 245)})


def tiles(look, size, random):
    """A block of `size` tiles, all alike: "bricks", or "turf" with grass on top."""
    base = colour(random.uniform(0.03, 0.1), 0.6, 0.7 if look == "bricks" else 0.5)
    tile = np.full((TILE, TILE, 4), (*base, 255), np.uint8)
    if look == "bricks":
        tile[7::8, :, :3] = tile[:8, 3, :3] = tile[8:, 11, :3] = shade(base, 0.45)
    for row, column in random.integers(TILE - 1, size=(6 * (look == "turf"), 2)):
        tile[row : row + 2, column : column + 2, :3] = shade(base, random.choice([0.6, 1.4]))
    block = np.tile(tile, (round(size.imag), round(size.real), 1))
    for column in range(block.shape[1] * (look == "turf")):
        block[: 3 + column // 4 % 2 * 2, column, :3] = (70, 170, 60)
    return np.pad(block, ((1, 0), (1, 0), (0, 0)))


def pose_of(velocity, is_airborne, time):
    if is_airborne:
        return "rise" if velocity.imag > 0 else "fall"
    return f"run{int(time * 12) % 4}" if velocity.real else "idle"
