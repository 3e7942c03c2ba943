import json
import os
import zipfile
from io import BytesIO

import pytest

from diffusion_lessons.exercises.grading import exports
from diffusion_lessons.exercises.grading.submissions import Student, read_submissions


def notebook(source="x = 1"):
    return json.dumps({"cells": [{"cell_type": "code", "source": source}]}).encode()


def zipped(files):
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return stream.getvalue()


@pytest.fixture(params=["folder", "zip"])
def read(request, tmp_path):
    def read(files, **options):
        export = tmp_path / "export"
        if request.param == "zip":
            export.write_bytes(zipped(files))
        else:
            for name, data in files.items():
                (export / name).parent.mkdir(parents=True, exist_ok=True)
                (export / name).write_bytes(data)
        return read_submissions(export, **options)

    return read


@pytest.mark.parametrize(
    ("path", "name", "id", "late"),
    [
        ("student001_4711_90001_hw.ipynb", "student001", "4711", False),
        ("student001_LATE_4711_90001_hw_1_2024_final-2.ipynb", "student001", "4711", True),
        ("group_a_4711_90001_hw.ipynb", "group_a", "4711", False),
        ("anon_Xk3fQ_90001_hw.ipynb", "anonymous", "anon_Xk3fQ", False),
        ("LATE_anon_Xk3fQ_90001_hw.ipynb", "anonymous", "anon_Xk3fQ", True),
        ("Student One_88_assignsubmission_file/hw.ipynb", "Student One", "88", False),
        ("Student One_88_assignsubmission_file_/a/hw_1_2024_b.ipynb", "Student One", "88", False),
        ("Student One_88_assignsubmission_file_hw.ipynb", "Student One", "88", False),
        ("week 1/Étudiant 学生_88_assignsubmission_file/hw.ipynb", "Étudiant 学生", "88", False),
        ("E\u0301tudiant.ipynb", "Étudiant", "", False),
        ("student001.IPYNB", "student001", "", False),
        ("student001.ipynb.txt", "student001", "", False),
        ("student001/work/hw.ipynb", "student001", "", False),
        ("student\n001.ipynb", "student 001", "", False),
    ],
)
def test_names(read, path, name, id, late):
    [found] = read({path: notebook()})
    assert (found.student, found.late, found.notes) == (Student(name, id), late, ())
    assert found.cells[0].source == "x = 1"


def test_wrapper_folders_and_clutter_are_not_students(read):
    clutter = ["__MACOSX/class/._a.ipynb", "class/.ipynb_checkpoints/a.ipynb", "class/notes.txt"]
    files = dict.fromkeys(["class/a.ipynb", "class/b/hw.ipynb", *clutter], notebook())
    assert [(each.student.name, each.notes) for each in read(files)] == [("a", ()), ("b", ())]


@pytest.mark.parametrize("wrapper", ["", "class/"])
def test_a_handout_named_like_a_canvas_file_does_not_merge_students_folders(read, wrapper):
    found = read({f"{wrapper}{name}/cs_101_2024_hw.ipynb": notebook() for name in "ab"})
    assert [(each.student, each.notes) for each in found] == [(Student(name), ()) for name in "ab"]


def test_canvas_exports_in_several_folders_are_one_class(read):
    paths = ["first/a_1_900_hw.ipynb", "first/b_2_901_hw.ipynb", "late/a_LATE_1_902_hw.ipynb"]
    found = read(dict.fromkeys(paths, notebook()))
    assert [(each.student.id, each.late) for each in found] == [("1", True), ("2", False)]


