/* Finds the OpenCL devices, and what each can do. */
#include "weft/device.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "runtime/context.h"
#include "runtime/pocl.h"

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 256, USUAL_CORE_CACHE_BYTES = 512 << 10 };

typedef struct {
    cl_device_id ids[MOST_DEVICES];
    cl_uint count;
} device_handles;

static weft_status find_handles(device_handles *found, weft_error *err)
{
    /* While one thread starts pocl, it tells any other that it has no device. */
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    WEFT_TRY(weft_pocl_prepare(err));
    pthread_mutex_lock(&starting);
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count) != CL_SUCCESS)
        platform_count = 0;
    found->count = 0;
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
        /* A driver whose hardware is absent fails here, and must not hide the others. */
        const cl_uint room = MOST_DEVICES - found->count;
        cl_uint count = 0;
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, found->ids + found->count, &count) ==
            CL_SUCCESS)
            found->count += count < room ? count : room;
    }
    pthread_mutex_unlock(&starting);
    if (found->count == 0)
        return weft_fail(
            err, WEFT_FAILED,
            "no OpenCL %s was found; install your GPU's OpenCL driver or, to run on the CPU, pocl "
            "(on Debian and Ubuntu: apt-get install pocl-opencl-icd)",
            platform_count ? "device" : "platform");
    return WEFT_OK;
}

/* Keeps the first failure, so that a run of questions needs one check. */
typedef struct {
    cl_device_id id;
    cl_int code;
} inquiry;

static void ask(inquiry *device, cl_device_info question, size_t size, void *answer)
{
    if (device->code == CL_SUCCESS)
        device->code = clGetDeviceInfo(device->id, question, size, answer, NULL);
}

static uint64_t ask_ulong(inquiry *device, cl_device_info question)
{
    cl_ulong answer = 0;
    ask(device, question, sizeof answer, &answer);
    return answer;
}

static size_t ask_size(inquiry *device, cl_device_info question)
{
    size_t answer = 0;
    ask(device, question, sizeof answer, &answer);
    return answer;
}

static int ask_int(inquiry *device, cl_device_info question)
{
    cl_uint answer = 0;
    ask(device, question, sizeof answer, &answer);
    return (int)answer;
}

static int ask_lanes(inquiry *device, cl_device_info question)
{
    const int width = ask_int(device, question);
    int lanes = 1;
    while (lanes < 16 && 2 * lanes <= width)
        lanes *= 2;
    return lanes;
}

/* Some vendors pad their names with spaces. */
static void copy_trimmed(char *out, size_t size, const char *text)
{
    text += strspn(text, " ");
    size_t length = strnlen(text, size - 1);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    memcpy(out, text, length);
    out[length] = '\0';
}

static void ask_names(inquiry *device, weft_device *out)
{
    char text[4096] = "";
    ask(device, CL_DEVICE_NAME, sizeof text, text);
    copy_trimmed(out->name, sizeof out->name, text);
    ask(device, CL_DRIVER_VERSION, sizeof text, text);
    copy_trimmed(out->driver, sizeof out->driver, text);
    cl_platform_id platform = NULL;
    ask(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform);
    if (device->code == CL_SUCCESS)
        device->code = clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof text, text, NULL);
    copy_trimmed(out->platform, sizeof out->platform, text);
}

/* What is left of the address space after the runtime, its compiler and its threads have taken theirs. */
static uint64_t address_space_left(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    char pages[64] = "";
    FILE *usage = fopen("/proc/self/statm", "re");
    if (usage) {
        if (!fgets(pages, sizeof pages, usage))
            pages[0] = '\0';
        fclose(usage);
    }
    const uint64_t still_to_come = 256 << 20;
    const uint64_t taken = strtoull(pages, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) + still_to_come;
    return limit.rlim_cur > taken ? limit.rlim_cur - taken : 0;
}

static void add_host_facts(weft_device *cpu)
{
    const long level2 = sysconf(_SC_LEVEL2_CACHE_SIZE), level3 = sysconf(_SC_LEVEL3_CACHE_SIZE);
    cpu->core_cache_bytes = level2 > 0 ? (uint64_t)level2 : USUAL_CORE_CACHE_BYTES;
    /* Some runtimes report one core's cache as the device's. */
    if (cpu->shared_cache_bytes <= cpu->core_cache_bytes && level3 > 0)
        cpu->shared_cache_bytes = (uint64_t)level3;
    const uint64_t left = address_space_left();
    if (cpu->memory_bytes > left)
        cpu->memory_bytes = left;
    if (cpu->max_buffer_bytes > left)
        cpu->max_buffer_bytes = left;
}

static weft_status describe(cl_device_id id, int index, weft_device *out, weft_error *err)
{
    inquiry device = {id, CL_SUCCESS};
    *out = (weft_device){.index = index};
    ask_names(&device, out);
    out->is_cpu = ask_ulong(&device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
    out->has_f64 = ask_int(&device, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE) > 0; /* 0 without cl_khr_fp64 */
    out->compute_units = ask_int(&device, CL_DEVICE_MAX_COMPUTE_UNITS);
    out->f32_lanes = ask_lanes(&device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    out->f64_lanes = ask_lanes(&device, CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE);
    out->max_group_size = ask_size(&device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    out->max_argument_bytes = ask_size(&device, CL_DEVICE_MAX_PARAMETER_SIZE);
    out->memory_bytes = ask_ulong(&device, CL_DEVICE_GLOBAL_MEM_SIZE);
    out->max_buffer_bytes = ask_ulong(&device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    out->core_cache_bytes = ask_ulong(&device, CL_DEVICE_LOCAL_MEM_SIZE);
    out->shared_cache_bytes = ask_ulong(&device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    if (out->is_cpu)
        add_host_facts(out);
    return weft_cl_check(device.code, out->name[0] ? out->name : "a device", "clGetDeviceInfo", err);
}

weft_status weft_device_list(weft_device **out, size_t *count, weft_error *err)
{
    device_handles found;
    WEFT_TRY(find_handles(&found, err));
    weft_device *devices = calloc(found.count, sizeof *devices);
    if (!devices)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of devices");
    for (cl_uint i = 0; i < found.count; i++) {
        const weft_status status = describe(found.ids[i], (int)i, &devices[i], err);
        if (status != WEFT_OK) {
            free(devices);
            return status;
        }
    }
    *out = devices;
    *count = found.count;
    return WEFT_OK;
}

weft_status weft_device_find(const weft_device *device, cl_device_id *out, weft_error *err)
{
    device_handles found;
    WEFT_TRY(find_handles(&found, err));
    if (device->index < 0 || (cl_uint)device->index >= found.count)
        return weft_fail(err, WEFT_BAD_INPUT, "there is no device %d (%s)", device->index, device->name);
    *out = found.ids[device->index];
    return WEFT_OK;
}

weft_status weft_device_choose(const char *wanted, bool needs_f64, weft_device *out, weft_error *err)
{
    weft_device *devices = NULL;
    size_t count = 0;
    WEFT_TRY(weft_device_list(&devices, &count, err));
    const weft_status status = weft_device_pick(devices, count, wanted, needs_f64, out, err);
    free(devices);
    return status;
}
