/* A program comes from the context if it is kept there, else from the cache's binary, else from its source.
 */
#include "runtime/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static weft_status make_key(const weft_context *context, const char *source, const char *options,
                            weft_cache_key *out, weft_error *err)
{
    /* The name and the driver's version leave out the compiler and the instruction set. */
    char device_version[1024] = "", platform_version[1024] = "";
    cl_platform_id platform = NULL;
    cl_int code =
        clGetDeviceInfo(context->device_id, CL_DEVICE_VERSION, sizeof device_version, device_version, NULL);
    if (code == CL_SUCCESS)
        code =
            clGetDeviceInfo(context->device_id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    WEFT_TRY(weft_cl_check(code, context->device.name, "clGetDeviceInfo", err));
    code = clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version, platform_version, NULL);
    WEFT_TRY(weft_cl_check(code, context->device.name, "clGetPlatformInfo", err));
    const weft_device *device = &context->device;
    const char *const parts[] = {source,         options,        device->name,    device->platform,
                                 device->driver, device_version, platform_version};
    *out = weft_cache_key_of(parts, WEFT_COUNT(parts));
    return WEFT_OK;
}

static cl_program find_kept(const weft_context *context, const weft_cache_key *key)
{
    for (size_t i = 0; i < WEFT_KEPT_PROGRAMS; i++)
        if (strcmp(context->programs[i].key.digits, key->digits) == 0)
            return context->programs[i].handle;
    return NULL;
}

static void keep(weft_context *context, const weft_cache_key *key, cl_program program)
{
    weft_kept_program *oldest = &context->programs[context->programs_built++ % WEFT_KEPT_PROGRAMS];
    if (oldest->handle)
        clReleaseProgram(oldest->handle);
    *oldest = (weft_kept_program){*key, program};
}

static cl_program load_binary(const weft_context *context, const weft_cache_key *key, const char *options)
{
    size_t size = 0;
    unsigned char *binary = weft_cache_load(key, &size);
    if (!binary)
        return NULL;
    cl_program program = clCreateProgramWithBinary(context->handle, 1, &context->device_id, &size,
                                                   (const unsigned char **)&binary, NULL, NULL);
    free(binary);
    if (program && clBuildProgram(program, 1, &context->device_id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

/* pocl generates its machine code here, so that no launch has to. */
static bool store_binary(cl_program program, const weft_cache_key *key)
{
    size_t size = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL) != CL_SUCCESS || !size)
        return false;
    unsigned char *binary = calloc(size, 1);
    const bool is_stored =
        binary &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL) == CL_SUCCESS &&
        weft_cache_store(key, binary, size);
    free(binary);
    return is_stored;
}

static weft_status refuse_with_log(const weft_context *context, cl_program program, weft_error *err)
{
    size_t size = 0;
    cl_int code = clGetProgramBuildInfo(program, context->device_id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(size + 1, 1);
    if (!log)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the compiler's log");
    if (code == CL_SUCCESS)
        code = clGetProgramBuildInfo(program, context->device_id, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    size_t length = strlen(log);
    while (length > 0 && log[length - 1] == '\n')
        log[--length] = '\0';
    weft_error_set(err, "%s", length ? log : "the OpenCL compiler refused the source and gave no cause");
    free(log);
    WEFT_TRY(weft_cl_check(code, "the OpenCL compiler refused the source", "clGetProgramBuildInfo", err));
    return WEFT_BAD_INPUT;
}

static weft_status compile(const weft_context *context, const char *source, const char *options,
                           cl_program *out, weft_error *err)
{
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(context->handle, 1, &source, NULL, &code);
    WEFT_TRY(weft_cl_check(code, context->device.name, "clCreateProgramWithSource", err));
    code = clBuildProgram(program, 1, &context->device_id, options, NULL, NULL);
    const weft_status status = code == CL_BUILD_PROGRAM_FAILURE
                                   ? refuse_with_log(context, program, err)
                                   : weft_cl_check(code, context->device.name, "clBuildProgram", err);
    if (status != WEFT_OK) {
        clReleaseProgram(program);
        return status;
    }
    *out = program;
    return WEFT_OK;
}

/* The key does not cover a file that the source includes, so such a program would go stale on disk. */
static bool includes_a_file(const char *source)
{
    for (const char *at = strchr(source, '#'); at; at = strchr(at + 1, '#'))
        if (strncmp(at + 1 + strspn(at + 1, " \t"), "include", strlen("include")) == 0)
            return true;
    return false;
}

static weft_status find_or_build(weft_context *context, const char *source, const char *options,
                                 cl_program *out, weft_error *err)
{
    weft_cache_key key;
    WEFT_TRY(make_key(context, source, options, &key, err));
    *out = find_kept(context, &key);
    if (*out)
        return WEFT_OK;
    *out = load_binary(context, &key, options);
    if (!*out) {
        WEFT_TRY(compile(context, source, options, out, err));
        context->has_compiled = true;
        context->is_irreplaceable |= includes_a_file(source) || !store_binary(*out, &key);
        weft_return_freed_memory();
    }
    keep(context, &key, *out);
    return WEFT_OK;
}

weft_status weft_program_build(weft_context *context, const char *source, const char *options,
                               cl_program *out, weft_error *err)
{
    /* Without -w, clang counts its warnings on stderr. Oclgrind cannot interpret the intrinsics that LLVM
     * makes of a rotation, and of an inlined function's restrict or returned struct. */
    const bool is_oclgrind = strcmp(context->device.platform, "Oclgrind") == 0;
    const char *own_options = is_oclgrind ? "-w -cl-opt-disable -Drestrict= -Dalways_inline=" : "-w";
    char *all_options = NULL;
    if (asprintf(&all_options, "%s %s", own_options, options ? options : "") < 0)
        return weft_fail(err, WEFT_NO_MEMORY, "cannot allocate the compiler's options");
    const weft_status status = find_or_build(context, source, all_options, out, err);
    free(all_options);
    if (status == WEFT_OK)
        clRetainProgram(*out);
    return status;
}
