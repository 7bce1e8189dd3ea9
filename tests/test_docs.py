import re

import pytest

from support import ROOT, Rig

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PATCHES = {
    f"{page.name} {number}": patch
    for page in PAGES
    for number, patch in enumerate(re.findall(r"```yaml\n(.*?)```", page.read_text(), re.DOTALL), 1)
}


@pytest.mark.parametrize("name", PATCHES)
def test_every_patch_in_the_docs_loads_with_no_warning(name):
    assert Rig(PATCHES[name]).plan.surface.warnings == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    links = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [link for link in links if not (page.parent / link).exists()] == []
