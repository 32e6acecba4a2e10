"""What each recording shows: its page at each moment, and where the pointer goes."""

from collections.abc import Callable
from typing import NamedTuple

from drawing import BLUE, GREEN, GREY, INK, LINE, ORANGE, PURPLE, RED, TEAL, WHITE, YELLOW, Page


class Stop(NamedTuple):
    time: float
    x: int
    y: int
    click: bool = False


class Scene(NamedTuple):
    path: str
    page: Callable[[float], Page]
    pointer: list[Stop]  # The last stop ends the clip.


def typed(text: str, time: float, start: float, end: float) -> str:
    return text[: max(0, round(len(text) * (time - start) / (end - start)))]


def merge(time: float) -> Page:
    signed_in = time >= 4
    items = [("Teapot", 24), ("Enamel mug", 8), ("Skillet", 35)][: 3 if signed_in else 2]
    page = Page("Signed in" if signed_in else "Guest basket", f"Basket  {len(items)}")
    for index, (name, price) in enumerate(items):
        left = 42 + index * 406
        page.box((left, 128, left + 384, 574), WHITE)
        page.product(name, left + 21, 149, 342)
        page.text((left + 21, 533), name, 32)
        page.text((left + 363, 533), f"£{price}", 38, TEAL, "rm")
    if signed_in:
        page.button((42, 596, 832, 700), "✓ 3 items in your basket", GREEN)
        page.button((854, 596, 1238, 700), "Pay £67.00")
        return page
    page.box((854, 128, 1238, 574), TEAL)
    page.text((875, 175), "Your account", 40, WHITE)
    email, password = typed("shopper@example.com", time, 1, 2), typed("●" * 8, time, 2.5, 3.1)
    page.text((875, 231), "Email", 24, WHITE)
    page.field((875, 250, 1217, 325), email, YELLOW if 0.9 <= time < 2.4 else LINE, 22)
    page.text((875, 352), "Password", 24, WHITE)
    page.field((875, 371, 1217, 446), password, YELLOW if time >= 2.4 else LINE, 32)
    page.button((875, 468, 1217, 553), "Sign in" if time < 3.6 else "• • •")
    page.button((42, 596, 832, 700), "2 items in your basket", INK)
    page.button((854, 596, 1238, 700), "Pay £32.00", GREY)
    return page


def retry(time: float) -> Page:
    page = Page("Payment", "Basket  0" if time >= 4.2 else "Basket  3")
    page.box((42, 128, 490, 700), WHITE)
    for top, name, price in ((149, "Teapot", "£24.00"), (341, "Enamel mug", "2 × £8.00")):
        page.product(name, 63, top, 171)
        page.text((252, top + 60), name, 32)
        page.text((252, top + 110), price, 32, GREY)
    page.text((63, 550), "To 12 Example Street", 32, bold=False)
    page.text((63, 595), "Delivery £3.95", 32, bold=False)
    page.text((63, 657), "Total £43.95", 52)
    if time >= 4.2:
        page.box((512, 128, 1238, 700), GREEN)
        page.text((875, 270), "✓", 280, WHITE, "mm")
        page.text((875, 450), "Order placed", 84, WHITE, "mm")
        page.text((875, 560), "Card 4242 charged £43.95", 42, WHITE, "mm")
        page.text((875, 625), "Card 0002 not charged", 42, WHITE, "mm", bold=False)
        return page
    replacing = time >= 1.3
    banner = ("Enter another card", TEAL) if replacing else ("✕ Card declined", RED)
    page.button((512, 128, 1238, 234), *banner, size=58)
    page.box((512, 256, 1238, 574), BLUE if replacing else INK, 32)
    page.box((555, 295, 665, 375), YELLOW, 14)
    page.text((1195, 335), "DEBIT", 44, WHITE, "rm")
    number = typed("4242 4242 4242 4242", time, 1.5, 2.9) if replacing else "•••• •••• •••• 0002"
    page.field((555, 425, 1195, 531), number, YELLOW if replacing else RED, 48)
    label = "Use another card" if not replacing else "Pay £43.95" if time < 3.6 else "Paying…"
    page.button((512, 596, 1238, 700), label, ORANGE if time < 3.6 else GREY)
    return page


