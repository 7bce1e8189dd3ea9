format: 1
description: >-
  An analogue drum machine on the General MIDI keys: kick C2, snare D2, hats F#2 and A#2,
  toms F2, G2, A2, B2 and C3, crash C#3.

nodes:
  kick:
    voices: 2
    notes: {keys: [B1, C2]}
    nodes:
      drum:  {type: kick, gate: note.gate, level: -5dB}
      touch: {type: vca, in: drum, amount: note.velocity}
    out: touch
  snare:
    voices: 2
    notes: {keys: [C#2, E2]}
    nodes:
      drum:  {type: snare, gate: note.gate, level: -5dB}
      touch: {type: vca, in: drum, amount: note.velocity}
    out: touch
  # One voice, so that a closed hat chokes an open one. The keys between the hats are toms.
  hats:
    mode: mono
    notes: {keys: [F#2, A#2]}
    nodes:
      struck: {type: expr, formula: note.gate * (note.key % 2 == 0)}
      length: {type: expr, formula: "if(note.key > 45, open, closed)", open: 900ms, closed: 120ms}
      drum:   {type: hat, gate: struck, decay: length, level: -12dB}
      touch:  {type: vca, in: drum, amount: note.velocity}
      place:  {type: pan, in: touch, position: 0.3}
    out: place
  toms:
    nodes:
      floor: {use: parts/tom.yaml, notes: {keys: [F2, F2]}}
      low:   {use: parts/tom.yaml, notes: {keys: [G2, G2]}}
      mid:   {use: parts/tom.yaml, notes: {keys: [A2, A2]}}
      high:  {use: parts/tom.yaml, notes: {keys: [B2, C3]}}
    out: [floor, low, mid, high]
  crash:
    voices: 2
    notes: {keys: [C#3, C#3]}
    nodes:
      drum:  {type: hat, gate: note.gate, freq: 4kHz, decay: 3s, metal: 35%, level: -16dB}
      touch: {type: vca, in: drum, amount: note.velocity}
      place: {type: pan, in: touch, position: -0.4}
    out: place
  room:  {type: reverb, in: {snare: -14dB, toms: -14dB, hats: -24dB, crash: -18dB}, decay: 900ms, mix: 100%}
  glue:  {type: compressor, in: [kick, snare, hats, toms, crash, room], threshold: -16dB, ratio: 2:1}
  level: {type: gain, in: glue, gain: 2dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 72, path: kick/drum/decay, min: 150ms, max: 2s}
  - {cc: 74, path: snare/drum/snap}
  - {cc: 91, path: room/in/snare, max: 0dB}
