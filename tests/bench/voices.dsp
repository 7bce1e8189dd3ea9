// The twin of voices.yaml: each stock node's algorithm, line for line.
// design.lib is written by the benchmark from the nodes' own coefficients.
// The saw works out both edges in every sample, which FAUST runs faster than skipping the far one.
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

allpass(a, x) = loop ~ _ with { loop(y) = (x - y) * a + x'; };
first_chain = allpass(HALF_BAND(0)) : allpass(HALF_BAND(2));
second_chain = allpass(HALF_BAND(1)) : allpass(HALF_BAND(3));

drive(x) = 0.5 * (first_chain(late) + second_chain(early))
with {
    even = first_chain(x);
    odd = second_chain(x);
    root(a) = sqrt(1 + a * a);
    early = (odd' + even) / (root(odd') + root(even));
    late = (even + odd) / (root(even) + root(odd));
};

bypassed(amount, dry, wet) = wet * (1 - amount) + dry * amount;

// Every parameter is a live control here too.
voice(number, cutoff) = driven * (env : clamp(0, 1))
with {
    gate = nentry("gate%number", 1, 0, 1, 1);
    freq = 440 * exp2((nentry("key%number", 60, 0, 127, 1) - 69) / 12);
    detuned = freq * exp2(nentry("depth", 0.09, -99, 99, 0.001) / 12 * nentry("detune", 1, -99, 99, 0.001));
    saws = saw(freq : clamp(1, 20000), nentry("l1", -12, -99, 99, 0.001)) + saw(detuned : clamp(1, 20000), nentry("l2", -12, -99, 99, 0.001));
    sweep = adsr(gate, nentry("a1", 0.005, -99, 99, 0.001), nentry("d1", 0.4, -99, 99, 0.001), nentry("s1", 0.2, -99, 99, 0.001), nentry("r1", 0.3, -99, 99, 0.001));
    env = adsr(gate, nentry("a2", 0.005, -99, 99, 0.001), nentry("d2", 0.2, -99, 99, 0.001), nentry("s2", 0.7, -99, 99, 0.001), nentry("r2", 0.4, -99, 99, 0.001));
    swept = cutoff * exp2(nentry("sweep", 24, -99, 99, 0.001) / 12 * sweep) : clamp(20, 20000);
    filtered = lowpass(swept, nentry("q", 2, -99, 99, 0.001), saws) : bypassed(checkbox("b1"), saws);
    shaped = drive(filtered * amplitude(nentry("drive", 6, -99, 99, 0.001))) * amplitude(nentry("l3", 0, -99, 99, 0.001));
    driven = bypassed(checkbox("b2"), filtered@2, shaped);
};

process(cutoff) = sum(number, VOICES, voice(number, cutoff)) * amplitude(nentry("gain", -30, -99, 99, 0.001));
