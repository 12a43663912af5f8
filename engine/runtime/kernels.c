/* Builds the plan's kernels and the user's own. */
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/c_locale.h"
#include "plan/walks.h"
#include "runtime/libraries.h"
#include "runtime/program.h"
#include "runtime/run.h"

static weft_status check_argument(cl_kernel kernel, const weft_node *node, int n, weft_error *err)
{
    static const char *const spellings[][2] = {[WEFT_F32] = {"float", "float"},
                                               [WEFT_F64] = {"double", "double"},
                                               [WEFT_U8] = {"uchar", "char"},
                                               [WEFT_I32] = {"int", "uint"},
                                               [WEFT_I64] = {"long", "ulong"}};
    const weft_argument *argument = &node->kernel->arguments.items[n];
    cl_kernel_arg_address_qualifier space;
    char type[256];
    if (clGetKernelArgInfo(kernel, (cl_uint)n, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, NULL) ||
        clGetKernelArgInfo(kernel, (cl_uint)n, CL_KERNEL_ARG_TYPE_NAME, sizeof type, type, NULL))
        return WEFT_OK; /* a runtime need not keep this in a binary */
    const bool takes_buffer =
        space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT;
    bool differs = argument->access >= 0 ? !takes_buffer : space != CL_KERNEL_ARG_ADDRESS_PRIVATE;
    /* Vectors count as their elements. The user's own typedefs cannot be judged. */
    const size_t length = strcspn(type, "0123456789*");
    for (size_t other = 0; other < WEFT_COUNT(spellings); other++)
        for (int sign = 0; sign < 2 && other != argument->type; sign++)
            differs |= strlen(spellings[other][sign]) == length &&
                       strncmp(spellings[other][sign], type, length) == 0;
    if (differs)
        return weft_fail(err, WEFT_BAD_INPUT, "%s: the kernel \"%s\" takes %s here, but the node gives %s %s",
                         argument->place, node->kernel->entry, type,
                         argument->access >= 0 ? "a buffer of" : "one", weft_type_names[argument->type]);
    return WEFT_OK;
}

static weft_status check_local_size(const weft_runner *run, const weft_node *node, weft_built_kernel *built,
                                    weft_error *err)
{
    cl_device_id device = run->context->device_id;
    size_t most = 0;
    double items = 1;
    WEFT_TRY(weft_cl_check(clGetKernelWorkGroupInfo(built->handle, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                                    sizeof built->local, built->local, NULL) |
                               clGetKernelWorkGroupInfo(built->handle, device, CL_KERNEL_WORK_GROUP_SIZE,
                                                        sizeof most, &most, NULL),
                           node->place, "clGetKernelWorkGroupInfo", err));
    for (int n = 0; n < node->kernel->dimensions && node->kernel->local[0]; n++) {
        built->local[n] = (size_t)node->kernel->local[n];
        items *= (double)built->local[n];
    }
    if (items > (double)most)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s.local: a group of %.0f work-items is too large; %s allows %zu", node->place,
                         items, run->context->device.name, most);
    return WEFT_OK;
}

static cl_int create_kernel(cl_program program, const char *name, weft_built_kernel *built)
{
    cl_int code;
    built->handle = clCreateKernel(program, name, &code);
    built->name_hash = XXH3_64bits(name, strlen(name));
    return code;
}

static weft_status build_users_kernel(weft_runner *run, const weft_node *node, weft_built_kernel *built,
                                      weft_error *err)
{
    const weft_user_kernel *kernel = node->kernel;
    const int plain = (int)strcspn(kernel->source, "\"\\?\r\n");
    char *source;
    cl_program program;
    if (asprintf(&source, "#line 1 \"%.*s\"\n%s\n", plain, kernel->source, kernel->text) < 0)
        return weft_fail(err, WEFT_NO_MEMORY, "%s: out of memory", node->place);
    const weft_status status = weft_program_build(run->context, source, "-cl-kernel-arg-info", &program, err);
    free(source);
    if (status != WEFT_OK) {
        weft_error_prefix(err, "%s: %s does not compile:\n", node->place, kernel->source);
        return status;
    }
    cl_uint count = 0;
    const cl_int code = create_kernel(program, kernel->entry, built);
    clReleaseProgram(program);
    if (code == CL_INVALID_KERNEL_NAME)
        return weft_fail(err, WEFT_BAD_INPUT, "%s.entry: %s has no kernel \"%s\"", node->place,
                         kernel->source, kernel->entry);
    WEFT_TRY(weft_cl_check(code, node->place, "clCreateKernel", err));
    WEFT_TRY(weft_cl_check(clGetKernelInfo(built->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL),
                           node->place, "clGetKernelInfo", err));
    if ((int)count != kernel->arguments.count)
        return weft_fail(err, WEFT_BAD_INPUT,
                         "%s.args: the kernel \"%s\" takes %u arguments, but the node gives %d", node->place,
                         kernel->entry, count, kernel->arguments.count);
    WEFT_EACH (n, kernel->arguments)
        WEFT_TRY(check_argument(built->handle, node, n, err));
    return check_local_size(run, node, built, err);
}

