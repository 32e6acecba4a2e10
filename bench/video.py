"""Times playback on a real pseudo-terminal. Usage: python bench/video.py PATH/TO/criteria-review"""

import os
import random
import subprocess
import sys
import tempfile

from PIL import Image, ImageDraw
from terminal import Terminal

WINDOW = (146, 36)  # Fullscreen in this, the picture is 100 cells by 28.
MEGABIT = 125_000
SECONDS = 5
_SCENARIO = "@CLIP-{0}-001 @status:derived\nScenario: Title{0}\n  Given a\n  Then b\n\n"


def make_project(folder: str, clip: str) -> None:
    """A page of text and cards, which either scrolls or has a pointer moving over it."""
    chance = random.Random(1)
    page = Image.new("RGB", (1280, 4000), "white")
    draw = ImageDraw.Draw(page)
    for top in range(0, 4000, 160):
        colour = tuple(chance.randrange(60, 230) for _ in range(3))
        draw.rectangle((60, top + 20, 300, top + 140), colour)
        for line in range(4):
            words = " ".join("lorem"[: chance.randrange(2, 6)] for _ in range(chance.randrange(24)))
            draw.text((340, top + 24 + 28 * line), words, "#222", font_size=16)
    page.save(f"{folder}/page.png")
    graph = {
        "scrolling": "crop=1280:720:0:t*150",
        "calm": "crop=1280:720:0:0[a];color=red:40x40[b];[a][b]overlay='mod(t*400,1200)':300",
    }[clip]
    os.makedirs(f"{folder}/qa/videos")
    os.makedirs(f"{folder}/acceptance")
    encode = "-t 20 -r 25 -pix_fmt yuv420p -c:v libvpx -b:v 2M -deadline realtime -cpu-used 8"
    source = ["-loop", "1", "-framerate", "25", "-i", "page.png", "-filter_complex", graph]
    command = ["ffmpeg", "-v", "error", *source, *encode.split(), "qa/videos/CLIP-B-001.webm"]
    subprocess.run(command, cwd=folder, check=True)
    with open(f"{folder}/acceptance/a.feature", "w") as file:
        file.write("".join(map(_SCENARIO.format, "AB")))


def measure(command: str, folder: str) -> str:
    with Terminal([command], folder, WINDOW) as terminal:
        terminal.until("CLIP-B-001")
        terminal.run_for(1)
        firsts = []
        for _ in range(2):
            terminal.press("j")
            firsts.append(terminal.until("▀"))
            terminal.press("k")
            terminal.run_for(0.5)
        terminal.press("jf ")
        terminal.run_for(1)
        cpu, paints = terminal.cpu_seconds(), terminal.paints
        terminal.run_for(SECONDS)
        cpu, paints = terminal.cpu_seconds() - cpu, terminal.paints - paints
    with Terminal([command], folder, WINDOW, MEGABIT) as terminal:
        terminal.until("CLIP-B-001")
        terminal.run_for(1)
        terminal.press("jf ")
        delays = []
        for _ in range(10):
            terminal.run_for(0.8)
            terminal.press("y")
            delays.append(terminal.until("Copied"))
            terminal.press("K")
    return (
        f"{paints / SECONDS:.1f} | {cpu / SECONDS:.0%} | "
        f"{firsts[0] * 1000:.0f} ms, then {firsts[1] * 1000:.0f} ms | {max(delays) * 1000:.0f} ms"
    )


def main(command: str) -> None:
    print("| Clip | Frames a second | CPU | First frame | Slowest key at 1 Mbit/s |")
    print("| --- | --- | --- | --- | --- |")
    for clip in ("calm", "scrolling"):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HOME"] = folder
            make_project(folder, clip)
            print(f"| {clip} | {measure(os.path.abspath(command), folder)} |")


if __name__ == "__main__":
    main(sys.argv[1])
