format: 1
description: A pedalboard and an amplifier for a guitar on input 1, with a tuner at tuner/freq.

nodes:
  tuner:   {type: pitch, in: input.1}
  gate:    {type: gate, in: input.1, threshold: -60dB}
  squeeze: {type: compressor, in: gate, threshold: -24dB, ratio: 3:1, makeup: 6dB, bypass: on}
  boost:   {type: drive, in: squeeze, drive: 24dB, curve: tube, level: -14dB, bypass: on}
  phaser:  {type: phaser, in: boost, bypass: on}
  amp:     {type: amp, in: phaser, drive: 20dB}
  chorus:  {type: chorus, in: amp, mix: 40%, bypass: on}
  echo:    {type: delay, in: chorus, time: 1/8D, feedback: 30%, mix: 15%, high_cut: 2.5kHz}
  room:    {type: reverb, in: echo, decay: 1.5s, mix: 14%}
  level:   {type: gain, in: room, gain: 1.5dB}
out: level

# A footswitch that sends 127 turns its pedal on.
midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 11, path: amp/drive, min: 6dB, max: 48dB}
  - {cc: 80, path: boost/bypass, min: on, max: off}
  - {cc: 81, path: phaser/bypass, min: on, max: off}
  - {cc: 82, path: chorus/bypass, min: on, max: off}
  - {cc: 83, path: squeeze/bypass, min: on, max: off}
  - {cc: 91, path: room/mix, max: 60%}
  - {cc: 94, path: echo/mix, max: 50%}
