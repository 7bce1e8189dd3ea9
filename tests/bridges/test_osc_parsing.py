"""Seeded properties of the packet guard, the framing and the pattern matcher."""

import re
import struct
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pythonosc import slip

from sideman.bridges.osc.framing import Framing
from sideman.bridges.osc.patterns import matching
from sideman.bridges.osc_packets import BadPacket, build, bundle, parse

SEEDED = settings(derandomize=True, max_examples=400, deadline=None, database=None)

TEXT = st.text(st.characters(min_codepoint=1, codec="utf-8"), max_size=9)
ARGUMENT = st.one_of(
    st.integers(-(2**62), 2**62), st.floats(allow_nan=False, width=32), st.booleans(), TEXT
)
MESSAGE = st.tuples(TEXT.map("/{}".format), st.lists(ARGUMENT, max_size=4))
PACKET = st.recursive(
    MESSAGE.map(lambda each: build(each[0], *each[1])),
    lambda inner: st.lists(inner, max_size=3).map(bundle),
    max_leaves=6,
)
NAME = st.text("abc1-", min_size=1, max_size=6)
# Each piece of a pattern, with a regular expression that means the same.
PIECES = {"*": ".*", "?": ".", "[a-b]": "[ab]", "[!a]": "[^a]", "[c1-]": "[c1-]", "[]": "(?!)"}
PIECES |= {
    "{a,bc}": "(a|bc)",
    "{,1}": "1?",
    "{ab,a}": "(ab|a)",
    **{c: re.escape(c) for c in "abc1-"},
}


@SEEDED
@given(st.lists(MESSAGE, max_size=4))
def test_what_is_built_is_read_back(messages):
    packet = bundle([build(address, *arguments) for address, arguments in messages])
    assert [each[:2] for each in parse(packet)] == messages


@SEEDED
@given(PACKET, st.data())
def test_a_damaged_packet_is_read_or_refused_and_nothing_else(packet, data):
    place = data.draw(st.integers(0, len(packet)))
    sizes = st.sampled_from([-4, 0, 3, 2**31 - 1]).map(lambda size: struct.pack(">i", size))
    damage = data.draw(st.one_of(st.binary(max_size=5), sizes))
    for damaged in (packet[:place], packet[:place] + damage + packet[place + len(damage) :]):
        with suppress(BadPacket):
            for address, arguments, _ in parse(damaged):
                assert address.startswith("/")
                assert all(isinstance(each, int | float | str) for each in arguments)


@SEEDED
@given(st.lists(PACKET, min_size=1, max_size=4), st.booleans(), st.integers(1, 40))
def test_a_stream_gives_the_same_packets_however_it_is_cut(packets, is_slip, size):
    stream = b"".join(slip.encode(p) if is_slip else struct.pack(">i", len(p)) + p for p in packets)
    framing, starts = Framing(), range(0, len(stream), size)
    assert [p for start in starts for p in framing.packets(stream[start : start + size])] == packets


@SEEDED
@given(st.lists(st.sampled_from(list(PIECES)), max_size=6), st.lists(NAME, max_size=30))
def test_a_pattern_matches_what_its_regular_expression_does(pieces, names):
    meaning = re.compile("".join(map(PIECES.get, pieces)))
    paths = [f"/top/{name}" for name in names]
    wanted = [path for path in paths if meaning.fullmatch(path[5:])]
    assert matching("/T?p/" + "".join(pieces), [*paths, "/top/a/b"]) == wanted


@pytest.mark.parametrize("piece", ["*a", "{a,aa}", "*?"])
def test_a_pattern_that_would_make_a_backtracker_run_for_years(piece):
    assert matching("/" + piece * 40 + "b", ["/" + "a" * 64]) == []
