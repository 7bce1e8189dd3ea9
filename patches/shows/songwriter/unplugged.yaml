format: 1
description: Nothing but the rig, and a low drone for those who want one.
nodes:
  drone: {use: drone, set: {level/gain: -inf dB}}
out: drone
midi:
  - {cc: 11, path: drone/level/gain, max: -3dB}
