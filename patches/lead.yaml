format: 1
description: A singing hard-sync lead with a ping-pong echo. The wheel adds vibrato.

nodes:
  voice:
    mode: mono
    nodes:
      slide:   {type: glide, in: note.freq, time: 40ms}
      vibrato: {type: lfo, rate: 5.5Hz}
      sweep:   {type: adsr, gate: note.gate, attack: 20ms, decay: 1.5s, sustain: 15%, release: 1s}
      osc:
        type: sync
        freq: {from: slide, mod: {vibrato: 3cents}}
        ratio: {value: 1.3, mod: {sweep: 2.5}}
        level: -12dB
      filter:  {type: lowpass, in: osc, cutoff: 4kHz}
      env:     {type: adsr, gate: note.gate, attack: 5ms, sustain: 85%, release: 250ms}
      amp:     {type: vca, in: filter, amount: env}
    out: amp
  echo:  {type: delay, in: voice, time: 1/8D, feedback: 40%, mix: 22%, high_cut: 3kHz, ping_pong: on}
  room:  {type: plate, in: echo, mix: 18%}
  level: {type: gain, in: room, gain: -1dB}
out: level

midi:
  - {cc: 1, path: voice/osc/freq/mod/vibrato, min: 3cents, max: 50cents}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 71, path: voice/osc/ratio, min: 1, max: 6}
  - {cc: 74, path: voice/filter/cutoff, min: 300Hz, max: 12kHz}
  - {cc: 91, path: room/mix}
  - {cc: 94, path: echo/mix, max: 50%}
