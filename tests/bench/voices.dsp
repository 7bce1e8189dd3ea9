// The twin of voices.yaml: each stock node's algorithm, line for line.
// design.lib is written by the benchmark from the nodes' own coefficients.
// The moving cutoff arrives as a ready-made input signal, so it costs FAUST nothing.
import("design.lib");

exp2 = ffunction(float twin_exp2(float), "twin.h", "");
clamp(low, high) = max(low) : min(high);
amplitude(db) = exp2(db * 0.16609640474);
cycles(freq) = min(freq * (1.0 / RATE), 0.49);

saw(freq, level) = select2(phase < 0, after_edge, -after_edge) * amplitude(level)
with {
    increment = int(cycles(freq) * 4294967296.0);
    phase = float((+(increment) ~ _) - increment) * (1.0 / 4294967296.0);
    widths = (1.0 / HALF_WIDTH) / cycles(freq);
    step(turns) = u * step_polynomial(1 - u * u) with { u = min(turns * widths, 1.0); };
    near = abs(phase);
    after_edge = 2 * near - 1 - step(near) + step(1 - near);
};

approach(seconds) = min(frames / (frames * (frames + 0.5) + 1.0 / 12), 1.0)
with { frames = max(seconds * RATE, 0.3); };

adsr(gate, attack, decay, sustain, release) = next ~ (_, _) : (_, !)
with {
    held = float(gate > 0);
    speed = approach(select2(gate > 0, release, decay) * (1 / 6.907755279));
    next(level, peaked) = select2(held > peaked, fallen, risen), select2(risen < 1, 1.0, peaked) * held
    with {
        risen = min(level + 1 / max(attack * RATE, 1.0), 1.0);
        fallen = level + (sustain * held - level) * speed;
    };
};

lowpass(cutoff, q, x) = next ~ (_, _) : (!, !, _)
with {
    angle = cycles(cutoff) * 3.14159265359;
    square = angle * angle;
    over = angle * (1 + square * (-1.0 / 9 + square * (1.0 / 945)));
    under = 1 + square * (-4.0 / 9 + square * (1.0 / 63));
    scale = 1 / (under * under + over * (over + (1 / q) * under));
    next(first, second) = 2 * band - first, 2 * low - second, low
    with {
        band = under * under * scale * first + over * under * scale * (x - second);
        low = second + over * under * scale * first + over * over * scale * (x - second);
    };
};

tanh(given) = x * (135135 + s * (17325 + s * (378 + s))) / (135135 + s * (62370 + s * (3150 + s * 28)))
with { x = given : clamp(-4.97, 4.97); s = x * x; };

knob(name, value) = nentry(name, value, -1000, 1000, 0.001);

voice(number, cutoff) = tanh(filtered * amplitude(knob("drive", 6))) * (env : clamp(0, 1))
with {
    gate = nentry("gate%number", 1, 0, 1, 1);
    freq = 440 * exp2((nentry("key%number", 60, 0, 127, 1) - 69) / 12);
    detuned = freq * exp2(knob("depth", 0.09) / 12 * knob("detune", 1));
    saws = saw(freq : clamp(1, 20000), knob("l1", -12)) + saw(detuned : clamp(1, 20000), knob("l2", -12));
    sweep = adsr(gate, knob("a1", 0.005), knob("d1", 0.4), knob("s1", 0.2), knob("r1", 0.3));
    env = adsr(gate, knob("a2", 0.005), knob("d2", 0.2), knob("s2", 0.7), knob("r2", 0.4));
    swept = cutoff * exp2(knob("sweep", 24) / 12 * sweep) : clamp(20, 20000);
    filtered = lowpass(swept, knob("q", 2), saws);
};

process(cutoff) = sum(number, VOICES, voice(number, cutoff)) * amplitude(knob("gain", -30));
