format: 1
name: Keyboards
description: One keyboard, with splits and layers. Program changes choose the song.
rig: rig.yaml
songs:
  - {name: Ballad, patch: layered.yaml, scene: verse, tempo: 68, notes: The wheel brings in the pad.}
  - {name: Shuffle, patch: split.yaml, tempo: 112, metre: 12/8, notes: Bass up to F#3.}
  - {name: Solo, patch: solo.yaml, tempo: 120, notes: Pad below C4 and lead from there up.}
  - {name: Encore, patch: harp, set: {room/decay: 4s}}
