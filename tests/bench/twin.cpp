// Runs the FAUST twin: INSTANCES copies of a program that holds some of the voices each.
// usage: twin CUTOFF.f32 OUT.f32 BLOCK FIRST_KEY. Prints the CPU seconds that the audio took.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>
#include <vector>
#include <xmmintrin.h>

#include <faust/dsp/dsp.h>
#include <faust/gui/MapUI.h>
#include <faust/gui/meta.h>

#include "voices.h"

int main(int, char** arguments) {
    std::vector<float> cutoff(FRAMES), out(FRAMES);
    FILE* file = fopen(arguments[1], "rb");
    if (fread(cutoff.data(), sizeof(float), FRAMES, file) != FRAMES) return 1;
    int block = atoi(arguments[3]), key = atoi(arguments[4]);
    std::vector<mydsp> instances(INSTANCES);
    for (auto& instance : instances) {
        MapUI controls;
        instance.init(RATE);
        instance.buildUserInterface(&controls);
        for (int voice = 0; voice < VOICES; voice++)
            controls.setParamValue("key" + std::to_string(voice), key++);
    }
    std::vector<float> scratch(block);
    _mm_setcsr(_mm_getcsr() | 0x8040);

    clock_t began = clock();
    for (int done = 0; done < FRAMES; done += block) {
        int count = std::min(block, FRAMES - done);
        float *in = &cutoff[done], *sum = &out[done], *own = scratch.data();
        instances[0].compute(count, &in, &sum);
        for (int other = 1; other < INSTANCES; other++) {
            instances[other].compute(count, &in, &own);
            for (int frame = 0; frame < count; frame++) sum[frame] += own[frame];
        }
    }
    printf("%f\n", double(clock() - began) / CLOCKS_PER_SEC);
    return fwrite(out.data(), sizeof(float), FRAMES, fopen(arguments[2], "wb")) != FRAMES;
}
