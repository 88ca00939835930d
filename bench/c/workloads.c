/* Each workload makes the same calls, with the same sizes, as the Java benchmark of its name. See Shape.java. */
#include "floor.h"

#include <stdlib.h>
#include <string.h>

enum { ITEMS = 64, BATCH = 128, SMALL_WRITE = 4096, ROW = 16384, PADDED_ROW = ROW + 256, PIXEL = 16 };

/* Repeats a call of a few nanoseconds, so that reaching the workload through a pointer adds nothing to its time. */
enum { REPEATS = 64 };
#define REPEAT for (int repeat = 0; repeat < REPEATS; repeat++)

static const char *source = "kernel void saxpy(float a, global const float* x, global float* y, int n) {"
                            "  int i = get_global_id(0); if (i < n) y[i] += a * x[i]; }";

static cl_device_id device;
static cl_context context;
static cl_program program;
static cl_command_queue setup_queue;
static cl_mem x, y;
static char small_block[SMALL_WRITE];

static size_t bytes;
static void *pageable_memory, *locked_memory;
static cl_mem plain_buffer, padded_buffer, locked_buffer, rgba_image;

static cl_mem create_buffer(cl_mem_flags flags, size_t size, void *host) {
    cl_int status;
    cl_mem created = cl.clCreateBuffer(context, flags, size, host, &status);
    CHECK(status);
    return created;
}

static cl_command_queue create_queue(void) {
    cl_int status;
    cl_command_queue queue = cl.clCreateCommandQueue(context, device, 0, &status);
    CHECK(status);
    return queue;
}

void open_device(cl_device_id chosen) {
    cl_int status;
    device = chosen;
    context = cl.clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    CHECK(status);
    program = cl.clCreateProgramWithSource(context, 1, &source, NULL, &status);
    CHECK(status);
    CHECK(cl.clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    setup_queue = create_queue();
    x = create_buffer(CL_MEM_COPY_HOST_PTR, SMALL_WRITE, small_block);
    y = create_buffer(CL_MEM_COPY_HOST_PTR, SMALL_WRITE, small_block);
}

struct lane open_lane(void) {
    cl_int status;
    struct lane lane = {create_queue(), cl.clCreateKernel(program, "saxpy", &status)};
    CHECK(status);
    return lane;
}

void resize(size_t size) {
    if (size == bytes) return;
    if (locked_memory) CHECK(cl.clEnqueueUnmapMemObject(setup_queue, locked_buffer, locked_memory, 0, NULL, NULL));
    CHECK(cl.clFinish(setup_queue));
    cl_mem *objects[] = {&plain_buffer, &padded_buffer, &locked_buffer, &rgba_image};
    for (size_t i = 0; i < sizeof objects / sizeof *objects; i++) {
        if (*objects[i]) CHECK(cl.clReleaseMemObject(*objects[i]));
        *objects[i] = NULL;
    }
    free(pageable_memory);
    pageable_memory = locked_memory = NULL;
    bytes = size;
}

/* Memory is made on first use, which falls in a warm-up sample. It is filled: untouched pages are faster to read. */

static void *pageable(void) {
    if (!pageable_memory) {
        if (!(pageable_memory = malloc(bytes))) fail("out of memory", (long)bytes);
        memset(pageable_memory, 1, bytes);
    }
    return pageable_memory;
}

static void *locked(void) {
    if (!locked_memory) {
        cl_int status;
        locked_buffer = create_buffer(CL_MEM_ALLOC_HOST_PTR, bytes, NULL);
        locked_memory = cl.clEnqueueMapBuffer(setup_queue, locked_buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes,
                                              0, NULL, NULL, &status);
        CHECK(status);
        memset(locked_memory, 1, bytes);
    }
    return locked_memory;
}

static cl_mem buffer(void) {
    if (!plain_buffer) plain_buffer = create_buffer(CL_MEM_READ_WRITE, bytes, NULL);
    return plain_buffer;
}

static cl_mem padded(void) {
    if (!padded_buffer) padded_buffer = create_buffer(CL_MEM_READ_WRITE, bytes / ROW * PADDED_ROW, NULL);
    return padded_buffer;
}

static cl_mem image(void) {
    if (!rgba_image) {
        cl_int status;
        cl_image_format format = {CL_RGBA, CL_FLOAT};
        cl_image_desc shape = {
            .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = ROW / PIXEL, .image_height = bytes / ROW};
        rgba_image = cl.clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, &status);
        CHECK(status);
    }
    return rgba_image;
}

static void buffer_argument(const struct lane *lane) {
    REPEAT CHECK(cl.clSetKernelArg(lane->kernel, 1, sizeof x, &x));
}

static void scalar_argument(const struct lane *lane) {
    REPEAT CHECK(cl.clSetKernelArg(lane->kernel, 3, sizeof(cl_int), &(cl_int){7}));
}

static void info_query(const struct lane *lane) {
    (void)lane;
    cl_uint units;
    REPEAT CHECK(cl.clGetDeviceInfo(device, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL));
}

static void size_query(const struct lane *lane) {
    (void)lane;
    size_t size;
    REPEAT CHECK(cl.clGetMemObjectInfo(x, CL_MEM_SIZE, sizeof size, &size, NULL));
}

