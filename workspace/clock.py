"""Dates and times as they are stored: always in UTC."""

import time


def today(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%d", time.gmtime(seconds))


def timestamp(seconds: float | None = None) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