static weft_status build_block(weft_runner *run, const weft_block *block, cl_program program, weft_error *err)
{
    WEFT_EACH (n, block->steps) {
        const weft_step *step = &block->steps.items[n];
        if (step->kernel || (step->walk && weft_walk_has_kernel(step->walk))) {
            char entry[40];
            snprintf(entry, sizeof entry, "weft_kernel_%d",
                     step->kernel ? step->kernel->entry : step->walk->entry);
            const cl_int code = create_kernel(program, entry, &run->kernels[step->timer]);
            WEFT_TRY(weft_cl_check(code, run->plan->timers.items[step->timer], "clCreateKernel", err));
        } else if (step->body) {
            WEFT_TRY(build_block(run, step->body, program, err));
        } else if (step->node->kernel && step->node->kernel->library) {
            WEFT_TRY(weft_library_prepare(run->context, step->node, err));
        } else if (step->node->kernel) {
            WEFT_TRY(build_users_kernel(run, step->node, &run->kernels[step->timer], err));
        }
    }
    return WEFT_OK;
}

static const char *advice_on_body(const char *log)
{
    if (strstr(log, "vector of"))
        return " (a body's values are vectors: declare them `lanes`, and choose with ?: in place of if)";
    return strstr(log, "undeclared identifier")
               ? " (a port is read with LOAD(port), a param with PARAM(name))"
               : "";
}

weft_status weft_kernels_build(weft_runner *run, weft_error *err)
{
    const weft_plan *plan = run->plan;
    cl_program program = NULL;
    run->kernels = calloc((size_t)plan->timers.count + 1, sizeof *run->kernels);
    if (!run->kernels)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the list of kernels");
    weft_status status = WEFT_OK;
    if (plan->kernels.count || plan->walks.count)
        status =
            weft_program_build(run->context, plan->source,
                               plan->graph->flushes_denormals ? "-cl-denorms-are-zero" : "", &program, err);
    if (status == WEFT_BAD_INPUT) {
        weft_error_prefix(err, "%s: %s does not compile%s:\n", plan->graph->path,
                          plan->has_users_body ? "a body" : "the generated code",
                          plan->has_users_body ? advice_on_body(err->message) : "");
        return plan->has_users_body ? WEFT_BAD_INPUT : WEFT_FAILED;
    }
    if (status == WEFT_OK)
        status = build_block(run, plan->root, program, err);
    if (program)
        clReleaseProgram(program);
    return status;
}

void weft_kernels_release(weft_runner *run)
{
    for (int n = 0; run->kernels && n < run->plan->timers.count; n++)
        if (run->kernels[n].handle)
            clReleaseKernel(run->kernels[n].handle);
    free(run->kernels);
}

static weft_status build_and_release(const weft_plan *plan, weft_context *context, weft_error *err)
{
    weft_runner run = {.plan = plan, .context = context};
    const weft_status status = weft_kernels_build(&run, err);
    weft_kernels_release(&run);
    return status;
}

weft_status weft_plan_compile(const weft_plan *plan, weft_context *context, weft_error *err)
{
    WEFT_IN_C_LOCALE;
    WEFT_TRY(build_and_release(plan, context, err));
    for (weft_context *other = context->next; other; other = other->next)
        WEFT_TRY(build_and_release(plan, other, err));
    /* Starting the compiler again takes most of a second, which a sweep of small runs would notice. */
    const bool is_large = plan->summary.device_bytes >= (uint64_t)256 << 20;
    if (!is_large || !context->device.is_cpu || !context->has_compiled || context->next)
        return WEFT_OK;
    WEFT_TRY(weft_context_shed_compiler(context, err));
    return build_and_release(plan, context, err);
}
