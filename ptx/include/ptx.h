/* The executor: reads the code that CUDA programs carry, and runs its PTX on the host.
 *
 * It is a library of its own, which exports one table of functions, and it knows only PTX and
 * memory. It starts no thread. No two calls may overlap. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* For an image whose end only its own headers tell. */
#define PTX_SIZE_UNKNOWN SIZE_MAX

struct ptx_error {
    enum ptx_problem {
        PTX_NO_PROBLEM,
        PTX_BAD_IMAGE, /* the fat binary or the cubin is malformed or too large */
        PTX_BAD_TEXT,  /* the PTX is */
    } problem;
    char text[300];
};

struct ptx_parameter {
    uint32_t offset, size;
};

struct ptx_variable {
    const char *name;
    uint64_t size;
    uint32_t alignment;
    uint32_t index; /* below the module's variable_count */
    bool is_constant, is_managed;
};

struct ptx_kernel {
    const char *name;
    const struct ptx_parameter *parameters;
    uint32_t parameter_count, parameter_bytes;
    uint32_t index;       /* among the module's kernels */
    uint32_t max_threads; /* of a block; 0 if it has no bound of its own */
    bool has_ptx;
    /* Known after prepare(). */
    uint32_t shared_bytes, local_bytes;
    const struct ptx_variable *const *variables; /* those that its code names */
    uint32_t variable_count;
};

struct ptx_module {
    unsigned architecture; /* of its PTX, or else of its machine code: 90 for sm_90 */
    struct ptx_kernel *const *kernels;
    const struct ptx_variable *const *variables;
    uint32_t kernel_count, variable_count;
};

struct ptx_bytes {
    void *bytes;
    size_t size;
};

enum ptx_use { PTX_READ, PTX_WRITE, PTX_UPDATE };

/* A range of device addresses, and where its contents are. */
struct ptx_window {
    uint64_t start, size;
    unsigned char *bytes;
};

enum ptx_state {
    PTX_FINISHED,
    PTX_WAITING, /* it keeps polling memory, which something else may have to change first */
    PTX_OUT_OF_BUDGET,
    PTX_UNSUPPORTED, /* it reached an instruction that the executor does not have */
    PTX_REFUSED,     /* the device would not give it a value */
    PTX_BAD_ADDRESS,
    PTX_MISALIGNED,
    PTX_BAD_CALL,
    PTX_ASSERTED,
    PTX_TRAPPED,
    PTX_DEADLOCKED,
};

/* A texture or a surface. Its layers, and the faces of a cube map, lie along the third axis. */
struct ptx_texture {
    uint64_t address, pitch;
    uint32_t size[3];
    uint8_t channels, channel_bytes;
    enum { PTX_SIGNED, PTX_UNSIGNED, PTX_FLOATING } format;
    enum { PTX_WRAP, PTX_CLAMP, PTX_MIRROR, PTX_BORDER } edges[3];
    bool interpolates, has_unit_coordinates, has_unit_values;
    float border[4];
};

/* What a kernel needs of the device. A caller embeds this in a struct of its own. */
struct ptx_device {
    /* Finds a window around `address`. Returns PTX_FINISHED, PTX_BAD_ADDRESS or PTX_REFUSED. */
    enum ptx_state (*find)(struct ptx_device *device, uint64_t address, uint64_t size,
                           enum ptx_use use, struct ptx_window *window);
    uint64_t (*address_of)(struct ptx_device *device, const struct ptx_variable *variable);
    /* The kernel's malloc() and free(). They fail with 0 and with false. */
    uint64_t (*allocate)(struct ptx_device *device, uint64_t size);
    bool (*release)(struct ptx_device *device, uint64_t address);
    /* Returns PTX_FINISHED, PTX_BAD_ADDRESS or PTX_UNSUPPORTED. */
    enum ptx_state (*texture)(struct ptx_device *device, uint64_t handle,
                              struct ptx_texture *texture);
    void (*print)(struct ptx_device *device, bool is_error, const char *text, size_t size);
};

struct ptx_shape {
    uint32_t grid[3], block[3];
    uint32_t shared_bytes;    /* beyond the kernel's own */
    uint32_t processors;      /* of the device */
    uint32_t resident_blocks; /* the most that run at once */
    bool is_cooperative;
};

struct ptx_launch;

struct ptx_library {
    /* Takes a fat binary, the wrapper of one, a cubin or PTX text, and keeps no pointer into it.
     * Of a fat binary it takes the code that suits `architecture` best. NULL on failure. */
    struct ptx_module *(*load)(const void *image, size_t size, unsigned architecture,
                               struct ptx_error *err);
    /* Launches that have not ended keep the module alive. */
    void (*unload)(struct ptx_module *module);

    /* Adds the code of `image` to `joined`, which starts as zeros and is then an image that load()
     * takes. A cubin stays one, and carries the PTX along. The caller frees `joined->bytes`. */
    bool (*join)(struct ptx_bytes *joined, const void *image, size_t size, unsigned architecture,
                 struct ptx_error *err);

    /* NULL if there is none of that name. */
    struct ptx_kernel *(*find_kernel)(struct ptx_module *module, const char *name);
    const struct ptx_variable *(*find_variable)(struct ptx_module *module, const char *name);

    /* Writes the variable's first value over `bytes`, which are zeros. Uses only address_of(). */
    bool (*initialise)(const struct ptx_variable *variable, unsigned char *bytes,
                       struct ptx_device *device, struct ptx_error *err);

    /* Decodes a kernel that has PTX, once. */
    bool (*prepare)(struct ptx_kernel *kernel, struct ptx_error *err);

    /* Copies the shape and the parameters of a prepared kernel, and runs nothing yet. */
    struct ptx_launch *(*begin)(const struct ptx_kernel *kernel, const struct ptx_shape *shape,
                                const void *parameters, struct ptx_device *device);
    /* Takes the warp instructions that it runs off `budget`. Only after PTX_WAITING may it be
     * called again. Unless the kernel finishes or waits, `why` says what stopped it, and where. */
    enum ptx_state (*run)(struct ptx_launch *launch, struct ptx_device *device, int64_t *budget,
                          struct ptx_error *why);
    void (*end)(struct ptx_launch *launch);
};

__attribute__((visibility("default"))) extern const struct ptx_library gpufault_ptx;
