# The benchmark's patch. voices.dsp is the same algorithm in FAUST, and must change with it.
format: 1
nodes:
  lead:
    voices: 32
    controls:
      detune: {value: 1, min: -1, max: 1}
    nodes:
      first:  {type: saw, freq: note.freq, level: -12dB}
      second: {type: saw, freq: {from: note.freq, mod: {detune: 9cents}}, level: -12dB}
      sweep:  {type: adsr, gate: note.gate, attack: 5ms, decay: 400ms, sustain: 20%, release: 300ms}
      filter: {type: lowpass, in: [first, second], cutoff: {value: 300Hz, mod: {sweep: 2oct}}, q: 2}
      warmth: {type: drive, in: filter, drive: 6dB}
      env:    {type: adsr, gate: note.gate, attack: 5ms, decay: 200ms, sustain: 70%, release: 400ms}
      amp:    {type: vca, in: warmth, amount: env}
    out: amp
  level: {type: gain, in: lead, gain: -30dB}
out: level
