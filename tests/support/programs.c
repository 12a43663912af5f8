#include "support/programs.h"

#include <stdlib.h>

#include "support/testing.h"

weft_device programs_device;

/* The runtime starts with its work folder in the tests' usual cache, which outlives a scratch folder. */
int programs_set_up(void **state)
{
    (void)state;
    weft_error err;
    return weft_device_choose(NULL, false, &programs_device, &err) != WEFT_OK ||
           setenv("WEFT_CACHE_DIR", "cache", 1);
}

int programs_answer(const weft_context *context, cl_program program)
{
    cl_command_queue queue = clCreateCommandQueue(context->handle, context->device_id, 0, NULL);
    cl_mem out = clCreateBuffer(context->handle, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "answer", NULL);
    const size_t one = 1;
    cl_int answer = 0;
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &out);
    assert_int_equal(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL), CL_SUCCESS);
    clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof answer, &answer, 0, NULL, NULL);
    clReleaseKernel(kernel);
    clReleaseMemObject(out);
    clReleaseCommandQueue(queue);
    return answer;
}
