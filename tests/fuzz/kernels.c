/* The libFuzzer entry point for the executor. The input is a fat binary, a cubin or PTX, and what
 * loads is decoded and run too, on a device that has one block of memory. */
#include "ptx.h"

#include <stdlib.h>
#include <string.h>

constexpr uint64_t MEMORY_START = 1ULL << 40;
constexpr int MEMORY_BYTES = 1 << 16;
constexpr int MOST_KERNELS = 4;
constexpr int BUDGET = 2000;

alignas(64) static unsigned char memory[MEMORY_BYTES];

static enum ptx_state find(struct ptx_device *, uint64_t address, uint64_t, enum ptx_use,
                           struct ptx_window *window)
{
    *window = (struct ptx_window){MEMORY_START, sizeof memory, memory};
    return address - MEMORY_START < sizeof memory ? PTX_FINISHED : PTX_BAD_ADDRESS;
}

static uint64_t address_of(struct ptx_device *, const struct ptx_variable *)
{
    return MEMORY_START;
}

static uint64_t allocate(struct ptx_device *, uint64_t size)
{
    return size < sizeof memory ? MEMORY_START : 0;
}

static bool release(struct ptx_device *, uint64_t address)
{
    return address == MEMORY_START;
}

static enum ptx_state describe_texture(struct ptx_device *, uint64_t, struct ptx_texture *texture)
{
    *texture = (struct ptx_texture){MEMORY_START, 64, {8, 8, 6}, 2, 2, .interpolates = true};
    return PTX_FINISHED;
}

static void print(struct ptx_device *, bool, const char *text, size_t size)
{
    memcpy(memory, text, size < sizeof memory ? size : sizeof memory);
}

static struct ptx_device device = {find, address_of, allocate, release, describe_texture, print};

static void run(struct ptx_kernel *kernel)
{
    static const struct ptx_shape shape = {{2, 1, 1}, {20, 2, 1}, 256, 1, 2, true};
    static uint64_t parameters[MEMORY_BYTES / sizeof(uint64_t)];
    struct ptx_error err;
    int64_t budget = BUDGET;

    if (!kernel->has_ptx || !gpufault_ptx.prepare(kernel, &err))
        return;
    for (size_t index = 0; index * sizeof *parameters < kernel->parameter_bytes; index++)
        parameters[index] = MEMORY_START;

    struct ptx_launch *launch = gpufault_ptx.begin(kernel, &shape, parameters, &device);

    gpufault_ptx.run(launch, &device, &budget, &err);
    gpufault_ptx.end(launch);
}

int fuzz_ptx(const char *bytes, size_t size)
{
    struct ptx_error err;
    struct ptx_bytes joined = {};
    struct ptx_module *module = gpufault_ptx.load(bytes, size, 90, &err);

    gpufault_ptx.join(&joined, bytes, size, 90, &err);
    free(joined.bytes);
    if (!module)
        return 0;
    memset(memory, 0, sizeof memory);
    for (uint32_t index = 0; index < module->variable_count; index++)
        if (module->variables[index]->size <= sizeof memory)
            gpufault_ptx.initialise(module->variables[index], memory, &device, &err);
    for (uint32_t index = 0; index < module->kernel_count && index < MOST_KERNELS; index++)
        run(module->kernels[index]);
    gpufault_ptx.unload(module);
    return 0;
}
