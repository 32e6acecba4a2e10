"""Draws the demo's recordings into examples/storefront: `python examples/recordings/make.py`.

Needs Pillow, the DejaVu fonts and an ffmpeg with libvpx.
"""

import subprocess
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

from drawing import SIZE, Point, with_pointer
from scenes import SCENES, Scene, Stop

STOREFRONT = Path(__file__).resolve().parent.parent / "storefront"
FPS = 25
RIPPLE_SECONDS = 0.3
# Key frames are most of the size. Two a clip keep seeking quick enough.
ENCODE = (
    f"ffmpeg -v error -y -f rawvideo -pix_fmt rgb24 -s {SIZE[0]}x{SIZE[1]} -r {FPS} -i - "
    "-vf scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p "
    f"-c:v libvpx-vp9 -crf 50 -b:v 0 -cpu-used 5 -g 80 -fflags +bitexact"
)


def position(stops: list[Stop], time: float) -> Point:
    start, end = next(pair for pair in pairwise(stops) if time <= pair[1].time)
    share = (time - start.time) / (end.time - start.time)
    eased = share * share * (3 - 2 * share)
    return start.x + (end.x - start.x) * eased, start.y + (end.y - start.y) * eased


def ripple(stops: list[Stop], time: float) -> float | None:
    shares = ((time - stop.time) / RIPPLE_SECONDS for stop in stops if stop.click)
    return next((share for share in shares if 0 <= share < 1), None)


def record(scene: Scene) -> str:
    target = STOREFRONT / scene.path
    target.parent.mkdir(parents=True, exist_ok=True)
    with subprocess.Popen([*ENCODE.split(), target], stdin=subprocess.PIPE) as encoder:
        assert encoder.stdin
        for number in range(round(scene.pointer[-1].time * FPS)):
            time = number / FPS
            page = scene.page(time).finish()
            frame = with_pointer(page, position(scene.pointer, time), ripple(scene.pointer, time))
            encoder.stdin.write(frame.tobytes())
    if encoder.returncode:
        raise SystemExit(f"{target}: ffmpeg failed with status {encoder.returncode}")
    return f"{target.stat().st_size / 1000:4.0f} kB  {scene.path}"


if __name__ == "__main__":
    with ProcessPoolExecutor() as pool:
        print(*pool.map(record, SCENES), sep="\n")