def refund(time: float) -> Page:
    page = Page("Support desk", "Order 10517", PURPLE)
    page.box((42, 128, 618, 512), WHITE)
    for left, name, paid in ((63, "Skillet", "£35.00"), (341, "Enamel mug", "2 × £8.00")):
        page.product(name, left, 149, 256)
        page.text((left, 437), name, 32)
        page.text((left, 480), paid, 32, GREY)
    page.text((640, 160), "Paid £51.00", 52)
    page.button((640, 208, 1046, 298), "£35 refunded", PURPLE, 40)
    page.button((1054, 208, 1238, 298), "£16", GREEN, 40)
    page.text((640, 362), "Amount to refund", 36, bold=False)
    edge = RED if time >= 3.5 else BLUE if time >= 1.1 else LINE
    page.field((640, 396, 960, 512), "£" + typed("20.00", time, 1.3, 2.3), edge, 62)
    page.button((981, 396, 1238, 512), "Refund", GREY if 3.1 <= time < 3.5 else ORANGE)
    if time >= 3.5:
        page.box((42, 534, 1238, 700), RED)
        page.text((640, 590), "✕ Refund refused", 76, WHITE, "mm")
        page.text((640, 663), "£16.00 remains to be refunded", 42, WHITE, "mm")
    else:
        page.box((42, 534, 1238, 700), WHITE)
        page.text((74, 587), "History", 40)
        page.text((74, 648), "£35.00 refunded to card 4242 for the skillet", 38, GREY, bold=False)
    return page


def stock(time: float) -> Page:
    added = time >= 3.6
    wanted = 3 if added else 1 + sum(time >= click for click in (1, 1.4, 1.8, 2.2))
    page = Page("Mugs and cups", f"Basket  {3 if added else 0}")
    page.product("Enamel mug", 42, 128, 572)
    page.text((660, 170), "Enamel mug", 72)
    page.text((660, 258), "£8.00", 60, TEAL)
    page.button((660, 320, 810, 448), "−", TEAL, 90)
    page.box((831, 320, 1067, 448), WHITE)
    page.text((949, 384), str(wanted), 116, RED if added else INK, "mm")
    page.button((1088, 320, 1238, 448), "+", TEAL, 90)
    if added:
        page.button((660, 470, 1238, 574), "✓ 3 in your basket", GREEN)
        page.button((660, 596, 1238, 700), "Only 3 left", RED, 72)
    else:
        page.button((660, 470, 1238, 574), "Add to basket", ORANGE if time < 3.2 else GREY)
        page.text((660, 648), "Steel and enamel, 350 ml", 38, GREY, bold=False)
    return page


SCENES = [
    Scene(
        "qa/videos/CART-MERGE-002.webm",
        merge,
        [
            Stop(0, 640, 400),
            Stop(0.9, 1190, 300, click=True),
            Stop(2, 1190, 305),
            Stop(2.4, 1170, 410, click=True),
            Stop(3.1, 1170, 415),
            Stop(3.6, 1160, 515, click=True),
            Stop(4.2, 1160, 515),
            Stop(5.2, 770, 630),
            Stop(6.4, 775, 625),
        ],
    ),
    Scene(
        "qa/videos/PAY-RETRY-001.webm",
        retry,
        [
            Stop(0, 900, 320),
            Stop(1.2, 1130, 630, click=True),
            Stop(2, 1160, 500),
            Stop(2.9, 1160, 505),
            Stop(3.6, 1080, 630, click=True),
            Stop(4.4, 1080, 630),
            Stop(5.4, 440, 555),
            Stop(6.4, 445, 560),
        ],
    ),
    Scene(
        "qa/videos/REF-PART-002-refused.webm",
        refund,
        [
            Stop(0, 1120, 150),
            Stop(1.1, 920, 470, click=True),
            Stop(2.3, 925, 475),
            Stop(3.1, 1190, 480, click=True),
            Stop(3.8, 1190, 480),
            Stop(4.8, 1200, 265),
            Stop(6, 1205, 270),
        ],
    ),
    Scene(
        "test-results/cart-stock-001-chromium/video.webm",
        stock,
        [
            Stop(0, 960, 240),
            *(Stop(time, 1195, 400, click=True) for time in (1, 1.4, 1.8, 2.2)),
            Stop(2.5, 1195, 400),
            Stop(3.2, 1160, 525, click=True),
            Stop(3.8, 1160, 525),
            Stop(4.8, 1185, 630),
            Stop(6, 1188, 628),
        ],
    ),
]
