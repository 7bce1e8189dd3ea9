format: 1
description: A tom that is tuned by its key.
nodes:
  voice:
    voices: 2
    nodes:
      tuning: {type: expr, formula: hz(note.key * 1.3 - 12)}
      drum:   {type: kick, gate: note.gate, freq: tuning, decay: 700ms, punch: 18%, level: -11dB}
      touch:  {type: vca, in: drum, amount: note.velocity}
    out: touch
out: voice
