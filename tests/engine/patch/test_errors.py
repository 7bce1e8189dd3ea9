"""Patches as people really type and save them."""

import pytest

from sideman.engine.patch.resolve import read_patch
from sideman.engine.values.errors import SidemanError
from support import Rig, example, source


def problems(patch, folder="."):
    with pytest.raises(SidemanError) as refusal:
        read_patch(source(patch, folder))
    return [str(problem).removeprefix("<text>:") for problem in refusal.value.problems]


def with_node(node):
    return f"nodes:\n  osc: {{type: saw}}\n  it: {node}\nout: it\n"


def test_yaml_traps_mean_what_a_musician_meant():
    rig = Rig("""
        name: 808
        controls: {mode: {type: choice, choices: [on, off, auto], value: off}}
        nodes:
          env: {type: adsr, attack: 1e-3}
          comp: {type: compressor, in: env, ratio: 4:1}
          no: {type: gain, in: comp, gain: -.5, mute: on}
        out: no
    """)
    paths = ["/808/env/attack", "/808/comp/ratio", "/808/no/gain", "/808/no/mute", "/808/mode"]
    readings = rig.do("get", paths=paths)["values"]
    assert [each["value"] for each in readings] == [0.001, 4, -0.5, 1, 1]
    assert readings[-1]["display"] == "off"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("type: saw", "Type: Saw"),
        lambda text: text.replace("1.2kHz", "1.2 KHZ"),
        lambda text: text.replace("\n", " \t\n", 3),
        lambda text: f"---\n{text}\n...\n",
    ],
    ids=["BOM", "CRLF", "UTF-16", "capitals", "unit", "trailing space", "markers"],
)
def test_a_file_as_people_save_it_sounds_like_the_clean_one(saved):
    def sound(text):
        rig = Rig(text)
        rig.do("note", notes=["C4"])
        return rig.frames(4800)

    assert saved(example("synth")) != example("synth")
    assert (sound(saved(example("synth"))) == sound(example("synth"))).all()


@pytest.mark.parametrize(
    ("node", "said"),
    [
        ("{type: lowpass, in: osc, cutof: 1kHz}", "Did you mean 'cutoff'?"),
        ("{type: lowpas, in: osc}", "Did you mean 'lowpass'?"),
        ("{tpye: lowpass, in: osc}", "Did you mean 'type'?"),
        ("{type: lowpass, in: ocs}", "Did you mean 'osc'?"),
        ("{type: lowpass, in: osc, cutoff: 1,5kHz}", "Did you mean '1.5kHz'?"),
        ("{type: lowpass, in: osc, cutoff:800}", "Did you mean 'cutoff: 800'?"),
        ("{type: lowpass, in: osc, cutoff: .nan}", "is not a frequency"),
        ("{type: lowpass, in: osc, cutoff: 0}", "It takes 20 Hz to 20 kHz"),
        ("{type: lowpass, in: osc, cutoff: 30kHz}", "out of range"),
        ("{type: lowpass, in: osc, cutoff: -6dB}", "is a level, not a frequency"),
        ("{type: lowpass}", "needs 'in'"),
        ("{type: reverb, in: osc, mix: 30}", "Did you mean '30%'?"),
        ("{type: adsr, attack: 10}", "Did you mean '10ms'?"),
        ("{type: sine, freq: note.freq}", "only in a polyphonic group"),
        ("{type: gain, in: [osc, it]}", "must pass through the 'in' of a delay"),
        ("{type: lfo, shape: sqare}", "Did you mean 'square'?"),
        ("{voices: 9999, nodes: {a: {type: saw}}, out: a}", "from 1 to 512"),
        ("{use: nowhere.yaml}", "there is no patch file"),
    ],
)
def test_a_slip_gets_its_line_and_cause(node, said):
    (problem,) = problems(with_node(node))
    assert problem.startswith("3: ")
    assert said in problem


@pytest.mark.parametrize(
    ("patch", "line", "said"),
    [
        ("nodes:\n  a: {type: saw}\n  a: {type: sine}\nout: a", 3, "also on line 2"),
        ("nodes:\n  a b: {type: saw}\n  A_B: {type: sine}\nout: a b", 3, "used twice"),
        ("nodes:\n  a:\n\ttype: saw\nout: a", 3, "Indent with spaces"),
        ("nodes:\n  input: {type: saw}\n  a: {type: saw}\nout: a", 2, "reserved"),
        ("name: sideman\nnodes: {a: {type: saw}}\nout: a", 1, "reserved"),
        ("format: 2\nnodes: {a: {type: saw}}\nout: a", 1, "Upgrade Sideman"),
        ("nodes: {a: {type: saw}}\nout: a\nmidi: [{cc: 1, path: a/frq}]", 3, "a/freq"),
        ("nodes: {a: {type: saw}}\nout: a\n---\nout: b", 4, "second YAML document"),
        ("", 1, "empty"),
        ("# caf\xe9".encode("latin-1"), 1, "UTF-8"),
        ("nodes: " + "[" * 5000, 1, "nest"),
        ("nodes: &a [*a]", 1, "'&a'"),
    ],
)
def test_a_bad_file_gets_its_line_and_cause(patch, line, said):
    (problem,) = problems(patch)
    assert problem.startswith(f"{line}: ")
    assert said in problem


def test_all_errors_come_in_one_pass():
    text = example("synth")
    for right, wrong in [
        ("saw", "sw"),
        ("q: 2", "qq: 2"),
        ("2.5s", "2.5Hz"),
        ("cc: 91", "cc: 191"),
    ]:
        text = text.replace(right, wrong)
    assert [problem.partition(":")[0] for problem in problems(text)] == ["9", "15", "20", "25"]


def test_a_cycle_may_not_cross_the_edge_of_voices():
    patch = """
        nodes:
          v: {voices: 2, nodes: {a: {type: vca, in: echo}}, out: a}
          echo: {type: delay, in: v}
        out: echo
    """
    assert "crosses the edge of its voices" in problems(patch)[0]


def test_an_alias_bomb_is_refused():
    levels = [f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]" for n in range(40)]
    assert "over 200000 items" in problems("\n".join(["a0: &a0 [x]", *levels]))[-1]


def test_an_error_in_an_included_file_names_that_file(tmp_path):
    (tmp_path / "part.yaml").write_text("nodes:\n  again: {use: part.yaml}\nout: again")
    (problem,) = problems(with_node("{use: part.yaml}"), tmp_path)
    assert problem.startswith(f"{tmp_path / 'part.yaml'}:2: ")
    assert "would include itself" in problem


def test_includes_that_multiply_are_refused(tmp_path):
    for depth in range(12):
        uses = ", ".join(f"n{n}: {{use: {depth + 1}.yaml}}" for n in range(10))
        (tmp_path / f"{depth}.yaml").write_text(f"nodes: {{{uses}}}\nout: n0")
    (tmp_path / "12.yaml").write_text("nodes: {a: {type: saw}}\nout: a")
    assert "over 2000 nodes" in problems("use: 0.yaml", tmp_path)[-1]


def test_delays_too_large_for_memory_are_refused():
    group = "{voices: 512, nodes: {a: {type: delay, in: note.gate, longest: 60s}}, out: a}"
    with pytest.raises(SidemanError, match="over the limit"):
        Rig(with_node(group))