static void enqueue_saxpy(const struct lane *lane, cl_float factor, cl_mem input) {
    CHECK(cl.clSetKernelArg(lane->kernel, 0, sizeof(cl_float), &factor));
    CHECK(cl.clSetKernelArg(lane->kernel, 1, sizeof input, &input));
    CHECK(cl.clSetKernelArg(lane->kernel, 2, sizeof y, &y));
    CHECK(cl.clSetKernelArg(lane->kernel, 3, sizeof(cl_int), &(cl_int){ITEMS}));
    CHECK(cl.clEnqueueNDRangeKernel(lane->queue, lane->kernel, 1, NULL, &(size_t){ITEMS}, NULL, 0, NULL, NULL));
}

static void launch(const struct lane *lane) {
    for (int i = 0; i < BATCH; i++) enqueue_saxpy(lane, 2, x);
    CHECK(cl.clFinish(lane->queue));
}

static void launch_changing(const struct lane *lane) {
    for (int i = 0; i < BATCH; i++) enqueue_saxpy(lane, (cl_float)i, x);
    CHECK(cl.clFinish(lane->queue));
}

static void small_write(const struct lane *lane) {
    for (int i = 0; i < BATCH; i++) {
        CHECK(cl.clEnqueueWriteBuffer(lane->queue, x, CL_FALSE, 0, SMALL_WRITE, small_block, 0, NULL, NULL));
    }
    CHECK(cl.clFinish(lane->queue));
}

static void write_from(const struct lane *lane, void *host, cl_event *event) {
    CHECK(cl.clEnqueueWriteBuffer(lane->queue, buffer(), CL_TRUE, 0, bytes, host, 0, NULL, event));
    if (event) CHECK(cl.clReleaseEvent(*event));
}

static void read_into(const struct lane *lane, void *host, cl_event *event) {
    CHECK(cl.clEnqueueReadBuffer(lane->queue, buffer(), CL_TRUE, 0, bytes, host, 0, NULL, event));
    if (event) CHECK(cl.clReleaseEvent(*event));
}

static void write_array(const struct lane *lane) { write_from(lane, pageable(), NULL); }
static void read_array(const struct lane *lane) { read_into(lane, pageable(), NULL); }
static void write_event(const struct lane *lane) { write_from(lane, pageable(), &(cl_event){NULL}); }
static void read_event(const struct lane *lane) { read_into(lane, pageable(), &(cl_event){NULL}); }
static void write_locked(const struct lane *lane) { write_from(lane, locked(), NULL); }
static void read_locked(const struct lane *lane) { read_into(lane, locked(), NULL); }

static const size_t origin[3];

static void write_rectangle(const struct lane *lane) {
    CHECK(cl.clEnqueueWriteBufferRect(lane->queue, padded(), CL_TRUE, origin, origin, (size_t[]){ROW, bytes / ROW, 1},
                                      PADDED_ROW, 0, ROW, 0, pageable(), 0, NULL, NULL));
}

static void read_rectangle(const struct lane *lane) {
    CHECK(cl.clEnqueueReadBufferRect(lane->queue, padded(), CL_TRUE, origin, origin, (size_t[]){ROW, bytes / ROW, 1},
                                     PADDED_ROW, 0, ROW, 0, pageable(), 0, NULL, NULL));
}

static void write_image(const struct lane *lane) {
    CHECK(cl.clEnqueueWriteImage(lane->queue, image(), CL_TRUE, origin, (size_t[]){ROW / PIXEL, bytes / ROW, 1}, 0, 0,
                                 pageable(), 0, NULL, NULL));
}

static void read_image(const struct lane *lane) {
    CHECK(cl.clEnqueueReadImage(lane->queue, image(), CL_TRUE, origin, (size_t[]){ROW / PIXEL, bytes / ROW, 1}, 0, 0,
                                pageable(), 0, NULL, NULL));
}

static void create_copy(const struct lane *lane) {
    cl_mem copy = create_buffer(CL_MEM_COPY_HOST_PTR, bytes, pageable());
    enqueue_saxpy(lane, 2, copy);
    CHECK(cl.clFinish(lane->queue));
    CHECK(cl.clReleaseMemObject(copy));
}

const struct workload workloads[] = {
    {"bufferArgument", REPEATS, buffer_argument},
    {"scalarArgument", REPEATS, scalar_argument},
    {"infoQuery", REPEATS, info_query},
    {"sizeQuery", REPEATS, size_query},
    {"launch", BATCH, launch},
    {"launchChanging", BATCH, launch_changing},
    {"smallWrite", BATCH, small_write},
    {"writeArray", 1, write_array},
    {"readArray", 1, read_array},
    {"writeWithEvent", 1, write_event},
    {"readWithEvent", 1, read_event},
    {"writeLocked", 1, write_locked},
    {"readLocked", 1, read_locked},
    {"writeRectangle", 1, write_rectangle},
    {"readRectangle", 1, read_rectangle},
    {"writeImage", 1, write_image},
    {"readImage", 1, read_image},
    {"createCopy", 1, create_copy},
    {NULL, 0, NULL},
};
