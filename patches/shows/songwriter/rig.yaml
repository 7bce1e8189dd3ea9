format: 1
description: The house hears outputs 1 and 2. The ears, on 3 and 4, get the click as well.

nodes:
  voice:  {use: vocal}
  rumble: {type: highpass, in: input.2, cutoff: 70Hz}
  guitar: {type: compressor, in: rumble, threshold: -20dB, ratio: 2:1}
  loop:   {type: looper, in: guitar}
  room:   {type: reverb, in: loop, decay: 1.6s, mix: 14%}
  mix:    {type: eq, in: {voice: -3dB, room: -3dB, song: -3dB}}
  click:  {type: click}
out:
  main: {in: mix, channels: [1, 2]}
  ears: {in: [mix, click], channels: [3, 4]}

scenes:
  talking: {voice/room/mix: 0%, voice/echo/mix: 0%}
  singing: {voice/room/mix: 15%, voice/echo/mix: 8%}

midi:
  - {cc: 80, path: loop/cycle}
  - {cc: 81, path: loop/stop}
  - {cc: 82, path: loop/undo}
  - {cc: 83, path: loop/clear}
  - {cc: 84, do: start}
  - {cc: 85, do: stop}
  - {cc: 86, do: previous}
  - {cc: 87, do: next}
  - {cc: 88, scene: talking}
  - {cc: 89, scene: singing}
