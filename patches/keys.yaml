format: 1
description: Soft sixteen-voice keys that brighten as you dig in.

nodes:
  voice:
    voices: 16
    nodes:
      body:   {type: sine, freq: note.freq, level: -18dB}
      edge:   {type: saw, freq: note.freq, level: -22dB}
      strike: {type: adsr, gate: note.gate, attack: 2ms, decay: 2s, sustain: 10%, release: 500ms}
      filter:
        type: lowpass
        in: edge
        cutoff: {value: 400Hz, mod: {strike: 1.5oct, note.velocity: 1.5oct}}
      env:    {type: adsr, gate: note.gate, attack: 3ms, decay: 6s, sustain: 25%, release: 500ms}
      amp:    {type: vca, in: [body, filter], amount: env}
      touch:  {type: vca, in: amp, amount: {value: 20%, mod: {note.velocity: 80%}}}
    out: touch
  room: {type: reverb, in: voice, decay: 1.8s, mix: 20%}
  level: {type: gain, in: room, gain: 3dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 74, path: voice/filter/cutoff, min: 100Hz, max: 3kHz}
  - {cc: 91, path: room/mix}
