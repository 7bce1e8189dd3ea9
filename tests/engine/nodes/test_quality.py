import pytest

from quality import MEASURES
from sideman.engine.nodes import NODE_TYPES


@pytest.mark.parametrize("measure", MEASURES, ids=lambda each: f"{each.node}: {each.what}")
def test_it_is_under_its_bar(measure):
    assert measure.run() < measure.bar


def test_every_node_is_measured():
    assert {measure.node for measure in MEASURES} == NODE_TYPES.keys()
