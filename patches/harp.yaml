format: 1
description: Plucked strings that ring on after the key.

nodes:
  voice:
    voices: 16
    nodes:
      string:
        type: pluck
        gate: note.gate
        freq: note.freq
        decay: 6s
        release: 1.5s
        brightness: {value: 15%, mod: {note.velocity: 35%}}
        level: {value: -26dB, mod: {note.velocity: 18dB}}
      side:  {type: expr, formula: (note.key - 60) / 48}
      place: {type: pan, in: string, position: side}
    out: place
  thud:  {type: highpass, in: voice, cutoff: 50Hz}
  body:  {type: eq, in: thud, low_mid: 3dB, low_mid_freq: 220Hz, high: -6dB, high_freq: 4kHz}
  room:  {type: hall, in: body, decay: 2.4s, mix: 22%}
  level: {type: gain, in: room, gain: 0dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 72, path: voice/string/release, min: 100ms, max: 6s}
  - {cc: 74, path: voice/string/brightness, max: 65%}
  - {cc: 91, path: room/mix}
