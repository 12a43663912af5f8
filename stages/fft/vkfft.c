/* VkFFT's OpenCL back end. It is one large header, so only this file includes it. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include "stages/fft/fft.h"
#include "stages/fft/libraries.h"

/* Of the plan that this thread is making. */
static _Thread_local const weft_library_site *planning_site;

static cl_program build_program(const char *source, cl_int *code)
{
    cl_program program = NULL;
    weft_error err;
    *code = weft_library_build(planning_site, source, &program, &err) == WEFT_OK ? CL_SUCCESS
                                                                                 : CL_BUILD_PROGRAM_FAILURE;
    return program;
}

static char *unchanged_locale(void)
{
    return NULL;
}

/* Its programs take seconds each to build, so they go through weft's cache. */
#define clCreateProgramWithSource(context, count, sources, lengths, code) \
    ((void)(lengths), build_program(*(sources), (code)))
#define clBuildProgram(...) CL_SUCCESS
/* It would print a failed source, and change the locale of the whole process. This thread's is "C" already.
 */
#define printf(...) ((void)0)
#define setlocale(category, name) unchanged_locale()
#define VKFFT_BACKEND 3
#include <vkFFT.h>

/* VkFFT keeps pointers to the handles and the size. */
typedef struct {
    VkFFTApplication application;
    cl_context context;
    cl_device_id device;
    cl_command_queue queue;
    cl_mem buffer;
    uint64_t bytes;
    bool is_forward, is_planned;
} vkfft_plan;

static const weft_library library;

static weft_status create(const weft_library_site *site, void **state, weft_error *err)
{
    weft_fft_problem problem;
    WEFT_TRY(weft_fft_problem_of(&site->use, &problem, err));
    vkfft_plan *plan = *state = calloc(1, sizeof *plan);
    if (!plan)
        return weft_fail(err, WEFT_NO_MEMORY, "VkFFT: out of memory");
    plan->context = site->context;
    plan->device = site->device;
    plan->bytes = problem.bytes;
    plan->is_forward = problem.is_forward;
    VkFFTConfiguration configuration = {
        .FFTdim = (uint64_t)problem.count,
        .device = &plan->device,
        .context = &plan->context,
        .bufferSize = &plan->bytes,
        .numberBatches = (uint64_t)problem.batch,
        .useUint64 = problem.bytes > UINT32_MAX,
        .doublePrecision = problem.real == WEFT_F64,
        .performR2C = problem.is_real,
        .makeForwardPlanOnly = problem.is_forward,
        .makeInversePlanOnly = !problem.is_forward,
    };
    for (int axis = 0; axis < WEFT_FFT_LIBRARY_AXES; axis++)
        configuration.size[axis] = (uint64_t)problem.lengths[axis];
    planning_site = site;
    const VkFFTResult result = initializeVkFFT(&plan->application, configuration);
    if (result != VKFFT_SUCCESS)
        return weft_fail(err, WEFT_FAILED, "VkFFT cannot plan this transform (its error %d)", (int)result);
    plan->is_planned = true;
    return weft_fft_check_plan("VkFFT", &library, plan, site, &problem, err);
}

static weft_status enqueue(void *state, cl_command_queue queue, cl_mem *buffers, weft_error *err)
{
    vkfft_plan *plan = state;
    plan->queue = queue;
    plan->buffer = buffers[0];
    VkFFTLaunchParams launch = {.commandQueue = &plan->queue, .buffer = &plan->buffer};
    const VkFFTResult result = VkFFTAppend(&plan->application, plan->is_forward ? -1 : 1, &launch);
    return result == VKFFT_SUCCESS
               ? WEFT_OK
               : weft_fail(err, WEFT_FAILED, "VkFFT cannot run a transform (its error %d)", (int)result);
}

static void destroy(void *state)
{
    vkfft_plan *plan = state;
    if (plan->is_planned)
        deleteVkFFT(&plan->application);
    free(plan);
}

static const weft_library library = {create, enqueue, destroy};

const weft_stage weft_stage_fft_vkfft = {
    .name = "fft.vkfft",
    .summary = "The call of VkFFT that --fft vkfft makes",
    .ports = weft_fft_library_ports,
    .params = weft_fft_library_params,
    .library = &library,
};
