/* clFFT. It is loaded when first needed: linked in, its C++ library can hide Intel's OpenCL platform. */
#include <clFFT.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "stages/fft/fft.h"
#include "stages/fft/libraries.h"

#define FUNCTIONS(F)           \
    F(clfftSetup);             \
    F(clfftTeardown);          \
    F(clfftCreateDefaultPlan); \
    F(clfftDestroyPlan);       \
    F(clfftSetPlanPrecision);  \
    F(clfftSetLayout);         \
    F(clfftSetPlanBatchSize);  \
    F(clfftSetPlanInStride);   \
    F(clfftSetPlanOutStride);  \
    F(clfftSetPlanDistance);   \
    F(clfftSetPlanScale);      \
    F(clfftBakePlan);          \
    F(clfftEnqueueTransform)
#define DECLARE(function) __typeof__(function) *(function)
#define LOAD(function) is_whole &= load_function(module, #function, (void *)&plan->function)

typedef struct {
    FUNCTIONS(DECLARE);
    clfftPlanHandle handle;
    clfftDirection direction;
    bool is_set_up;
} clfft_plan;

/* clFFT has one set-up for the process, and prints at exit unless it is torn down. */
static atomic_int plans_alive;

static const weft_library library;

static bool load_function(void *module, const char *name, void *pointer)
{
    void *symbol = dlsym(module, name);
    memcpy(pointer, (const void *)&symbol, sizeof symbol);
    return symbol != NULL;
}

static weft_status set_up(clfft_plan *plan, weft_error *err)
{
    void *module = dlopen("libclFFT.so.2", RTLD_NOW | RTLD_NODELETE);
    bool is_whole = true;
    if (!module)
        return weft_fail(err, WEFT_FAILED, "clFFT is not installed (%s); Debian has it as libclfft2",
                         dlerror());
    FUNCTIONS(LOAD);
    dlclose(module);
    clfftSetupData version;
    clfftInitSetupData(&version);
    if (!is_whole || plan->clfftSetup(&version) != CLFFT_SUCCESS)
        return weft_fail(err, WEFT_FAILED, "libclFFT.so.2 cannot be set up");
    plan->is_set_up = true;
    plans_alive++;
    return WEFT_OK;
}

static clfftStatus bake(clfft_plan *plan, const weft_library_site *site, const weft_fft_problem *problem)
{
    const clfftDim axes = (clfftDim)problem->count;
    const clfftLayout layouts[] = {problem->is_real ? CLFFT_REAL : CLFFT_COMPLEX_INTERLEAVED,
                                   problem->is_real ? CLFFT_HERMITIAN_INTERLEAVED
                                                    : CLFFT_COMPLEX_INTERLEAVED};
    const int in = !problem->is_forward, out = problem->is_forward;
    size_t lengths[WEFT_FFT_LIBRARY_AXES], strides[2][WEFT_FFT_LIBRARY_AXES + 1] = {{1}, {1}};
    cl_command_queue queue = site->queue;
    for (int axis = 0; axis < WEFT_FFT_LIBRARY_AXES; axis++) {
        lengths[axis] = (size_t)problem->lengths[axis];
        strides[1][axis + 1] = axis ? strides[1][axis] * lengths[axis] : (size_t)problem->row;
        strides[0][axis + 1] = strides[1][axis + 1] << problem->is_real;
    }
    clfftStatus code = plan->clfftCreateDefaultPlan(&plan->handle, site->context, axes, lengths);
    code = code ? code
                : plan->clfftSetPlanPrecision(plan->handle,
                                              problem->real == WEFT_F64 ? CLFFT_DOUBLE : CLFFT_SINGLE);
    code = code ? code : plan->clfftSetLayout(plan->handle, layouts[in], layouts[out]);
    code = code ? code : plan->clfftSetPlanBatchSize(plan->handle, (size_t)problem->batch);
    code = code ? code : plan->clfftSetPlanInStride(plan->handle, axes, strides[in]);
    code = code ? code : plan->clfftSetPlanOutStride(plan->handle, axes, strides[out]);
    code = code ? code : plan->clfftSetPlanDistance(plan->handle, strides[in][axes], strides[out][axes]);
    code = code ? code : plan->clfftSetPlanScale(plan->handle, CLFFT_BACKWARD, 1);
    return code ? code : plan->clfftBakePlan(plan->handle, 1, &queue, NULL, NULL);
}

static weft_status create(const weft_library_site *site, void **state, weft_error *err)
{
    weft_fft_problem problem;
    WEFT_TRY(weft_fft_problem_of(&site->use, &problem, err));
    clfft_plan *plan = *state = calloc(1, sizeof *plan);
    if (!plan)
        return weft_fail(err, WEFT_NO_MEMORY, "clFFT: out of memory");
    plan->direction = problem.is_forward ? CLFFT_FORWARD : CLFFT_BACKWARD;
    WEFT_TRY(set_up(plan, err));
    WEFT_TRY(weft_cl_check(bake(plan, site, &problem), "clFFT", "planning", err));
    return weft_fft_check_plan("clFFT", &library, plan, site, &problem, err);
}

static weft_status enqueue(void *state, cl_command_queue queue, cl_mem *buffers, weft_error *err)
{
    const clfft_plan *plan = state;
    return weft_cl_check(plan->clfftEnqueueTransform(plan->handle, plan->direction, 1, &queue, 0, NULL, NULL,
                                                     buffers, NULL, NULL),
                         "clFFT", "clfftEnqueueTransform", err);
}

static void destroy(void *state)
{
    clfft_plan *plan = state;
    if (plan->handle)
        plan->clfftDestroyPlan(&plan->handle);
    if (plan->is_set_up && --plans_alive == 0)
        plan->clfftTeardown();
    free(plan);
}

static const weft_library library = {create, enqueue, destroy};

const weft_stage weft_stage_fft_clfft = {
    .name = "fft.clfft",
    .summary = "The call of clFFT that --fft clfft makes",
    .ports = weft_fft_library_ports,
    .params = weft_fft_library_params,
    .library = &library,
};
