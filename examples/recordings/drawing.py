"""The shop's look: colours, type, product pictures and the pointer.

A terminal shows a frame as about 60x34 pixels, so meaning is carried by large blocks of colour.
"""

from functools import cache

from PIL import Image, ImageDraw, ImageFont

Box = tuple[float, float, float, float]
Point = tuple[float, float]

SIZE = (1280, 720)
SCALE = 2  # Pillow's shapes have hard edges, so pages are drawn large and reduced.
PAPER, WHITE, INK, GREY, LINE = "#f6ecdc", "#ffffff", "#17263c", "#667085", "#d9d2c5"
TEAL, ORANGE, GREEN, RED = "#0b5d66", "#f2711c", "#17994f", "#d92d33"
BLUE, YELLOW, PURPLE = "#2563d9", "#ffc83d", "#5b3aa8"
BACKDROPS = {"Teapot": YELLOW, "Enamel mug": "#8fd3f4", "Skillet": "#ff9f87"}


@cache
def _font(size: int, bold: bool) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf", size * SCALE)


class Page:
    def __init__(self, title: str, corner: str, colour: str = TEAL) -> None:
        self._image = Image.new("RGB", (SIZE[0] * SCALE, SIZE[1] * SCALE), PAPER)
        self._draw = ImageDraw.Draw(self._image)
        self.box((0, 0, 1280, 106), colour, 0)
        self.text((42, 53), "Storefront", 52, WHITE)
        self.text((385, 56), title, 40, YELLOW, bold=False)
        self.box((940, 21, 1238, 85), YELLOW, 32)
        self.text((1089, 53), corner, 38, anchor="mm")

    def finish(self) -> Image.Image:
        return self._image.reduce(SCALE)

    def box(self, box: Box, fill: str, radius: int = 20) -> None:
        self._draw.rounded_rectangle([n * SCALE for n in box], radius * SCALE, fill)

    def text(
        self,
        at: Point,
        text: str,
        size: int,
        fill: str = INK,
        anchor: str = "lm",
        bold: bool = True,
    ) -> None:
        self._draw.text((at[0] * SCALE, at[1] * SCALE), text, fill, _font(size, bold), anchor)

    def button(self, box: Box, text: str, fill: str = ORANGE, size: int = 48) -> None:
        self.box(box, fill)
        self.text(((box[0] + box[2]) / 2, (box[1] + box[3]) / 2), text, size, WHITE, "mm")

    def field(self, box: Box, text: str, edge: str = LINE, size: int = 40) -> None:
        self.box(box, edge)
        self.box((box[0] + 7, box[1] + 7, box[2] - 7, box[3] - 7), WHITE, 14)
        self.text((box[0] + 28, (box[1] + box[3]) / 2), text, size)

    def product(self, name: str, left: int, top: int, side: int) -> None:
        """Draw a square picture, from shapes on a grid of 100 by 100."""
        self.box((left, top, left + side, top + side), BACKDROPS[name])
        draw, unit = self._draw, side * SCALE / 100

        def at(*numbers: float) -> list[float]:
            return [(left, top)[i % 2] * SCALE + n * unit for i, n in enumerate(numbers)]

        if name == "Teapot":
            draw.ellipse(at(64, 38, 94, 70), outline=RED, width=round(6 * unit))
            draw.polygon(at(5, 36, 15, 36, 32, 54, 28, 72, 18, 62), RED)
            draw.ellipse(at(45, 17, 56, 28), INK)
            draw.ellipse(at(22, 28, 79, 82), RED)
            draw.rounded_rectangle(at(35, 26, 66, 34), 4 * unit, INK)
            draw.rounded_rectangle(at(34, 77, 67, 84), 3 * unit, INK)
            for x in (32, 46, 60):
                draw.ellipse(at(x, 51, x + 9, 60), WHITE)
        elif name == "Enamel mug":
            draw.ellipse(at(54, 35, 89, 70), outline=BLUE, width=round(7 * unit))
            draw.rounded_rectangle(at(18, 24, 68, 83), 9 * unit, WHITE)
            draw.rectangle(at(18, 50, 68, 63), BLUE)
            draw.rounded_rectangle(at(15, 21, 71, 30), 4 * unit, INK)
        else:
            draw.line(at(58, 42, 85, 15), INK, round(11 * unit))
            draw.ellipse(at(79, 9, 91, 21), INK)
            draw.ellipse(at(9, 27, 73, 91), INK)
            draw.ellipse(at(16, 34, 66, 84), "#3c4b63")
            draw.ellipse(at(25, 46, 57, 74), WHITE)
            draw.ellipse(at(34, 52, 48, 66), YELLOW)


def with_pointer(page: Image.Image, at: Point, ripple: float | None) -> Image.Image:
    """Copy the page and add the pointer. `ripple` runs from 0 to 1 after a click."""
    frame, (x, y) = page.copy(), at
    draw = ImageDraw.Draw(frame)
    if ripple is not None:
        radius = 22 + 44 * ripple
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), outline=YELLOW, width=12)
    arrow = [(0, 0), (0, 72), (17, 57), (30, 84), (44, 77), (31, 51), (54, 51)]
    points = [(x + dx, y + dy) for dx, dy in arrow]
    draw.polygon(points, "black")
    draw.line(points + points[:2], WHITE, 4, "curve")
    return frame
