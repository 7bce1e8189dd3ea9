format: 1
description: Electric piano over a pad.
nodes:
  piano: {use: epiano}
  pad:   {use: pad}
out: {piano: 0dB, pad: -12dB}
scenes:
  verse:  {out/pad: -30dB, piano/room/mix: 15%}
  chorus: {out/pad: -5dB, piano/room/mix: 25%}
midi:
  - {cc: 1, path: morph}
