format: 1
description: Kick, hats, an acid line and chords that duck under the kick.
tempo: 126

controls:
  build:
    value: 20%
    words: [build, open up, bring it down]
    targets:
      acid/voice/filter/cutoff: [120Hz, 1.4kHz]
      acid/voice/filter/resonance: [45%, 85%]
      arp/echo/mix: [15%, 45%]

nodes:
  drums: {use: drums, notes: {channel: 10}}
  acid:  {use: bass, notes: {channel: 2}}
  pad:   {use: pad, notes: {channel: 3}}
  arp:   {use: lead, notes: {channel: 1}}
  duck:
    type: compressor
    in: {acid: -1dB, pad: -3dB, arp: -6dB}
    sidechain: drums/kick
    threshold: -24dB
    ratio: 4:1
    attack: 2ms
    release: 90ms
out: {drums: -2dB, duck: 0dB}

patterns:
  kick:   {to: drums/kick, rate: 1/4, steps: X}
  hats:   {to: drums/hats, steps: "F#2:40% . A#2 F#2:30%"}
  clap:   {to: drums/snare, key: D2, rate: 1/4, steps: ".x"}
  line:   {to: acid, gate: 60%, steps: "A1 . A2! A1 . A1 C2 _ | A1 . G2! A1 . E2 A1 ."}
  chords: {to: pad, rate: 2bars, gate: 100%, steps: "A3+C4+E4+G4 F3+A3+C4+E4"}
  runs:   {to: arp, arp: updown, octaves: 2, gate: 50%}
  decay:  {to: drums/kick/drum/decay, rate: 1/4, steps: "450ms _*14 1.2s"}

scenes:
  intro:  {kick/on: on, hats/on: off, clap/on: off, line/on: off, build: 10%}
  groove: {kick/on: on, hats/on: on, clap/on: on, line/on: on, build: 35%}
  break:  {kick/on: off, hats/on: on, clap/on: off, line/on: on, build: 80%}

midi:
  - {cc: 1, path: build}
  - {cc: 80, scene: intro, at: bar}
  - {cc: 81, scene: groove, at: bar}
  - {cc: 82, scene: break, at: bar, over: 2bars}
