format: 1
description: Two detuned saws that swell and sink.
controls:
  pitch: {value: D3, min: 30Hz, max: 2kHz}
  rate: {value: 0.04Hz, min: 0.005Hz, max: 2Hz}
nodes:
  waver:  {type: lfo, rate: 0.13Hz}
  steady: {type: saw, freq: pitch, level: -24dB}
  loose:  {type: saw, freq: {from: pitch, mod: {waver: 7cents}}, level: -26dB}
  breath: {type: lfo, rate: rate}
  amp:    {type: vca, in: [steady, loose], amount: {value: 55%, mod: {breath: 40%}}}
out: amp
