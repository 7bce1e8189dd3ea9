"""Edits to a playing patch of 50 nodes, on JACK: how soon each is heard, and what they leave."""

import statistics

import psutil

from bench.rigs import fresh_home, jack_server
from sideman.engine.runtime.monitor import Monitor
from stack import eventually

FILTERS = ("highpass", "bandpass", "notch", "bell", "ladder", "comb", "phaser", "drive", "lowpass")
STRIP = """\
  osc{n}: {{type: saw, freq: {hertz}, level: -30dB}}
  lfo{n}: {{type: lfo}}
  tone{n}: {{type: lowpass, in: osc{n}, cutoff: {{mod: {{lfo{n}: 1oct}}}}}}
  shape{n}: {{type: expr, in: tone{n}, formula: tanh(in)}}
  pan{n}: {{type: pan, in: shape{n}}}
"""
PATCH = f"""\
nodes:
  keys:
    voices: 8
    nodes:
      osc: {{type: saw, freq: note.freq, level: -24dB}}
      env: {{type: adsr, gate: note.gate}}
      tone: {{type: lowpass, in: osc}}
      amp: {{type: vca, in: tone, amount: env}}
      place: {{type: pan, in: amp}}
    out: place
{"".join(STRIP.format(n=n, hertz=110 + 55 * n) for n in range(8))}\
  mix: {{type: gain, in: [keys, {", ".join(f"pan{n}" for n in range(8))}]}}
  squeeze: {{type: compressor, in: mix}}
  echo: {{type: delay, in: squeeze}}
  room: {{type: reverb, in: echo}}
  level: {{type: gain, in: room}}
out: level
"""


def milliseconds_until_heard(home, monitor, **change):
    """On the audio clock, from before the command to the frame at which its fade begins."""
    home.client.changes()
    began = monitor.count("frame") / monitor.count("rate")
    home.client.ask("edit", **change)
    edits = eventually(lambda: [c for c in home.client.changes() if c["path"] == "/sideman/edit"])
    home.wait_seconds(0.05)
    return 1000 * (edits[0]["seconds"] - began)


def megabytes(home):
    engine = psutil.Process(home.status()["pid"])
    return [
        sum(each.memory_info().rss for each in group) / 1e6
        for group in ([engine], engine.children())
    ]


def distinct_changes(home, numbers):
    for number in numbers:
        if number % 4:
            formula = f"tanh(in * {1 + number / 1000})"
            home.client.ask("edit", rewire={f"shape{number % 8}/formula": formula})
        else:
            home.client.ask("goto", song=number // 4 % 2 + 1)
    eventually(lambda: home.status()["ringing"] == 0)


def main():
    with jack_server(), fresh_home() as home:
        (home.path / "song.yaml").write_text(PATCH)
        (home.path / "show.yaml").write_text("songs: [{patch: song.yaml}, {patch: song.yaml}]")
        home.play(home.path / "show.yaml", "--device", "system")
        home.client.ask("note", notes=[48, 55, 60, 64], duration=100)
        monitor, cached = Monitor.attach(home.status()["monitor"]), home.path / "cache"
        times = []
        for n, kind in enumerate(FILTERS):
            for change in (
                {"replace": {f"tone{n % 8}": {"type": kind, "in": f"osc{n % 8}"}}},
                {"replace": {"keys/tone": {"type": kind.replace("lowpass", "fold"), "in": "osc"}}},
                {"rewire": {f"shape{n % 8}/formula": f"tanh(in * {n + 2})"}},
            ):
                before = len(list(cached.iterdir()))
                heard = milliseconds_until_heard(home, monitor, **change)
                times += [heard] * (len(list(cached.iterdir())) > before)
        spread = f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"
        print(f"  {len(times)} edits that compiled: {spread}")

        distinct_changes(home, range(200))
        before = megabytes(home)
        distinct_changes(home, range(200, 1200))
        engine, others = (now - then for now, then in zip(megabytes(home), before, strict=True))
        status = home.status()
        print(f"  1,000 edits and song changes: engine {engine:+.0f} MB, worker {others:+.0f} MB")
        print(f"  {status['blocks']} blocks, {status['late_blocks']} late, {status['xruns']} xruns")
