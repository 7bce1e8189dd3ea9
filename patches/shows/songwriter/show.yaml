format: 1
name: Songwriter
description: A singer on input 1 and a guitar on input 2, with a looper, a backing track and a click.
rig: rig.yaml
songs:
  - name: Opener
    patch: unplugged.yaml
    tempo: 84
    set: {/rig/click/level: -inf dB}
    notes: No click. Capo 2.
  - name: Round and Round
    patch: unplugged.yaml
    tempo: 100
    metre: 6/8
    count_in: 1
    set: {/rig/click/level: -12dB}
    notes: Start the click, then loop four bars of guitar.
  - name: With the Band
    patch: backed.yaml
    set: {/rig/click/level: -12dB}
    notes: Am, F, C, G. Two bars of click first.
