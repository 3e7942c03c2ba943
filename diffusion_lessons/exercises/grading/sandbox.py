"""Running Python on other people's code: what it can see, and when it is stopped."""

import os
import shutil
import site
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event
from typing import IO

import psutil

PACKAGE = Path(__file__).resolve().parents[2]
BANK = Path("exercises", "bank")
PACKAGE_PARENT = Path("/opt/lessons")  # So that the repository round the package stays outside.
SYSTEM = "/usr/bin /usr/lib /usr/lib64 /bin /lib /lib64 /etc/ld.so.cache /etc/alternatives".split()

MAX_PROCESSES = 32
MAX_THREADS = 512
MAX_DISK_BYTES = 256 * 2**20
MAX_OUTPUT_BYTES = 32 * 2**20
POLL_SECONDS = 0.1

CHOICES = """Submissions are other people's code, so choose one of these:
  - On Linux, install bubblewrap 0.8 or later (apt install bubblewrap) and allow user namespaces.
  - On macOS or Windows, grade in a Linux virtual machine that has bubblewrap.
  - In a throwaway machine or container, pass --sandbox none. Submissions can then read and
    change all that you can, including the grades, and can use the network."""


@dataclass(frozen=True)
class Ending:
    output: bytes
    errors: str
    exceeded: str | None  # The limit that ended the run, if one did.


@dataclass(frozen=True)
class Sandbox:
    kind: str = "bubblewrap"
    memory_gb: float = 2.0
    private: Sequence[Path] = ()  # Hidden even if they lie inside the Python installation.
    cancelled: Event = field(default_factory=Event)

    def verify(self) -> None:
        """Stop, and name the choices, unless this sandbox works here."""
        if self.kind not in ("bubblewrap", "none"):
            raise ValueError(f"the sandbox must be bubblewrap or none, not {self.kind!r}")
        if self.kind == "none":
            return
        if shutil.which("bwrap") is None:
            raise OSError(f"there is no sandbox: bubblewrap is not installed.\n{CHOICES}")
        ending = self.run(["-c", "print('ready')"], b"", seconds=60)
        if ending.output.strip() != b"ready":
            raise OSError(f"there is no sandbox: bubblewrap failed.\n{ending.errors}\n{CHOICES}")

    def run(self, arguments: Sequence[str], given: bytes, seconds: float) -> Ending:
        """Run Python with `given` as its input. Nothing that it starts outlives the call."""
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            TemporaryFile() as stdin,
            TemporaryFile() as stdout,
            TemporaryFile() as stderr,
        ):
            stdin.write(given)
            stdin.seek(0)
            if self.kind == "none":
                prefix, environment = [], _environment(folder, PACKAGE.parent)
            else:
                prefix, environment = self._bubblewrap(), _environment("/tmp", PACKAGE_PARENT)
            process = subprocess.Popen(
                [*prefix, sys.executable, *arguments],
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
            exceeded = self._watch(process, [stdout, stderr], seconds)
            stdout.seek(0)
            stderr.seek(0)
            errors = stderr.read(10_000).decode(errors="replace").strip()
            return Ending(stdout.read(MAX_OUTPUT_BYTES), errors, exceeded)

    def _watch(
        self, process: subprocess.Popen[bytes], outputs: list[IO[bytes]], seconds: float
    ) -> str | None:
        deadline = time.monotonic() + seconds
        root = psutil.Process(process.pid)
        family = [root]
        try:
            while not self.cancelled.wait(POLL_SECONDS):
                if process.poll() is not None:
                    return None
                with suppress(psutil.Error):
                    family = [root, *root.children(recursive=True)]
                if len(family) > MAX_PROCESSES:
                    return "process"
                if sum(map(_resident_bytes, family)) > self.memory_gb * 1e9:
                    return "memory"
                if sum(os.fstat(each.fileno()).st_size for each in outputs) > MAX_OUTPUT_BYTES:
                    return "output"
                if time.monotonic() > deadline:
                    return "time"
            raise InterruptedError("grading was cancelled")
        finally:
            for member in family:
                with suppress(psutil.Error):
                    member.kill()
            process.wait()

    def _bubblewrap(self) -> list[str]:
        scratch = ["--size", str(MAX_DISK_BYTES), "--tmpfs"]
        return [
            shutil.which("bwrap") or "bwrap",
            *"--unshare-all --unshare-user --disable-userns --cap-drop ALL".split(),
            *"--uid 1000 --gid 1000 --hostname sandbox --die-with-parent --new-session".split(),
            *["--proc", "/proc", "--dev", "/dev", *scratch, "/dev/shm", *scratch, "/tmp"],
            *self._mounts(),
            *"--remount-ro /proc --remount-ro /dev --remount-ro / --chdir /tmp".split(),
            # The kernel's own limits catch what grows too fast for `_watch` to see.
            *["prlimit", "--core=0", "--nofile=256", f"--nproc={MAX_THREADS}"],
            *[f"--data={int((2 * self.memory_gb + 1) * 1e9)}", f"--fsize={MAX_DISK_BYTES}", "--"],
        ]

    def _mounts(self) -> Iterator[str]:
        shown = {path: path.resolve() for path in _interpreter_paths() if path.exists()}
        shown[PACKAGE_PARENT / PACKAGE.name] = PACKAGE
        copies = [PACKAGE, *(folder / PACKAGE.name for folder in library_folders())]
        secrets = [*self.private, *(copy / BANK for copy in copies)]
        hidden = sorted({path.resolve() for path in secrets if path.exists()}, reverse=True)
        for inside, outside in shown.items():
            yield from ["--ro-bind", str(outside), str(inside)]
        for inside, outside in shown.items():
            for path in hidden:
                if path.is_relative_to(outside):
                    cover = str(inside / path.relative_to(outside))
                    if path.is_dir():
                        yield from ["--tmpfs", cover, "--remount-ro", cover]
                    else:
                        yield from ["--ro-bind", os.devnull, cover]


def library_folders() -> list[Path]:
    """Where installed packages are. An editable install's source folder is not among them."""
    user = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    return [path for path in map(Path, [*site.getsitepackages(), *user]) if path.is_dir()]


def _interpreter_paths() -> list[Path]:
    """Parts of each prefix, not the whole: a prefix can be a project or a home folder."""
    prefixes = [Path(sys.prefix), Path(sys.base_prefix), Path(sys.base_prefix).resolve()]
    parts = [prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")]
    paths = {*map(Path, SYSTEM), *parts, *library_folders()}
    return sorted(path for path in paths if paths.isdisjoint(path.parents))


def _environment(home: str, package_parent: Path) -> dict[str, str]:
    """Made from nothing, so that none of the instructor's variables gets in."""
    user_packages = {"PYTHONUSERBASE": site.getuserbase()} if site.ENABLE_USER_SITE else {}
    return {
        **user_packages,
        "PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin",
        "HOME": home,
        "TMPDIR": home,
        "USER": "student",
        "LANG": "C.UTF-8",
        "PYTHONPATH": str(package_parent),
        "PYTHONHASHSEED": "0",
        "OMP_NUM_THREADS": "1",
        "MPLBACKEND": "agg",
        "PIP_NO_INDEX": "1",  # `%pip install` then fails at once, without retrying.
    }


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return int(process.memory_info().rss)
    except psutil.Error:
        return 0
