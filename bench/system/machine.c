#include "bench/system/machine.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <uv.h>
#include <xxhash.h>

void weft_machine_name(char *name, size_t size)
{
    uv_cpu_info_t *cores = NULL;
    int count = 0;
    uv_utsname_t system = {0};
    uv_cpu_info(&cores, &count);
    uv_os_uname(&system);
    snprintf(name, size, "%s, %d cores, %s %s", count ? cores[0].model : "unknown", count, system.sysname,
             system.machine);
    uv_free_cpu_info(cores, count);
}

/* The work is all in other libraries, so that no change to weft or to its compiler flags can alter it.
 * Changing it would break every stored series. */
enum {
    CACHED_BYTES = 256 << 10,
    CACHED_PASSES = 40,
    FRESH_BYTES = 1 << 20,
    PIECES_A_THREAD = 8,
    MOST_THREADS = 256,
};

typedef struct {
    atomic_int pieces_left;
    atomic_bool failed;
} shared_work;

/* Arithmetic, traffic in the cache and fresh pages, as in a run of weft. */
static bool do_piece(void)
{
    unsigned char *memory =
        mmap(NULL, FRESH_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    memset(memory, 1, FRESH_BYTES);
    for (int pass = 0; pass < CACHED_PASSES; pass++) {
        memcpy(memory + CACHED_BYTES, memory, CACHED_BYTES);
        memory[pass] = (unsigned char)XXH64(memory + CACHED_BYTES, CACHED_BYTES, 0);
    }
    return munmap(memory, FRESH_BYTES) == 0;
}

static void work(void *state)
{
    shared_work *shared = state;
    while (atomic_fetch_sub(&shared->pieces_left, 1) > 0)
        if (!do_piece())
            shared->failed = true;
}

static bool work_once(int threads)
{
    shared_work shared = {threads * PIECES_A_THREAD, false};
    uv_thread_t helpers[MOST_THREADS];
    int started = 0;
    while (started < threads - 1 && uv_thread_create(&helpers[started], work, &shared) == 0)
        started++;
    work(&shared);
    for (int i = 0; i < started; i++)
        uv_thread_join(&helpers[i]);
    return started == threads - 1 && !shared.failed;
}

weft_status weft_machine_yardstick(int threads, double duration, double *seconds, weft_error *err)
{
    const uint64_t start = uv_hrtime();
    double elapsed = 0;
    int rounds = 0;
    do {
        if (!work_once(threads < 1 ? 1 : threads > MOST_THREADS ? MOST_THREADS : threads))
            return weft_fail(err, WEFT_NO_MEMORY,
                             "cannot get the memory and threads to measure the machine's speed");
        rounds++;
        elapsed = 1e-9 * (double)(uv_hrtime() - start);
    } while (elapsed < duration);
    *seconds = elapsed / rounds;
    return WEFT_OK;
}
