/* Runs a target without libFuzzer: on each file, and on the file cut at up to 100 places. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

#define MAX_BYTES (1 << 16)
#define CUTS 100

int main(int argc, char **argv) {
    static uint8_t bytes[MAX_BYTES];
    size_t runs = 0;
    for (int i = 1; i < argc; i++) {
        FILE *file = fopen(argv[i], "rb");
        if (!file)
            fuzz_fail("open", argv[i]);
        size_t size = fread(bytes, 1, sizeof bytes, file), step = size / CUTS + 1;
        FUZZ_ASSERT(feof(file) && fclose(file) == 0);
        for (size_t length = size % step; length <= size; length += step, runs++) {
            uint8_t *exact =
                malloc(length ? length : 1); /* so that ASan sees a read past the end */
            FUZZ_ASSERT(exact);
            LLVMFuzzerTestOneInput(memcpy(exact, bytes, length), length);
            free(exact);
        }
    }
    printf("%zu\n", runs);
    return 0;
}
