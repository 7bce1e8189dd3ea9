format: 1
description: A soft bell that strikes itself.
controls:
  pitch: {value: D5, min: 100Hz, max: 4kHz}
  rate: {value: 8beats, min: 0.005Hz, max: 20Hz}
nodes:
  clock:   {type: lfo, rate: rate, shape: square}
  ring:    {type: adsr, gate: clock, attack: 4ms, decay: 5s, sustain: 0%, release: 3s}
  tone:    {type: sine, freq: pitch, level: -19dB}
  amp:     {type: vca, in: tone, amount: ring}
  place:   {type: pan, in: amp}
out: place
