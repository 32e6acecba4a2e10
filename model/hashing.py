"""SHA-256 for short texts. hashlib loads OpenSSL, which takes longer than a verb spends hashing."""

import sys
from importlib import import_module

try:
    sha256 = import_module("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:  # Some builds of Python leave their own out.
    sha256 = import_module("hashlib").sha256
