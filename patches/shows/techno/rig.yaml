format: 1
description: A sweep filter and a limiter over whatever track is playing.
nodes:
  sweep: {type: highpass, in: song, cutoff: 20Hz, q: 1.2}
  limit: {type: limiter, in: sweep, ceiling: -1.5dB}
out: limit
midi:
  - {cc: 71, path: sweep/cutoff, min: 20Hz, max: 2kHz}
  - {cc: 86, do: previous, at: bar}
  - {cc: 87, do: next, at: bar}
  - {cc: 88, do: fire}
  - {cc: 89, do: tap}