def test_namesakes_stay_apart(read):
    found = read({"student_1_900_hw.ipynb": notebook(), "student_2_901_hw.ipynb": notebook()})
    assert [each.student.id for each in found] == ["1", "2"]


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("s_1_999_z.ipynb", "s_1_1000_a.ipynb"),
        ("s.ipynb", "s (1).ipynb"),
        ("s/hw (2).ipynb", "s/hw (10).ipynb"),
        ("S_1_assignsubmission_file/hw.ipynb", "S_1_assignsubmission_file/hw-1.ipynb"),
    ],
)
def test_the_later_of_two_hand_ins_is_graded_and_both_are_named(read, older, newer):
    found, _ = read({newer: notebook("new"), older: notebook("old"), "z.ipynb": notebook()})
    assert found.cells[0].source == "new"
    [note] = found.notes
    assert all(word in note for word in ["Duplicate", older.split("/")[-1], newer.split("/")[-1]])


def test_a_corrupt_or_unrelated_later_file_does_not_displace_the_work(read):
    files = {"s_1_100_a.ipynb": notebook("work"), "s_1_101_b.ipynb": notebook("other")}
    [found] = read(
        {**files, "s_1_102_c.ipynb": b"{"}, is_relevant=lambda cells: cells[0].source == "work"
    )
    assert found.file == "s_1_100_a.ipynb"
    assert "c.ipynb is corrupt" in found.notes[0]
    assert "b.ipynb holds none" in found.notes[1]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_notebook_saved_on_windows_reads_alike(read, encoding):
    text = json.dumps({"cells": [{"cell_type": "code", "source": ["é\r\n", "b"]}]}, indent=1)
    [found] = read({"s.ipynb": text.replace("\n", "\r\n").encode(encoding)})
    assert found.cells[0].source == "é\nb"


@pytest.mark.parametrize(
    ("name", "data", "note"),
    [
        ("hw.ipynb", b"", "corrupt"),
        ("hw.ipynb", b"%PDF-\xff", "corrupt"),
        ("hw.ipynb", b"[" * 100_000, "corrupt"),
        ("hw.ipynb", b'{"cells": [3]}', "corrupt"),
        ("hw.ipynb", notebook("x" * 1_000_001), "more than 1,000,000 characters"),
        ("hw.ipynb", b" " * 2_000_001, "larger than 2 MB"),
        ("hw.zip", b"PK", "corrupt"),
        ("hw.pdf", b"%PDF", "No notebook"),
    ],
    ids=range(8),
)
def test_a_bad_file_is_a_note_and_the_rest_are_read(read, monkeypatch, name, data, note):
    monkeypatch.setattr(exports, "MAX_FILE_BYTES", 2_000_000)
    bad, good = read({f"a_1_100_{name}": data, "b_2_101_hw.ipynb": notebook()})
    assert not bad.cells and note in bad.notes[0]
    assert good.cells


def test_a_students_own_zip_is_opened(read):
    inner = zipped({"work/hw.ipynb": notebook(), "__MACOSX/work/._hw.ipynb": b"junk"})
    [found] = read({"s_1_100_hw.zip": inner})
    assert found.cells and not found.notes


def test_links_and_pipes_are_not_opened(tmp_path):
    (tmp_path / "solution").write_bytes(notebook())
    (tmp_path / "a.ipynb").symlink_to(tmp_path / "solution")
    os.mkfifo(tmp_path / "b.ipynb")
    notes = [each.notes for each in read_submissions(tmp_path)]
    assert notes == [("a.ipynb cannot be read.",), ("b.ipynb cannot be read.",)]


def test_an_unusable_export_is_refused(tmp_path, monkeypatch):
    with pytest.raises(FileNotFoundError, match="no folder or file"):
        read_submissions(tmp_path / "absent")
    with pytest.raises(ValueError, match="holds no notebooks"):
        read_submissions(tmp_path)
    whole = zipped({"a.ipynb": notebook(), "b.ipynb": notebook()})
    (tmp_path / "cut.zip").write_bytes(whole[:-30])
    with pytest.raises(ValueError, match="not a whole zip"):
        read_submissions(tmp_path / "cut.zip")
    (tmp_path / "many.zip").write_bytes(whole)
    monkeypatch.setattr(exports, "MAX_FILES", 1)
    with pytest.raises(ValueError, match="more than 1 files"):
        read_submissions(tmp_path / "many.zip")
