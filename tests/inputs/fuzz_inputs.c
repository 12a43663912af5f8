/* libFuzzer's target for the sample that WEFT_SAMPLE names. It works in the current folder, and puts the
 * sample into corpus/ there. Without a name it lists them. scripts/fuzz runs it. */
#include <stdlib.h>
#include <string.h>

#include "inputs/damage.h"
#include "inputs/samples.h"
#include "support/scratch.h"

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most);

static const char folder[] = "fuzzed";
static const sample *chosen;
static char *original;
static size_t original_size;

int LLVMFuzzerInitialize(int *count, char ***words)
{
    (void)count, (void)words;
    const char *name = getenv("WEFT_SAMPLE");
    for (size_t n = 0; n < sample_count; n++) {
        if (!name)
            puts(samples[n].name);
        else if (strcmp(name, samples[n].name) == 0)
            chosen = &samples[n];
    }
    if (name && !chosen)
        fprintf(stderr, "there is no sample \"%s\"\n", name);
    if (!chosen)
        exit(name ? 2 : 0);
    sample_lay_out(chosen, folder);
    original = sample_load(chosen, folder, &original_size);
    scratch_write_bytes("corpus/sample", original, original_size);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    sample_reading reading;
    sample_replace(chosen, folder, bytes, size);
    const weft_status status = sample_read(chosen, folder, &reading);
    /* The fuzzer's memory is capped. */
    if (status != WEFT_NO_MEMORY && !sample_ended_well(status, &reading, folder)) {
        fprintf(stderr, "no proper refusal: status %d: %s\n", status, reading.err.message);
        abort();
    }
    sample_release(&reading);
    return 0;
}

/* Most of a corpus is refused early, so every other edit starts from the sample again. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most, unsigned seed)
{
    if (seed % 2 && original_size <= most) {
        memcpy(bytes, original, original_size);
        size = original_size;
    }
    return seed / 2 % 3 ? damage_text((char *)bytes, size, most, seed / 6)
                        : LLVMFuzzerMutate(bytes, size, most);
}
