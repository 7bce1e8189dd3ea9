format: 1
name: Techno
description: Two tracks of patterns under one filter. It starts by itself.
rig: rig.yaml
songs:
  - {name: Warehouse, patch: track.yaml, scene: intro, tempo: 126, notes: "Pads: intro, groove, break. CC 1 builds."}
  - name: Sunrise
    patch: track.yaml
    scene: groove
    tempo: 130
    set: {pad/voice/filter/cutoff: 1.6kHz, hats/swing: 20%}
    notes: Hold a chord for the arpeggio.
