format: 1
description: A wide, slow supersaw pad in a hall.

nodes:
  voice:
    voices: 12
    nodes:
      saws:   {type: unison, freq: note.freq, detune: 18cents, level: -12dB}
      swell:  {type: adsr, gate: note.gate, attack: 1.5s, decay: 6s, sustain: 50%, release: 3s}
      drift:  {type: lfo, rate: 0.17Hz}
      filter:
        type: lowpass
        in: saws
        cutoff: {value: 700Hz, mod: {swell: 1.5oct, drift: 0.3oct, note.velocity: 1oct}}
      env:    {type: adsr, gate: note.gate, attack: 500ms, sustain: 100%, release: 3s}
      amp:    {type: vca, in: filter, amount: env}
    out: amp
  thin:  {type: highpass, in: voice, cutoff: 60Hz}
  room:  {type: hall, in: thin, decay: 4s, mix: 30%}
  level: {type: gain, in: room, gain: -2.5dB}
out: level

midi:
  - {cc: 1, path: voice/saws/detune, min: 18cents, max: 60cents}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 72, path: voice/env/release, min: 100ms, max: 10s}
  - {cc: 73, path: voice/env/attack, min: 5ms, max: 4s}
  - {cc: 74, path: voice/filter/cutoff, min: 100Hz, max: 4kHz}
  - {cc: 91, path: room/mix}
