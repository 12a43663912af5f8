/* tests/CMakeLists.txt has the linker wrap each function that a line of this file begins to WRAP. */
#include "faults/faults.h"

#include <CL/cl.h>
#include <errno.h>
#include <fcntl.h>
#include <gsl/gsl_errno.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static _Atomic fault_kind armed;
static atomic_long calls, failing_turn, device_handles;
static const char *_Atomic failed;

static bool fails(fault_kind kind, const char *function)
{
    if (kind != armed || ++calls != failing_turn)
        return false;
    failed = function;
    errno = kind == FAULT_OF_DISK ? ENOSPC : ENOMEM;
    return true;
}

#define WRAPPER(name, type, parameters) \
    type __real_##name parameters;      \
    type __wrap_##name parameters

#define WRAP(name, kind, type, failure, parameters, arguments)           \
    WRAPPER(name, type, parameters)                                      \
    {                                                                    \
        return fails(kind, #name) ? (failure) : __real_##name arguments; \
    }

#define WRAP_ALLOCATOR(name, ...) WRAP(name, FAULT_OF_MEMORY, void *, NULL, __VA_ARGS__)
#define WRAP_COMMAND(name, ...) WRAP(name, FAULT_OF_DEVICE, cl_int, CL_OUT_OF_RESOURCES, __VA_ARGS__)

/* The device has stopped all the same. */
#define WRAP_WAIT(name, parameters, arguments)                             \
    WRAPPER(name, cl_int, parameters)                                      \
    {                                                                      \
        const cl_int code = __real_##name arguments;                       \
        return fails(FAULT_OF_DEVICE, #name) ? CL_OUT_OF_RESOURCES : code; \
    }

/* The last parameter is `code`. */
#define WRAP_CREATOR(name, type, parameters, arguments)                               \
    WRAPPER(name, type, parameters)                                                   \
    {                                                                                 \
        type handle = fails(FAULT_OF_DEVICE, #name) ? NULL : __real_##name arguments; \
        if (!handle && code)                                                          \
            *code = CL_OUT_OF_RESOURCES;                                              \
        device_handles += handle != NULL;                                             \
        return handle;                                                                \
    }

#define WRAP_RELEASE(name, type)          \
    WRAPPER(name, cl_int, (type handle))  \
    {                                     \
        device_handles -= handle != NULL; \
        return __real_##name(handle);     \
    }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(realloc, (void *old, size_t size), (old, size))
WRAP_ALLOCATOR(reallocarray, (void *old, size_t count, size_t size), (old, count, size))
WRAP_ALLOCATOR(strdup, (const char *text), (text))
WRAP_ALLOCATOR(strndup, (const char *text, size_t size), (text, size))
WRAP_ALLOCATOR(open_memstream, (char **text, size_t *size), (text, size))

/* GSL calls its handler, which by default aborts. */
#define WRAP_GSL(name, type, failure, ...)                                                         \
    WRAP(name, FAULT_OF_MEMORY, type, (gsl_error(#name, __FILE__, __LINE__, GSL_ENOMEM), failure), \
         __VA_ARGS__)

WRAP_GSL(gsl_eigen_symmv_alloc, void *, NULL, (size_t size), (size))
WRAP_GSL(gsl_spline_alloc, void *, NULL, (const void *kind, size_t size), (kind, size))
WRAP_GSL(gsl_spline_init, int, GSL_ENOMEM, (void *spline, const double *x, const double *y, size_t size),
         (spline, x, y, size))

WRAPPER(asprintf, int, (char **text, const char *format, ...))
{
    va_list values;
    va_start(values, format);
    const int length = fails(FAULT_OF_MEMORY, "asprintf") ? -1 : vasprintf(text, format, values);
    va_end(values);
    return length;
}

/* jansson's lexer doubles its buffer from 16 bytes on, and drops a letter unnoticed if that fails. */
static void *allocate_json(size_t size)
{
    const bool may_be_lexers = size > 16 && (size & (size - 1)) == 0;
    return !may_be_lexers && fails(FAULT_OF_JSON_MEMORY, "jansson's malloc") ? NULL : __real_malloc(size);
}

#define EVENTS cl_uint waits, const cl_event *awaited, cl_event *event
#define RECTANGLE                                                                                           \
    cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin, const size_t *host_origin, \
        const size_t *region, size_t row, size_t slice, size_t host_row, size_t host_slice, void *host,     \
        EVENTS
#define RECTANGLE_ARGUMENTS                                                                            \
    queue, buffer, blocks, origin, host_origin, region, row, slice, host_row, host_slice, host, waits, \
        awaited, event
#define RANGE \
    cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size, void *host, EVENTS
#define RANGE_ARGUMENTS queue, buffer, blocks, offset, size, host, waits, awaited, event
#define QUESTION cl_uint question, size_t room, void *answer, size_t *size
#define QUESTION_ARGUMENTS question, room, answer, size

WRAP_CREATOR(clCreateContext, cl_context,
             (void *properties, cl_uint count, void *devices, void *notify, void *state, cl_int *code),
             (properties, count, devices, notify, state, code))
WRAP_CREATOR(clCreateCommandQueue, cl_command_queue,
             (cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *code),
             (context, device, properties, code))
WRAP_CREATOR(clCreateBuffer, cl_mem,
             (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code),
             (context, flags, size, host, code))
WRAP_CREATOR(clCreateKernel, cl_kernel, (cl_program program, const char *name, cl_int *code),
             (program, name, code))
WRAP_CREATOR(clCreateProgramWithSource, cl_program,
             (cl_context context, cl_uint count, void *texts, void *lengths, cl_int *code),
             (context, count, texts, lengths, code))
WRAP_CREATOR(clCreateProgramWithBinary, cl_program,
             (cl_context context, cl_uint count, void *devices, void *sizes, void *binaries, void *codes,
              cl_int *code),
             (context, count, devices, sizes, binaries, codes, code))
WRAP_RELEASE(clReleaseProgram, cl_program)
WRAP_RELEASE(clReleaseContext, cl_context)
WRAP_RELEASE(clReleaseCommandQueue, cl_command_queue)
WRAP_RELEASE(clReleaseMemObject, cl_mem)
WRAP_RELEASE(clReleaseKernel, cl_kernel)
WRAP_COMMAND(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value),
             (kernel, index, size, value))
WRAP_COMMAND(clEnqueueNDRangeKernel,
             (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
              const size_t *global, const size_t *local, EVENTS),
             (queue, kernel, rank, offset, global, local, waits, awaited, event))
WRAP_COMMAND(clEnqueueFillBuffer,
             (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset,
              size_t size, EVENTS),
             (queue, buffer, pattern, pattern_size, offset, size, waits, awaited, event))
WRAP_COMMAND(clEnqueueCopyBuffer,
             (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
              size_t size, EVENTS),
             (queue, from, to, from_offset, to_offset, size, waits, awaited, event))
WRAP_COMMAND(clEnqueueReadBuffer, (RANGE), (RANGE_ARGUMENTS))
WRAP_COMMAND(clEnqueueWriteBuffer, (RANGE), (RANGE_ARGUMENTS))
WRAP_COMMAND(clEnqueueReadBufferRect, (RECTANGLE), (RECTANGLE_ARGUMENTS))
WRAP_COMMAND(clEnqueueWriteBufferRect, (RECTANGLE), (RECTANGLE_ARGUMENTS))
WRAP_COMMAND(clEnqueueMarkerWithWaitList, (cl_command_queue queue, EVENTS), (queue, waits, awaited, event))
WRAP_COMMAND(clEnqueueBarrierWithWaitList, (cl_command_queue queue, EVENTS), (queue, waits, awaited, event))
WRAP_COMMAND(clSetEventCallback, (cl_event event, cl_int status, void *notify, void *state),
             (event, status, notify, state))
WRAP_COMMAND(clFlush, (cl_command_queue queue), (queue))
WRAP_WAIT(clFinish, (cl_command_queue queue), (queue))
WRAP_WAIT(clWaitForEvents, (cl_uint count, const cl_event *events), (count, events))
WRAP_COMMAND(clBuildProgram,
             (cl_program program, cl_uint count, void *devices, const char *options, void *notify,
              void *state),
             (program, count, devices, options, notify, state))
WRAP_COMMAND(clGetPlatformInfo, (cl_platform_id platform, QUESTION), (platform, QUESTION_ARGUMENTS))
WRAP_COMMAND(clGetDeviceInfo, (cl_device_id device, QUESTION), (device, QUESTION_ARGUMENTS))
WRAP_COMMAND(clGetProgramInfo, (cl_program program, QUESTION), (program, QUESTION_ARGUMENTS))
WRAP_COMMAND(clGetProgramBuildInfo, (cl_program program, cl_device_id device, QUESTION),
             (program, device, QUESTION_ARGUMENTS))
WRAP_COMMAND(clGetEventProfilingInfo, (cl_event event, QUESTION), (event, QUESTION_ARGUMENTS))

WRAPPER(clRetainProgram, cl_int, (cl_program program))
{
    device_handles++;
    return __real_clRetainProgram(program);
}

WRAP(fsync, FAULT_OF_DISK, int, -1, (int file), (file))
WRAP(rename, FAULT_OF_DISK, int, -1, (const char *from, const char *to), (from, to))
WRAP(mkdir, FAULT_OF_DISK, int, -1, (const char *path, mode_t mode), (path, mode))
WRAP(mkdtemp, FAULT_OF_DISK, char *, NULL, (char *pattern), (pattern))

/* From then on the stream is on a full disk. */
static FILE *may_fill(FILE *file, const char *function)
{
    if (file && fileno(file) > STDERR_FILENO && fails(FAULT_OF_DISK, function)) {
        const int full = open("/dev/full", O_WRONLY);
        dup2(full, fileno(file));
        close(full);
    }
    return file;
}

WRAPPER(fopen, FILE *, (const char *path, const char *mode))
{
    if (mode[0] == 'r')
        return __real_fopen(path, mode);
    return fails(FAULT_OF_DISK, "fopen") ? NULL : may_fill(__real_fopen(path, mode), "the first write");
}

WRAPPER(fwrite, size_t, (const void *bytes, size_t size, size_t count, FILE *file))
{
    return __real_fwrite(bytes, size, count, may_fill(file, "fwrite"));
}

WRAPPER(fflush, int, (FILE * file))
{
    return __real_fflush(file && __fpending(file) ? may_fill(file, "fflush") : file);
}

/* HDF5 and SQLite write with these, and take a program's own before the C library's. */
#pragma GCC visibility push(default)
ssize_t pwrite64(int fd, const void *buf, size_t n, off64_t offset)
{
    return fails(FAULT_OF_DISK, "pwrite") ? -1 : syscall(SYS_pwrite64, fd, buf, n, offset);
}

ssize_t pwrite(int fd, const void *buf, size_t n, off_t offset)
{
    return pwrite64(fd, buf, n, offset);
}
#pragma GCC visibility pop

/* HDF5 loses its own buffer of metadata when it closes a file that it cannot write. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:libhdf5";
}

void fault_arm(fault_kind kind, long turn)
{
    json_set_alloc_funcs(allocate_json, free);
    calls = 0;
    failing_turn = turn;
    failed = NULL;
    armed = kind;
}

fault_report fault_disarm(void)
{
    armed = FAULT_NONE;
    return (fault_report){calls, failed};
}

long fault_stride(long count, long most_turns)
{
    return getenv("WEFT_EVERY_FAULT") ? 1 : 1 + count / most_turns;
}

long fault_device_handles(void)
{
    return device_handles;
}
