"""Making sure that what is handed to mpv is a video, and that it leads nowhere else."""

SAFE_OPTIONS = {
    "access-references": "no",
    "load-scripts": "no",
    "ytdl": "no",
    "autoload-files": "no",
    "ordered-chapters": "no",
}
_MATROSKA = b"\x1a\x45\xdf\xa3"
_QUICKTIME_ATOMS = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip")


def flaw_in(path: str) -> str | None:
    """Say why a file is no recording. mpv would follow a playlist, whatever its name."""
    try:
        with open(path, "rb") as file:
            head = file.read(24)
    except OSError as error:
        return f"This recording cannot be read: {(error.strerror or '').lower()}"
    if not head:
        return "This recording is empty; it may still be being written"
    if head.startswith(b"version https://git-lfs"):
        return "This recording is only a Git LFS pointer; fetch it with git lfs pull"
    if head.startswith(_MATROSKA) or head[4:8] in _QUICKTIME_ATOMS:
        return None
    return "This file is not a WebM, MP4 or MOV video, so it was not opened"
