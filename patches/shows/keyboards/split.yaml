format: 1
description: Bass in the left hand, electric piano in the right.
nodes:
  left:  {use: bass, notes: {keys: [C0, F#3], transpose: -1oct}}
  right: {use: epiano, notes: {keys: [G3, C8]}}
out: {left: -2dB, right: 0dB}
midi:
  - {cc: 1, path: right/pulse/depth, max: 70%}
