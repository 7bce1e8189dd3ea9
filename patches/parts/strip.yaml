format: 1
description: One channel of a mixing desk.
nodes:
  trim:   {type: gain, in: input}
  rumble: {type: highpass, in: trim, cutoff: 40Hz}
  eq:     {type: eq, in: rumble}
  comp:   {type: compressor, in: eq, threshold: -12dB, ratio: 2:1}
  fader:  {type: gain, in: comp, gain: -6dB}
  meter:  {type: meter, in: fader}
  pan:    {type: pan, in: meter}
out: pan
