"""Small decoders that turn kitty and sixel output back into rows of (r, g, b)."""

import base64
import re
import zlib


def kitty_chunks(sequence):
    """Each escape's keys and payload."""
    found = re.findall(r"\x1b_G([^;\x1b]*);?([^\x1b]*)\x1b\\", sequence)
    return [(dict(key.split("=") for key in keys.split(",")), data) for keys, data in found]


def decode_kitty(sequence):
    chunks = kitty_chunks(sequence)
    keys = chunks[0][0]
    assert (keys["f"], keys["o"]) == ("24", "z")
    rgb = zlib.decompress(base64.b64decode("".join(data for _, data in chunks), validate=True))
    width = int(keys["s"])
    assert len(rgb) == width * int(keys["v"]) * 3
    pixels = list(zip(rgb[::3], rgb[1::3], rgb[2::3], strict=True))
    return [pixels[start : start + width] for start in range(0, len(pixels), width)]


def decode_sixel(sequence):
    """Painting outside the declared size raises; a pixel never painted is None."""
    width, height, body = re.search(r'\x1bP[\d;]*q"1;1;(\d+);(\d+)(.*?)\x1b\\', sequence).groups()
    rows = [[None] * int(width) for _ in range(int(height))]
    palette, colour, x, top = {}, None, 0, 0
    for token in re.findall(r"#[\d;]+|!\d+.|.", body):
        if token[0] == "#":
            colour, *definition = map(int, token[1:].split(";"))
            if definition:
                assert colour < 256 and definition[0] == 2 and max(definition) <= 100
                palette[colour] = tuple(round(part * 2.55) for part in definition[1:])
        elif token in ("$", "-"):
            x, top = 0, top + 6 * (token == "-")
        else:
            bits = ord(token[-1]) - 63
            assert 0 <= bits < 64
            count = int(token[1:-1] or 1)
            for line in range(6):
                if bits >> line & 1:
                    assert x + count <= int(width)
                    rows[top + line][x : x + count] = [palette[colour]] * count
            x += count
    return rows
