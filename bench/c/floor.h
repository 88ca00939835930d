/* The benchmarks' calls from C: the floor under every binding. */
#ifndef FLOOR_H
#define FLOOR_H

#define CL_TARGET_OPENCL_VERSION 120
#ifdef __APPLE__
#include <OpenCL/cl.h>
#else
#include <CL/cl.h>
#endif

#define OPENCL_FUNCTIONS(X)                                                                                            \
    X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateImage) X(clCreateKernel)  \
    X(clCreateProgramWithSource) X(clEnqueueMapBuffer) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer)                \
    X(clEnqueueReadBufferRect) X(clEnqueueReadImage) X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer)                \
    X(clEnqueueWriteBufferRect) X(clEnqueueWriteImage) X(clFinish) X(clGetDeviceIDs) X(clGetDeviceInfo)                \
    X(clGetMemObjectInfo) X(clGetPlatformIDs) X(clReleaseEvent) X(clReleaseMemObject) X(clSetKernelArg)

/* Opened at run time, as the bindings do, so that one build runs on any machine's loader. */
#define DECLARE(name) __typeof__(name) *name;
extern struct opencl {
    OPENCL_FUNCTIONS(DECLARE)
} cl;

/* What one thread uses. */
struct lane {
    cl_command_queue queue;
    cl_kernel kernel;
};

struct workload {
    const char *name;
    /* Operations in one call of `run`. */
    int operations;
    void (*run)(const struct lane *);
};

extern const struct workload workloads[];

void open_device(cl_device_id chosen);
struct lane open_lane(void);
/* Sets the size of the transfers that follow. */
void resize(size_t size);

_Noreturn void fail(const char *what, long status);

#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        cl_int checked = (call);                                                                                       \
        if (checked != CL_SUCCESS) fail(#call, checked);                                                               \
    } while (0)

#endif
