format: 1
description: A worn tape echo for the live input. At full feedback it saturates, and never blasts.

nodes:
  throw: {type: gain, in: input, gain: -6dB}
  waver: {type: lfo, rate: 0.7Hz}
  tape:
    type: delay
    in: [throw, again]
    time: {value: 1/8D, mod: {waver: 0.4ms}}
    feedback: 0%
    mix: 100%
    low_cut: 150Hz
    high_cut: 2.5kHz
  heads: {type: drive, in: tape, drive: 12dB, level: -12dB}
  again: {type: gain, in: heads, gain: {value: -3dB, max: 4dB}}
  room:  {type: plate, in: heads, decay: 2.2s, mix: 25%}
  level: {type: gain, in: [input, room], gain: -1dB}
out: level

midi:
  - {cc: 1, path: again/gain, min: -12dB, max: 4dB}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 11, path: throw/gain, max: 0dB}
  - {cc: 12, path: tape/time, min: 60ms, max: 900ms}
  - {cc: 74, path: tape/high_cut, min: 500Hz, max: 8kHz}
  - {cc: 91, path: room/mix}
