format: 1
description: A round mono bass through a ladder filter. Overlap notes to slide.

nodes:
  voice:
    mode: legato
    controls:
      octave: {type: toggle, description: Drops the sine an octave.}
    nodes:
      slide:  {type: glide, in: note.freq, time: 60ms}
      edge:   {type: saw, freq: slide, level: -8dB}
      hollow: {type: pulse, freq: slide, width: 35%, level: -14dB}
      sub:    {type: sine, freq: {from: slide, mod: {octave: -1oct}}, level: -16dB}
      snap:   {type: adsr, gate: note.gate, attack: 2ms, decay: 600ms, sustain: 15%, release: 200ms}
      filter:
        type: ladder
        in: [edge, hollow]
        cutoff: {value: 180Hz, mod: {snap: 2.5oct, note.velocity: 1oct}}
        resonance: 35%
        drive: 6dB
      env:    {type: adsr, gate: note.gate, attack: 3ms, decay: 2s, sustain: 80%, release: 120ms}
      amp:    {type: vca, in: [filter, sub], amount: env}
    out: amp
  rumble: {type: highpass, in: voice, cutoff: 25Hz}
  level:  {type: gain, in: rumble, gain: -2dB}
out: level

midi:
  - {cc: 5, path: voice/slide/time, max: 500ms}
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 71, path: voice/filter/resonance, max: 90%}
  - {cc: 74, path: voice/filter/cutoff, min: 60Hz, max: 2kHz}
