format: 1
description: A dark drone on D that shifts by itself, with wind and a shimmer an octave up.

controls:
  pitch: {value: D2, min: A0, max: A3, words: [higher, lower]}

nodes:
  slow:   {type: lfo, rate: 0.023Hz}
  slower: {type: lfo, rate: 0.017Hz, phase: 60%}
  fifth:  {type: expr, formula: pitch * 3}
  root:
    type: wavetable
    bank: sweep
    freq: pitch
    position: {value: 35%, mod: {slow: 30%}}
    level: -10dB
  choir:  {type: unison, freq: fifth, detune: 9cents, level: -22dB}
  mouth:  {type: formant, in: choir, vowel: {value: 3.4, mod: {slower: 0.6}}, q: 5}
  air:    {type: noise, colour: pink, level: -14dB}
  gusts:  {type: sample_hold, rate: 0.2Hz, glide: 3s}
  wind:   {type: bandpass, in: air, cutoff: {value: 700Hz, mod: {gusts: 1.5oct}}, q: 4}
  filter: {type: lowpass, in: [root, mouth, wind], cutoff: 2.5kHz}
  halo:   {type: pitch_shift, in: filter, shift: 1oct}
  room:   {type: hall, in: {filter: 0dB, halo: -12dB}, decay: 12s, mix: 60%}
  level:  {type: gain, in: room, gain: 3dB}
out: level

midi:
  - {cc: 1, path: room/in/halo, max: 0dB}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 74, path: filter/cutoff, min: 150Hz, max: 8kHz}
  - {cc: 91, path: room/mix}
