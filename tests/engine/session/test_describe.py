import json

import pytest

from sideman.engine.commands.table import Caller
from sideman.engine.patch.source import bundled, bundled_shows
from sideman.tools.commands import TABLE
from support import Rig, example, midi

ALL = bundled() | bundled_shows()


def tokens(reply):
    return len(json.dumps(reply)) / 4


@pytest.mark.parametrize("name", ALL)
def test_a_bundled_patch_fits_on_one_page(name):
    described = Rig(ALL[name], inputs=8, outputs=4).claude("describe")
    assert tokens(described) < 2000 and "more" not in described


def test_it_has_macros_scenes_and_limits():
    described = Rig(example("vocal")).claude("describe")
    assert described["macros"] == [
        "space 20% (0% to 100%); words: wetter, drier, bigger, closer; moves hall/mix, hall/decay"
    ]
    assert (described["scenes"], described["locked"]) == (["verse", "chorus"], ["comp/*"])
    assert described["limits"]["echo/feedback"] == {"max": "70%"}


def test_like_groups_show_only_how_they_differ():
    rig = Rig(ALL["mixer"])
    rig.set("ch5/eq/low", "3dB")
    flow = rig.claude("describe")["flow"]
    assert [path for path in flow if path.endswith("/eq")] == ["ch1/eq", "ch5/eq"]
    assert "low 3 dB" in flow["ch5/eq"] and "otherwise like ch1" in flow["ch5"]


def test_each_client_is_told_once_of_what_the_player_changed():
    rig = Rig(example("synth"))

    def news(client):
        rig.seconds(0.01)
        return (
            TABLE["describe"].run({}, rig.session, Caller("mcp", name=client)).get("player_changed")
        )

    news("first"), news("second")
    midi(rig, "control_change", control=74, value=127)
    rig.claude("set", values={"room/mix": 0.5})
    assert rig.claude("describe", find="mix")["ok"]
    assert news("first") == ["lead/filter/cutoff 8 kHz (midi)"]
    assert (news("first"), news("second")) == (None, ["lead/filter/cutoff 8 kHz (midi)"])


def test_two_thousand_parameters_are_paged_and_searched():
    strips = {f"s{n}": f"{{type: eq, in: o, low: {n % 7}dB}}" for n in range(190)}
    nodes = "".join(f"  {name}: {entry}\n" for name, entry in strips.items())
    macros = "".join(f"  m{n}: {{words: [{'long ' * 9}]}}\n" for n in range(100))
    sends = ", ".join(f"{name}: -60dB" for name in strips)
    rig = Rig(
        f"controls:\n{macros}nodes:\n  o: {{type: saw}}\n{nodes}"
        f"  room: {{type: reverb, in: {{{sends}}}}}\nout: room"
    )
    assert len(rig.plan.surface.parameters) > 2000

    def pages(**arguments):
        replies = [rig.claude("describe", **arguments)]
        while "more" in replies[-1]:
            rig.do("set", values={f"{name}/high": len(replies) % 9 for name in strips})
            rig.seconds(0.01)
            replies.append(rig.claude("describe", page=len(replies) + 1, **arguments))
        assert max(map(tokens, replies)) < 2000
        return replies

    assert [name for page in pages() for name in page["flow"]] == ["o", *strips, "room", "out"]
    found = [each["path"] for page in pages(find="low_mid_q") for each in page["parameters"]]
    assert found == [f"/untitled/{name}/low_mid_q" for name in strips]
    assert pages(find="reverb decay")[0]["parameters"][0]["path"] == "/untitled/room/decay"
    assert "The last is" in rig.claude("describe", page=99)["error"]["hint"]
    assert tokens(rig.claude("get")) < 10_000 < tokens(rig.do("get"))
