format: 1
description: Slow chords and drifting bells in D. It plays by itself, and answers a keyboard.
tempo: 72

controls:
  brightness:
    value: 700Hz
    min: 200Hz
    max: 5kHz
    description: Tone of the chords.
    words: [brighter, darker]

nodes:
  # Each swell and bell has its own period, so the piece takes hours to repeat.
  pad:
    nodes:
      root:   {use: parts/swell.yaml, set: {pitch: D2, rate: 0.031Hz}}
      fifth:  {use: parts/swell.yaml, set: {pitch: A2, rate: 0.043Hz}}
      third:  {use: parts/swell.yaml, set: {pitch: F#3, rate: 0.059Hz}}
      ninth:  {use: parts/swell.yaml, set: {pitch: E4, rate: 0.037Hz}}
      drift:  {type: lfo, rate: 0.05Hz}
      filter:
        type: lowpass
        in: [root, fifth, third, ninth]
        cutoff: {from: brightness, mod: {drift: 0.7oct}}
      level:  {type: gain, in: filter}
    out: level

  bells:
    nodes:
      first:  {use: parts/bell.yaml, set: {pitch: D5, rate: 7beats, place/position: -0.6}}
      second: {use: parts/bell.yaml, set: {pitch: A4, rate: 5.5beats, place/position: 0.5}}
      third:  {use: parts/bell.yaml, set: {pitch: F#5, rate: 9.5beats, place/position: 0.2}}
      fourth: {use: parts/bell.yaml, set: {pitch: B4, rate: 11.5beats, place/position: -0.2}}
      fifth:  {use: parts/bell.yaml, set: {pitch: E5, rate: 13beats, place/position: 0.7}}
      level:  {type: gain, in: [first, second, third, fourth, fifth]}
    out: level

  keys: {use: keys, set: {room/mix: 0%, level/gain: 0dB}}

  echo: {type: delay, in: [bells, keys], time: 1/8D, feedback: 40%, mix: 25%}
  room: {type: hall, in: [pad, echo], decay: 5s, mix: 40%}
  level: {type: gain, in: room, gain: 2dB}
out: level

midi:
  - {cc: 7, path: level/gain, max: 6dB}
  - {cc: 74, path: brightness}
  - {cc: 91, path: room/mix}
