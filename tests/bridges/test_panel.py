"""The panel in headless Chromium."""

import http.server
import shutil
import threading
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from sideman.engine.commands.client import Client
from sideman.engine.commands.table import Caller
from stack import PATIENCE, eventually, stop
from support import EXAMPLES, db, example, level_at, rms

DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]

expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture
def browser():
    """Not shared, because Playwright's event loop would be in the way of other tests' own."""
    with sync_playwright() as playwright:
        with closing(
            playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        ) as made:
            yield made


@pytest.fixture
def panel(home, browser):
    faults, asked = [], []

    def opened(patch, size=DESKTOP, script=""):
        home.player = home.play(patch)
        page = browser.new_context(viewport=size, has_touch=True).new_page()
        page.on("pageerror", faults.append)
        page.on("request", lambda request: asked.append(request.url))
        page.add_init_script(script)
        page.goto(home.status()["panel"]["url"])
        expect(page.locator("#master .readout")).to_have_value("0 dB")
        return page

    yield opened
    assert faults == [] and {urlsplit(url).hostname for url in asked} <= {"127.0.0.1", "localhost"}


def slider(page, name):
    return page.get_by_role("slider", name=name, exact=True)


def centre(locator):
    locator.scroll_into_view_if_needed()
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_knobs_by_mouse_keys_and_typing_and_what_claude_does(home, panel):
    page = panel(EXAMPLES / "synth.yaml")
    cutoff, field = (
        slider(page, "lead filter cutoff"),
        page.get_by_label("Type lead filter cutoff", exact=True),
    )
    x, y = centre(cutoff)
    page.mouse.move(x, y), page.mouse.down(), page.mouse.move(x, y - 22), page.mouse.up()
    eventually(lambda: home.value("cutoff") == pytest.approx(1200 * 1000**0.1, rel=0.01))
    cutoff.press("End")
    expect(field).to_have_value("20 kHz")
    field.fill("A4"), field.press("Enter")
    expect(cutoff).to_have_attribute("aria-valuenow", "440")
    field.fill("loud"), field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("not a frequency")
    page.get_by_role("button", name="Undo").click()
    expect(field).to_have_value("20 kHz")

    claude = Client(home.path, Caller("mcp"))
    claude.ask("set", values={"cutoff": "100Hz"}, over="5min")
    expect(page.locator("#calls")).to_contain_text("set cutoff 100Hz over 5min")
    expect(cutoff).to_have_class("knob ramping")
    expect(page.locator("#pending")).to_contain_text("moving")
    cutoff.press("Home")
    expect(cutoff).to_have_class("knob")
    page.get_by_role("button", name="Show", exact=True).click()
    eventually(lambda: home.value("show") == 1)
    claude.call("load", {"patch": "keys"})
    expect(page.locator("#calls .refused")).to_contain_text("show mode")

    page.get_by_role("button", name="Learn").click()
    slider(page, "room mix").click()
    expect(page.locator("#warnings")).to_contain_text("Move a MIDI control for path: room/mix")
    page.get_by_role("button", name="Learn").click()
    eventually(lambda: "learning" not in home.status())
    page.get_by_role("button", name="Signal flow").click()
    names = page.locator("#flow g text:first-of-type").all_text_contents()
    assert {"lead/osc", "echo", "room", "out"} < set(names)
    assert page.locator("#flow .follows").count() == 2


def test_a_resting_finger_outlasts_an_edit_and_goes_on_from_where_the_value_is(home, panel):
    page = panel(EXAMPLES / "synth.yaml")
    x, y = centre(mix := slider(page, "room mix"))
    page.mouse.move(x, y), page.mouse.down(), page.mouse.move(x + 1, y - 1)
    eventually(lambda: home.value("room/mix") > 0.25)
    home.client.ask("edit", add={"g": "{type: vca, in: room}"}, rewire={"out": "g"})
    home.client.ask("set", values={"room/mix": 0.9})
    expect(mix).to_have_attribute("aria-valuenow", "0.9")
    page.wait_for_timeout(250)
    page.mouse.move(x + 1, y + 21)
    eventually(lambda: home.value("room/mix") == pytest.approx(0.8))
    page.mouse.up()
    expect(slider(page, "g amount")).to_be_attached()


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_show_from_either_size_of_screen(home, panel, size):
    page = panel("songwriter", size)
    button = partial(page.get_by_role, "button", exact=True)
    sizes = page.evaluate("""[...document.querySelectorAll("button, select, [role=slider]")]
        .map(each => each.getBoundingClientRect()).filter(box => box.width)
        .map(box => [Math.min(box.width, box.height), box.right])""")
    assert (
        min(side for side, _ in sizes) >= 44 and max(right for _, right in sizes) <= size["width"]
    )
    expect(button(name="Panic")).to_be_in_viewport(ratio=1)

    button(name="talking").tap()
    eventually(lambda: home.value("voice/room/mix") == 0)
    page.reload()
    expect(button(name="talking")).to_have_attribute("aria-pressed", "true")
    slider(page, "morph").press("End")
    eventually(lambda: home.value("voice/room/mix") == 0.15)
    page.locator("#perform").get_by_role("button", name="loop record").tap()
    expect(page.locator("#perform output").first).to_have_text("recording")
    page.get_by_label("Capture a scene as").fill("mine")
    page.keyboard.press("Enter")
    expect(button(name="mine")).to_be_visible()

    if size is PHONE:
        button(name="Stage").tap()
    expect(page.locator("#notes")).to_have_text("No click. Capo 2.")
    button(name="Next").tap()
    expect(page.locator("h1")).to_have_text("Round and Round")
    button(name="Start").tap()
    expect(button(name="Start")).to_have_attribute("aria-pressed", "true")
    expect(page.locator("#health")).to_contain_text("xruns")
    button(name="Panic").tap()
    eventually(lambda: not home.status()["running"])


