/* A buffer that is too large is accepted, and fails at its first use. An SVM allocation fails during a free. */
#include "stand-in.h"
#include <malloc.h>
#include <stdatomic.h>
#include <unistd.h>

/* Large enough that the driver finds no fault with a small command on it. */
enum { PLACEHOLDER_SIZE = 4096, TRACKED_ARGUMENTS = 64, FREE_MICROSECONDS = 50 };

static atomic_int frees_under_way;

/* A GPU's buffers take no host memory once they are released, so PoCL's large ones stay out of the C library's heap. */
__attribute__((constructor)) static void return_large_blocks(void) {
    mallopt(M_MMAP_THRESHOLD, 16 << 20);
}

static bool is_oversized(cl_context context, size_t size) {
    cl_device_id devices[MAX_DEVICES];
    cl_ulong limit;
    return NEXT(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL) == CL_SUCCESS &&
           NEXT(clGetDeviceInfo)(devices[0], CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof limit, &limit, NULL) == CL_SUCCESS &&
           size > limit;
}

static cl_mem claiming(size_t size, cl_mem placeholder) {
    if (placeholder) {
        note(placeholder, CLAIMED_SIZE, size);
    }
    return placeholder;
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    if (!host && is_oversized(context, size)) {
        return claiming(size, NEXT(clCreateBuffer)(context, flags, PLACEHOLDER_SIZE, NULL, status));
    }
    return NEXT(clCreateBuffer)(context, flags, size, host, status);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                    size_t size, void *host, cl_int *status) {
    if (!host && is_oversized(context, size)) {
        return claiming(size,
                        NEXT(clCreateBufferWithProperties)(context, properties, flags, PLACEHOLDER_SIZE, NULL, status));
    }
    return NEXT(clCreateBufferWithProperties)(context, properties, flags, size, host, status);
}

cl_int clGetMemObjectInfo(cl_mem memory, cl_mem_info name, size_t room, void *value, size_t *size_ret) {
    cl_uint mappings = name == CL_MEM_MAP_COUNT ? count_mappings(memory) : 0;
    if (mappings) {
        return answer(&mappings, sizeof mappings, room, value, size_ret);
    }
    size_t claimed = name == CL_MEM_SIZE ? noted(memory, CLAIMED_SIZE) : 0;
    return claimed ? answer(&claimed, sizeof claimed, room, value, size_ret)
                   : NEXT(clGetMemObjectInfo)(memory, name, room, value, size_ret);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    cl_int status = NEXT(clSetKernelArg)(kernel, index, size, value);
    if (status == CL_SUCCESS && index < TRACKED_ARGUMENTS) {
        cl_mem buffer = NULL;
        if (value && size == sizeof buffer) {
            memcpy(&buffer, value, size);
        }
        uint64_t bit = UINT64_C(1) << index;
        uint64_t others = noted(kernel, OVERSIZED_ARGUMENTS) & ~bit;
        note(kernel, OVERSIZED_ARGUMENTS, noted(buffer, CLAIMED_SIZE) ? others | bit : others);
    }
    return status;
}

void *clSVMAlloc(cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
    return frees_under_way ? NULL : NEXT(clSVMAlloc)(context, flags, size, alignment);
}

void clSVMFree(cl_context context, void *block) {
    frees_under_way++;
    usleep(FREE_MICROSECONDS);
    NEXT(clSVMFree)(context, block);
    frees_under_way--;
}

/* fake.c asks before each call. A command names its kernel or its buffers right after the queue. */
int stand_in_refusal(const char *function, const intptr_t *arguments) {
    if (strncmp(function, "clEnqueue", strlen("clEnqueue")) != 0) {
        return CL_SUCCESS;
    }
    const void *first = (void *)arguments[1];
    const void *second = strstr(function, "Copy") ? (void *)arguments[2] : NULL;
    bool uses_one = noted(first, CLAIMED_SIZE) || noted(second, CLAIMED_SIZE) || noted(first, OVERSIZED_ARGUMENTS);
    return uses_one ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
}
