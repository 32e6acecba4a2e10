"""A real SSH server of the test's own, on loopback, with throwaway keys."""

import grp
import os
import pwd
import shlex
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest

_HOST = "127.0.0.1"
_ALIAS = "test-server"
# StrictModes would refuse keys kept under /tmp.
_SETTINGS = """\
ListenAddress {host}
HostKey "{folder}/host_key"
AuthorizedKeysFile "{folder}/client_key.pub"
AuthenticationMethods publickey
PermitRootLogin prohibit-password
PermitUserRC no
DisableForwarding yes
StrictModes no
UsePAM no
PidFile none
"""


def _can_hand_over_a_terminal():
    """sshd gives each terminal to the tty group, and drops the connection if it cannot."""
    ends = os.openpty()
    try:
        group = next((entry.gr_gid for entry in grp.getgrall() if entry.gr_name == "tty"), None)
        return group in (None, os.fstat(ends[1]).st_gid, os.getegid(), *os.getgroups())
    finally:
        for end in ends:
            os.close(end)


class Sshd:
    """`with Sshd(tmp_path / "ssh") as server:` lets the current user in, with a key made for it.

    `Tmux(server.command([COMMAND, "open"], project.root), project.root)` then drives a program
    through it. The keys, settings and log are kept in the folder.
    """

    def __init__(self, folder):
        self.folder = Path(folder).resolve()
        self._log = self.folder / "sshd.log"

    def __enter__(self):
        program = shutil.which("sshd") or shutil.which("sshd", path="/usr/sbin:/usr/local/sbin")
        if not (program and shutil.which("ssh") and shutil.which("ssh-keygen")):
            pytest.skip("OpenSSH's server and client are not both installed")
        if os.geteuid() == 0:
            # As root, sshd needs this empty folder, which only its system service makes.
            os.makedirs("/run/sshd", mode=0o755, exist_ok=True)
        elif not _can_hand_over_a_terminal():
            pytest.skip("sshd needs root here: new terminals do not belong to the tty group")
        self._write_files()
        for _ in range(5):  # Something else can take the port before sshd does.
            if self._start(os.path.abspath(program)):
                return self
        raise AssertionError(f"sshd did not start:\n{self.log()}")

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()

    def command(self, words, cwd, env=None):
        """Give an ssh command that runs the words in a remote terminal, in `cwd`.

        `env` is laid over the login environment. ssh carries TERM across and nothing else, so
        pass LC_ALL and COLORTERM here when they matter.
        """
        variables = [f"{name}={value}" for name, value in (env or {}).items()]
        run = shlex.join(["env", *variables, *map(str, words)])
        options = {
            "IdentityFile": f'"{self.folder}/client_key"',
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "UserKnownHostsFile": f'"{self.folder}/known_hosts"',
            "GlobalKnownHostsFile": os.devnull,
            "HostKeyAlias": _ALIAS,
            "StrictHostKeyChecking": "yes",
            "BatchMode": "yes",
            "EscapeChar": "none",
            "LogLevel": "ERROR",
            "Port": self.port,
            "User": pwd.getpwuid(os.geteuid()).pw_name,
        }
        flags = [f"-o{name}={value}" for name, value in options.items()]
        remote = f"cd {shlex.quote(os.path.abspath(cwd))} && exec {run}"
        return ["ssh", "-tt", "-F", os.devnull, *flags, _HOST, remote]

    def log(self):
        return self._log.read_text(errors="replace")

    def _write_files(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        for key in (self.folder / "host_key", self.folder / "client_key"):
            key.unlink(missing_ok=True)
            make = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key]
            subprocess.run(make, stdin=subprocess.DEVNULL, check=True)
        host_key = (self.folder / "host_key.pub").read_text()
        (self.folder / "known_hosts").write_text(f"{_ALIAS} {host_key}")
        (self.folder / "sshd_config").write_text(_SETTINGS.format(host=_HOST, folder=self.folder))

    def _start(self, program):
        """Start sshd on a free port, and say whether it came to listen there."""
        with socket.socket() as probe:
            probe.bind((_HOST, 0))
            self.port = probe.getsockname()[1]
        start = [program, "-D", "-e", "-f", self.folder / "sshd_config", "-p", str(self.port)]
        with open(self._log, "wb") as log:
            self._process = subprocess.Popen(
                start, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 20
        try:
            while "Server listening" not in self.log():
                if self._process.poll() is not None:
                    return False
                assert time.monotonic() < deadline, f"sshd is not listening:\n{self.log()}"
                time.sleep(0.02)
        except BaseException:
            self.__exit__()
            raise
        return True
