import json

import pytest

from sideman.engine.values.errors import SidemanError
from support import Rig


def patch(formula, more=""):
    node = f"{{type: expr, formula: {json.dumps(formula)}{more}}}"
    return f"controls: {{Depth: 0.5}}\nnodes:\n  it: {node}\nout: it"


@pytest.mark.parametrize(
    ("formula", "value"),
    [
        ("1 + 2 * 3 - 4 / 8", 6.5),
        ("2 ^ 3 ** 2", 512),
        ("-2 ^ 2 + (-2) ^ 3", -12),
        ("-7 % 3 + floor(-0.5)", 1),
        ("(1 < 2) + (2 <= 1) + (3 != 3)", 1),
        ("clamp(DEPTH * 10, 0, 4) + max(1, 2) + abs(-1e-1)", 6.1),
        ("hz(81) * amp(-20) + db(0.1)", 68),
        ("log(exp(2)) + log2(8) + sqrt(9) + mix(0, 4, .25)", 9),
        ("1" + " + 1" * 240, 241),
        ("1e999 * 1e999", 0),
    ],
)
def test_arithmetic(formula, value):
    assert Rig(patch(formula), raw=True).frames(1)[0, 0] == pytest.approx(value, rel=1e-5)


def test_a_key_with_a_value_is_a_live_parameter():
    rig = Rig(patch("amount * depth", ", amount: 3"), raw=True)
    assert rig.frames(1)[0, 0] == 1.5
    rig.set("it/amount", 40)
    assert rig.seconds(0.1)[-1] == 20


@pytest.mark.parametrize(
    ("formula", "said"),
    [
        ("tan(1)", "Did you mean 'tanh'?"),
        ("dept * 2", "Did you mean 'Depth'?"),
        ("(1 + 2", "')' belongs at the end"),
        ("1 2", "an operator belongs before '2'"),
        ("min(1)", "',' belongs before ')'"),
        ("1 *", "a number or a name belongs at the end"),
        ("__import__('os').system('true')", "there is no function"),
        ("[x for x in 1]", "a number or a name belongs before '['"),
        ("(" * 400 + "1" + ")" * 400, "nested"),
        ("1+" * 600 + "1", "characters long"),
        ("type + 1", "a key of every node"),
        ("\N{SUPERSCRIPT TWO} + 1", "nothing is called"),
    ],
    ids=lambda text: text[:20],
)
def test_a_slip_is_explained_on_its_line(formula, said):
    with pytest.raises(SidemanError) as refusal:
        Rig(patch(formula))
    (problem,) = refusal.value.problems
    assert problem.line == 3
    assert said in str(problem)
