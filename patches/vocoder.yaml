format: 1
description: Hold a chord and speak into input 1.

nodes:
  voice:
    voices: 8
    nodes:
      osc:    {type: saw, freq: note.freq, level: -17dB}
      breath: {type: noise, level: -34dB}
      env:    {type: adsr, gate: note.gate, attack: 10ms, sustain: 100%, release: 200ms}
      amp:    {type: vca, in: [osc, breath], amount: env}
    out: amp
  rumble:  {type: highpass, in: input.1, cutoff: 90Hz}
  comp:    {type: compressor, in: rumble, threshold: -24dB, ratio: 4:1, attack: 3ms, makeup: 8dB}
  robot:   {type: vocoder, in: comp, carrier: voice}
  shimmer: {type: chorus, in: robot, mix: 35%}
  room:    {type: reverb, in: shimmer, decay: 1.2s, mix: 12%}
  level:   {type: gain, in: room, gain: 2dB}
out: level

midi:
  - {cc: 1, path: robot/shift, min: 0st, max: 7st}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 72, path: robot/release, min: 15ms, max: 1s}
  - {cc: 91, path: room/mix, max: 60%}
