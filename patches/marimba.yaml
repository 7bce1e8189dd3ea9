format: 1
description: Wooden bars under soft mallets.

nodes:
  voice:
    voices: 16
    nodes:
      length: {type: expr, formula: 2.2 * (261 / note.freq) ^ 0.6}
      bar:
        type: modal
        material: marimba
        gate: note.gate
        freq: note.freq
        decay: length
        brightness: {value: 10%, mod: {note.velocity: 40%}}
        level: {value: -24dB, mod: {note.velocity: 18dB}}
      side:   {type: expr, formula: (note.key - 60) / 48}
      place:  {type: pan, in: bar, position: side}
    out: place
  thud:   {type: highpass, in: voice, cutoff: 60Hz}
  mallet: {type: lowpass, in: thud, cutoff: 5kHz}
  room:   {type: reverb, in: mallet, decay: 1.4s, mix: 18%}
  level:  {type: gain, in: room, gain: -3.5dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 74, path: voice/bar/brightness, max: 60%}
  - {cc: 91, path: room/mix}
