format: 1
description: A pad to hold in the left hand, and a lead in the right.
nodes:
  left:  {use: pad, notes: {keys: [C0, B3], transpose: 1oct, bend: 0st}}
  right: {use: lead, notes: {keys: [C4, C8]}}
out: {left: -4dB, right: -1dB}
midi:
  - {cc: 1, path: right/voice/osc/freq/mod/vibrato, min: 3cents, max: 50cents}
