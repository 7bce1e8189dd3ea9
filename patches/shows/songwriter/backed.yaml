format: 1
description: Eight bars of backing track.
tempo: 96
count_in: 2
nodes:
  band: {type: player, file: band.ogg}
out: band
midi:
  - {cc: 11, path: band/level, max: 0dB}