def test_several_fingers_at_once(home, panel):
    page = panel(EXAMPLES / "synth.yaml")
    screen = page.context.new_cdp_session(page)
    knobs = [centre(slider(page, f"lead filter {name}")) for name in ("cutoff", "q")]
    keys = [centre(page.locator(f'[data-key="{key}"]')) for key in (49, 54)]

    def touch(kind, points):
        fingers = [{"x": x, "y": y, "id": n} for n, (x, y) in enumerate(points)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})

    touch("touchStart", knobs + keys)
    touch("touchMove", [(knobs[0][0], knobs[0][1] - 40), (knobs[1][0], knobs[1][1] + 40), *keys])
    eventually(
        lambda: home.value("cutoff") > 3000 and home.value("q") < 1 and home.status()["voices"] == 2
    )
    touch("touchEnd", [])
    eventually(lambda: home.status()["voices"] == 0)
    page.keyboard.down("a")
    eventually(lambda: home.status()["voices"] == 1)
    eventually(
        lambda: page.evaluate("""() => { const { width, height } = spectrum;
        const row = spectrum.getContext("2d").getImageData(0, height * 0.6, width, 1).data;
        return row.some((shade, n) => n % 4 === 0 && shade > 200); }""")
    )
    page.close()
    eventually(lambda: home.status()["voices"] == 0)


def test_it_follows_a_reload_keeps_names_as_text_and_reconnects(home, panel):
    (file := Path("mine.yaml")).write_text(example("mixer"))
    page, name = panel(file), "<img src>"
    file.write_text(
        example("mixer").replace("Mixer\n", f"{name}\n").replace("Channel 2", f"'{name}'")
        + f"scenes: {{'{name}': {{}}}}\ncontrols: {{way: {{choices: ['{name}', b]}}}}"
    )
    expect(page.locator("summary").last).to_contain_text("<img")
    expect(page.locator("[data-scene]")).to_have_text(name)
    assert page.locator("img").count() == 0

    port = home.status()["panel"]["port"]
    stop(home.player)
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    home.play("keys", "--http-port", port)
    expect(page.locator("h1")).to_have_text("keys")
    expect(page.get_by_text("Reconnecting")).to_be_hidden()
    page.get_by_label("room bypass").click()
    eventually(lambda: home.value("room/bypass") == 1)


def test_the_monitor_plays_the_output(panel):
    spy = """
        window.played = [];
        const start = AudioBufferSourceNode.prototype.start;
        AudioBufferSourceNode.prototype.start = function (when) {
            played.push([Math.round(when * 48000), [...this.buffer.getChannelData(1)]]);
            start.call(this, when);
        };
    """
    Path("tone.yaml").write_text("nodes: {o: {type: sine, freq: 1kHz, level: -12dB}}\nout: o")
    page = panel("tone.yaml", script=spy)
    page.get_by_role("button", name="Monitor").click()

    def joined_run():
        """Ten pieces that were queued with no gap between them."""
        last = page.evaluate("played.slice(-10)")
        ends = [start + len(samples) for start, samples in last]
        return len(last) == 10 and [start for start, _ in last[1:]] == ends[:-1] and last

    audio = np.concatenate([samples for _, samples in eventually(joined_run)])
    assert db(level_at(audio, 1000)) == pytest.approx(-12, abs=0.05)
    assert db(rms(audio) * np.sqrt(2)) == pytest.approx(-12, abs=0.1)


def test_another_website_can_neither_read_nor_change(home, panel):
    page = panel(EXAMPLES / "synth.yaml")
    url = home.status()["panel"]["url"]
    attempts = """async (url) => {
        const set = `${url}sideman/master?value=-40`, outcomes = [];
        const ended = (target, ...names) => new Promise(
            done => names.map(name => target.addEventListener(name, () => done(name))));
        for (const path of ["", "%20panel/socket", "%20panel/audio"]) {
            const socket = new WebSocket(url.replace("http", "ws") + path);
            outcomes.push(await ended(socket, "open", "error"));
        }
        outcomes.push(await fetch(`${url}JSON`).then(() => "read", () => "error"));
        await fetch(set, { mode: "no-cors", referrerPolicy: "no-referrer" }).catch(() => {});
        const image = Object.assign(new Image(), { referrerPolicy: "no-referrer", src: set });
        await ended(image, "load", "error");
        document.body.innerHTML = `<iframe name=f></iframe>
            <form target=f action="${url}sideman/master"><input name=value value=-40></form>`;
        document.forms[0].submit();
        await ended(document.querySelector("iframe"), "load");
        return outcomes;
    }"""
    with http.server.ThreadingHTTPServer(
        ("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler
    ) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        for host in ("127.0.0.1", "localhost"):
            page.goto(f"http://{host}:{site.server_port}/")
            assert page.evaluate(attempts, url) == ["error"] * 4
            page.evaluate("url => { location = url }", f"{url}sideman/master?value=-40")
            expect(page.locator("body")).to_contain_text("other websites are refused")
        site.shutdown()
    assert home.value("master") == 0
