format: 1
description: "The source of the backing track: sideman render band.yaml -o band.ogg --seconds 8bars"
tempo: 96
nodes:
  drums: {use: drums}
  bass:  {use: bass}
  piano: {use: epiano}
out: {drums: -4dB, bass: -5dB, piano: -6dB}
patterns:
  kick:   {to: drums/kick, steps: "x..x..x.x......."}
  snare:  {to: drums/snare, key: D2, steps: "....x.......x..."}
  hats:   {to: drums/hats, key: F#2, steps: "x.o."}
  low:    {to: bass, rate: 1/8, steps: "A1 _ _ A1 . A1 _ . | F1 _ _ F1 . F1 _ . | C2 _ _ C2 . C2 _ . | G1 _ _ G1 . G1 _ ."}
  chords: {to: piano, rate: 1bar, gate: 95%, steps: "A3+C4+E4 A3+C4+F4 G3+C4+E4 G3+B3+D4"}
