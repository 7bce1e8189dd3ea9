format: 1
description: An FM electric piano that barks when you dig in.

nodes:
  voice:
    voices: 16
    nodes:
      touch:  {type: expr, formula: 0.15 + 0.85 * note.velocity ^ 2}
      bark:   {type: adsr, gate: note.gate, attack: 0, decay: 5s, sustain: 15%, release: 600ms}
      ping:   {type: adsr, gate: note.gate, attack: 0, decay: 500ms, sustain: 0%, release: 300ms}
      reed:   {type: fm, freq: note.freq, feedback: 20%}
      tine:   {type: fm, freq: note.freq, ratio: 14}
      strike: {type: expr, formula: (reed * bark + 0.12 * tine * ping) * touch}
      body:   {type: fm, in: strike, freq: note.freq, index: 2.2, level: -12dB}
      env:    {type: adsr, gate: note.gate, attack: 2ms, decay: 14s, sustain: 0%, release: 350ms}
      amp:    {type: expr, formula: body * env * touch}
    out: amp
  centre:  {type: dc_block, in: voice}
  shimmer: {type: chorus, in: centre, mix: 30%}
  pulse:   {type: tremolo, in: shimmer, rate: 4.5Hz, depth: 0%}
  room:    {type: plate, in: pulse, decay: 1.6s, mix: 15%}
  level:   {type: gain, in: room, gain: -3dB}
out: level

midi:
  - {cc: 1, path: pulse/depth, max: 70%}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 74, path: voice/body/index, min: 0.5, max: 5}
  - {cc: 91, path: room/mix}
  - {cc: 93, path: shimmer/mix, max: 50%}
