format: 1
description: The room's EQ, a volume pedal and the footswitches.
nodes:
  room_eq: {type: eq, in: song}
  pedal:   {type: gain, in: room_eq}
out: pedal
midi:
  - {cc: 11, path: pedal/gain, max: 0dB}
  - {cc: 86, do: previous}
  - {cc: 87, do: next}
  - {program: 0, do: goto 1}
  - {program: 1, do: goto 2}
  - {program: 2, do: goto 3}
  - {program: 3, do: goto 4}
