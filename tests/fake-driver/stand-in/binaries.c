/* The binary of a program with argument info ends in PTX's lists of parameters. */
#include "stand-in.h"
#include <stdio.h>

enum { MAX_NAME = 1024, COLUMNS = 5 };

static const struct column {
    const char *title;
    cl_kernel_arg_info query;
} columns[COLUMNS] = {{"addr_space", CL_KERNEL_ARG_ADDRESS_QUALIFIER},
                      {"access_qual", CL_KERNEL_ARG_ACCESS_QUALIFIER},
                      {"type", CL_KERNEL_ARG_TYPE_NAME},
                      {"type_qual", CL_KERNEL_ARG_TYPE_QUALIFIER},
                      {"name", CL_KERNEL_ARG_NAME}};

static const char *word_for(cl_uint qualifier) {
    switch (qualifier) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL:
        return "global";
    case CL_KERNEL_ARG_ADDRESS_CONSTANT:
        return "constant";
    case CL_KERNEL_ARG_ADDRESS_LOCAL:
        return "local";
    case CL_KERNEL_ARG_ADDRESS_PRIVATE:
        return "unknown";
    case CL_KERNEL_ARG_ACCESS_READ_ONLY:
        return "read_only";
    case CL_KERNEL_ARG_ACCESS_WRITE_ONLY:
        return "write_only";
    case CL_KERNEL_ARG_ACCESS_READ_WRITE:
        return "read_write";
    case CL_KERNEL_ARG_ACCESS_NONE:
        return "none";
    default:
        return "";
    }
}

static void print_cell(FILE *out, cl_kernel kernel, cl_uint parameter, cl_kernel_arg_info query) {
    union {
        char text[MAX_NAME];
        cl_uint qualifier;
    } cell = {""};
    NEXT(clGetKernelArgInfo)(kernel, parameter, query, sizeof cell, &cell, NULL);
    bool is_text = query == CL_KERNEL_ARG_TYPE_NAME || query == CL_KERNEL_ARG_NAME;
    fprintf(out, ",\n\t\"%s\"", is_text ? cell.text : word_for(cell.qualifier));
}

/* One list for each column, numbered from `first`, and then the kernel's own. */
static void print_kernel(FILE *out, cl_kernel kernel, size_t first) {
    char name[MAX_NAME] = "";
    cl_uint parameters = 0;
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    NEXT(clGetKernelInfo)(kernel, CL_KERNEL_NUM_ARGS, sizeof parameters, &parameters, NULL);
    for (size_t column = 0; column < COLUMNS; column++) {
        fprintf(out, "\n.metadata %zu {\n\t\"cl_kernel_arg_%s\"", first + column, columns[column].title);
        for (cl_uint parameter = 0; parameter < parameters; parameter++) {
            print_cell(out, kernel, parameter, columns[column].query);
        }
        fputs("\n}\n", out);
    }
    fprintf(out, "\n.metadata %zu {\n\t\"cl_kernel_arg_info\",\n\t\"%s\",\n\t.b32 %u", first + COLUMNS, name, parameters);
    for (size_t column = 0; column < COLUMNS; column++) {
        fprintf(out, ",\n\t.metadata_index %zu", first + column);
    }
    fputs("\n}\n", out);
}

/* The caller frees the text. */
static char *lists_of(cl_program program) {
    char *text;
    size_t size, count;
    FILE *out = open_memstream(&text, &size);
    cl_kernel *kernels = kernels_of(program, &count);
    fputs("\n.metadata_section {\n", out);
    for (size_t index = 0; index < count; index++) {
        print_kernel(out, kernels[index], index * (COLUMNS + 1));
        NEXT(clReleaseKernel)(kernels[index]);
    }
    fputs("\n} // end of .metadata_section\n", out);
    free(kernels);
    fclose(out);
    return text;
}

/* PoCL ignores what follows its own binary. */
cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t room, void *value, size_t *size_ret) {
    bool asks_binary = name == CL_PROGRAM_BINARY_SIZES || name == CL_PROGRAM_BINARIES;
    cl_int status = NEXT(clGetProgramInfo)(program, name, room, value, size_ret);
    if (status != CL_SUCCESS || !asks_binary || !value || !noted(program, HAS_ARGUMENT_INFO)) {
        return status;
    }
    size_t sizes[MAX_DEVICES], bytes = 0;
    NEXT(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, &bytes);
    char *lists = lists_of(program), **binaries = value;
    for (size_t device = 0; device < bytes / sizeof *sizes; device++) {
        if (sizes[device] > 0 && name == CL_PROGRAM_BINARY_SIZES) {
            ((size_t *)value)[device] += strlen(lists);
        } else if (sizes[device] > 0 && binaries[device]) {
            memcpy(binaries[device] + sizes[device], lists, strlen(lists));
        }
    }
    free(lists);
    return CL_SUCCESS;
}
