import pytest

from sideman.engine.values.errors import SidemanError
from sideman.engine.values.folders import Folders
from sideman.engine.values.paths import Directory

PATHS = [
    "/sideman/tempo",
    "/Mixer/tempo",
    "/Mixer/Channel_1/Level",
    "/Mixer/Channel_2/Level",
    "/Mixer/Channel_2/filter/cutoff",
]
DIRECTORY = Directory("Mixer", {path: path for path in PATHS})


@pytest.mark.parametrize(
    ("given", "found"),
    [
        ("tempo", "/sideman/tempo"),
        ("/Mixer/tempo", "/Mixer/tempo"),
        ("channel 1/LEVEL", "/Mixer/Channel_1/Level"),
        ("filter/cutoff", "/Mixer/Channel_2/filter/cutoff"),
    ],
)
def test_a_path_resolves_in_the_documented_order(given, found):
    assert DIRECTORY.find(given, endings=True) == found


@pytest.mark.parametrize(
    ("given", "endings", "code", "offered"),
    [
        ("Level", True, "ambiguous_path", "/Mixer/Channel_1/Level, /Mixer/Channel_2/Level"),
        ("filter/cutof", True, "unknown_path", "/Mixer/Channel_2/filter/cutoff"),
        ("filter/cutoff", False, "unknown_path", "/Mixer/Channel_2/filter/cutoff"),
    ],
)
def test_a_path_that_fails_gets_its_candidates(given, endings, code, offered):
    with pytest.raises(SidemanError) as refusal:
        DIRECTORY.find(given, endings=endings)
    assert refusal.value.code == code
    assert offered in refusal.value.hint


@pytest.mark.parametrize("name", ["../secret.yaml", "link/secret.yaml", "../songs2/a.yaml"])
def test_no_name_leads_out_of_the_allowed_folders(tmp_path, name):
    (songs := tmp_path / "songs").mkdir()
    (songs / "link").symlink_to(tmp_path)
    folders = Folders(str(songs), (str(songs),))
    assert folders.reach("sub/../a.yaml") == songs / "a.yaml"
    with pytest.raises(SidemanError, match="outside the allowed"):
        folders.reach(name)
