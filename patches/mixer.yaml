format: 1
description: An eight-channel desk with EQ, compressors, meters and a reverb send.

nodes:
  ch1: {use: parts/strip.yaml, in: input.1}
  ch2: {use: parts/strip.yaml, in: input.2}
  ch3: {use: parts/strip.yaml, in: input.3}
  ch4: {use: parts/strip.yaml, in: input.4}
  ch5: {use: parts/strip.yaml, in: input.5}
  ch6: {use: parts/strip.yaml, in: input.6}
  ch7: {use: parts/strip.yaml, in: input.7}
  ch8: {use: parts/strip.yaml, in: input.8}
  room:
    type: plate
    in: {ch1: -24dB, ch2: -24dB, ch3: -24dB, ch4: -24dB,
         ch5: -24dB, ch6: -24dB, ch7: -24dB, ch8: -24dB}
    mix: 100%
  level: {type: gain, in: [ch1, ch2, ch3, ch4, ch5, ch6, ch7, ch8, room], gain: 0dB}
out: level

# The faders, knobs and mute buttons of a nanoKONTROL2.
midi:
  - {cc: 0, path: ch1/fader/gain, max: 6dB}
  - {cc: 1, path: ch2/fader/gain, max: 6dB}
  - {cc: 2, path: ch3/fader/gain, max: 6dB}
  - {cc: 3, path: ch4/fader/gain, max: 6dB}
  - {cc: 4, path: ch5/fader/gain, max: 6dB}
  - {cc: 5, path: ch6/fader/gain, max: 6dB}
  - {cc: 6, path: ch7/fader/gain, max: 6dB}
  - {cc: 7, path: ch8/fader/gain, max: 6dB}
  - {cc: 16, path: ch1/pan/position}
  - {cc: 17, path: ch2/pan/position}
  - {cc: 18, path: ch3/pan/position}
  - {cc: 19, path: ch4/pan/position}
  - {cc: 20, path: ch5/pan/position}
  - {cc: 21, path: ch6/pan/position}
  - {cc: 22, path: ch7/pan/position}
  - {cc: 23, path: ch8/pan/position}
  - {cc: 48, path: ch1/fader/mute}
  - {cc: 49, path: ch2/fader/mute}
  - {cc: 50, path: ch3/fader/mute}
  - {cc: 51, path: ch4/fader/mute}
  - {cc: 52, path: ch5/fader/mute}
  - {cc: 53, path: ch6/fader/mute}
  - {cc: 54, path: ch7/fader/mute}
  - {cc: 55, path: ch8/fader/mute}
