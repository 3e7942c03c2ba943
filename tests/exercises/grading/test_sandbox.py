"""Each guard is tried on something that the test made, and most also without the sandbox."""

import site
import uuid

import psutil
import pytest

from diffusion_lessons.exercises.grading.sandbox import MAX_DISK_BYTES, Sandbox
from tests.helpers import ROOT, serving

pytestmark = pytest.mark.usefixtures("bubblewrap")


def run(code, seconds=60, **options):
    return Sandbox(**options).run(["-c", code], b"", seconds)


def succeeds(code, **options):
    return run(f"{code}\nprint('done')", **options).output == b"done\n"


def only_without_the_sandbox(code):
    return not succeeds(code) and succeeds(code, kind="none")


def test_the_package_loads_from_the_sandbox():
    assert succeeds("import diffusion_lessons, psutil")


def test_there_is_no_network(tmp_path):
    with serving(tmp_path) as address:
        assert only_without_the_sandbox(f"import urllib.request as r; r.urlopen({address!r})")


@pytest.mark.parametrize("mode", ["r", "w"])
def test_the_instructors_files_are_out_of_reach(tmp_path, mode):
    path = tmp_path / "grades.csv"
    path.write_text("private")
    assert only_without_the_sandbox(f"open({str(path)!r}, {mode!r})")


def test_the_repository_and_the_solutions_are_hidden():
    assert only_without_the_sandbox(f"open({str(ROOT / 'pyproject.toml')!r})")
    assert only_without_the_sandbox(
        "import diffusion_lessons as dl, os; assert os.listdir(dl.__path__[0] + '/exercises/bank')"
    )


def test_secrets_inside_the_installation_are_covered(tmp_path, monkeypatch):
    """As when the package is installed from a wheel, or the class is kept in the environment."""
    names = ["library.py", "class.zip", "hw/solution", "diffusion_lessons/exercises/bank/one.py"]
    for name in names:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("text")
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path)])
    private = [tmp_path / "class.zip", tmp_path / "hw"]
    readable = [
        succeeds(f"assert open({str(tmp_path / name)!r}).read()", private=private) for name in names
    ]
    assert readable == [True, False, False, False]
    assert not succeeds(f"open({str(tmp_path / 'library.py')!r}, 'w')")


def test_the_environment_is_not_inherited(monkeypatch):
    monkeypatch.setenv("MADE_UP_TOKEN", "made-up-value")
    ending = run("import os; print(os.environ)")
    assert b"PYTHONHASHSEED" in ending.output
    assert b"made-up-value" not in ending.output


def test_one_run_leaves_nothing_for_the_next():
    assert succeeds("open('/tmp/note', 'w')")
    assert not succeeds("open('/tmp/note')")


@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
@pytest.mark.parametrize(
    ("limit", "code"),
    [
        ("memory", "kept = b'x' * 400_000_000"),
        ("process", "import subprocess; [subprocess.Popen(['sleep', '30']) for _ in range(40)]"),
        ("output", "print('x' * 40_000_000)"),
    ],
)
def test_limits_end_the_run(kind, limit, code):
    ending = run(f"{code}\nimport time; time.sleep(30)", kind=kind, memory_gb=0.3)
    assert ending.exceeded == limit


def test_a_huge_allocation_fails_at_once():
    assert "MemoryError" in run("bytearray(4 * 10**9)", memory_gb=0.3).errors


def test_the_time_limit_also_ends_detached_children():
    tag = str(uuid.uuid4())
    child = f"[sys.executable, '-c', 'import time; time.sleep(30)', {tag!r}]"
    code = f"import subprocess, sys; subprocess.Popen({child}, start_new_session=True).wait()"
    assert run(code, seconds=1).exceeded == "time"
    left = [p for p in psutil.process_iter(["cmdline"]) if tag in (p.info["cmdline"] or [])]
    assert not psutil.wait_procs(left, timeout=5)[1]


@pytest.mark.parametrize(
    ("folder", "error"),
    [("/tmp", "No space"), ("/dev/shm", "No space"), ("/dev", "Read-only"), ("", "Read-only")],
)
def test_the_disk_is_bounded(folder, error):
    code = (
        f"for n in range(3): open(f'{folder}/made{{n}}', 'wb').write(bytes({MAX_DISK_BYTES // 2}))"
    )
    assert error in run(code).errors


def test_without_a_working_sandbox_the_choices_are_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(OSError, match=r"(?s)not installed.*virtual machine.*--sandbox none"):
        Sandbox().verify()
    (tmp_path / "bwrap").write_text("#!/bin/sh\necho 'no user namespaces' >&2; exit 1")
    (tmp_path / "bwrap").chmod(0o755)
    with pytest.raises(OSError, match=r"(?s)no user namespaces.*--sandbox none"):
        Sandbox().verify()
    with pytest.raises(ValueError, match="bubblewrap or none"):
        Sandbox("docker").verify()
