format: 1
description: Two backing singers for input 1. Tell it the key and the scale.

nodes:
  rumble: {type: highpass, in: input.1, cutoff: 90Hz}
  comp:   {type: compressor, in: rumble, threshold: -20dB, ratio: 3:1, attack: 5ms, makeup: 6dB}
  choir:  {type: harmony, in: comp, key: C, scale: major, first: 2, second: -3}
  room:   {type: hall, in: choir, decay: 2s, mix: 18%}
  level:  {type: gain, in: room, gain: -3dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 16, path: choir/key}
  - {cc: 17, path: choir/scale}
  - {cc: 18, path: choir/first_level, max: 0dB}
  - {cc: 19, path: choir/second_level, max: 0dB}
  - {cc: 80, path: choir/bypass}
  - {cc: 91, path: room/mix, max: 60%}
