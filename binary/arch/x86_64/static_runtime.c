#include "static_runtime.h"

#include "function_index.h"

#include <string.h>
#include <sys/param.h>

/* The public functions stand together, with tens of KiB of private code on either side. */
constexpr int MAX_GAP_BYTES = 8 << 10;
constexpr int MIN_ENTRY_POINTS = 250;
/* How far the runtime's private code reaches beyond its public functions. */
constexpr int MAX_REACH_BYTES = 256 << 10;

struct code {
    const uint8_t *bytes;
    uint64_t start, end;
};

static struct code code_of(const struct image *image, const Elf64_Phdr *segment)
{
    const uint8_t *bytes = segment && segment->p_type == PT_LOAD && segment->p_flags & PF_X
                               ? image_at(image, segment->p_vaddr, segment->p_filesz)
                               : nullptr;

    if (!bytes || segment->p_filesz < 16 || segment->p_vaddr > INT64_MAX)
        return (struct code){};
    return (struct code){bytes, segment->p_vaddr, segment->p_vaddr + segment->p_filesz};
}

/* Where the 32-bit displacement at `operand` points, if it ends its instruction. */
static uint64_t relative_target(const struct code *code, const uint8_t *operand)
{
    int32_t displacement;

    memcpy(&displacement, operand, sizeof displacement);
    return code->start + (operand - code->bytes) + sizeof displacement + displacement;
}

/* The address that the instruction with its ModRM byte at `operands` loads: by `lea name(%rip)`, or
 * before CUDA 12.8 as half of a vector, by `movq` or `movhps` from a constant. 0 for any other. */
static uint64_t address_loaded(const struct image *image, const struct code *code,
                               const uint8_t *operands)
{
    if ((operands[0] & 0xc7) != 0x05)
        return 0;

    uint64_t target = relative_target(code, operands + 1), pointer = 0;

    if ((operands[-2] & 0xfb) == 0x48 && operands[-1] == 0x8d)
        return target;
    if (operands[-2] != 0x0f || (operands[-1] != 0x7e && operands[-1] != 0x16))
        return 0;

    const void *constant = image_at(image, target, sizeof pointer);

    if (constant)
        memcpy(&pointer, constant, sizeof pointer);
    return pointer ? pointer - (image->is_loaded ? image->base : 0) : 0;
}

/* The text at `address`, if it could name a runtime function. A later runtime has more of those
 * than the catalog knows. */
static const char *name_at(const struct image *image, uint64_t address)
{
    constexpr int MAX_NAME = 80;
    const char *name = address ? image_at(image, address, MAX_NAME) : nullptr;

    return name && memcmp(name, "cuda", 4) == 0 && memchr(name, '\0', MAX_NAME) ? name : nullptr;
}

/* The runtime's first function, and one of its last. With only a part of the run between them,
 * calls would go by uncounted. */
static bool is_whole_runtime(const struct survey *survey, size_t from)
{
    bool has_first = false, has_last = false;

    for (size_t index = from; index < survey->count; index++) {
        const char *name = catalog_text(survey->entry_points[index].symbol->name);

        has_first |= strcmp(name, "cudaDeviceReset") == 0;
        has_last |= strcmp(name, "cudaMallocFromPoolAsync") == 0;
    }
    return has_first && has_last && survey->count - from >= MIN_ENTRY_POINTS;
}

/* Each public function loads its own name, for the profiler. The program may load the same names,
 * but not in hundreds of neighbouring functions. The search runs backwards, because libraries are
 * linked after the program's own code. */
static bool find_named(struct survey *survey, const struct image *image, const struct code *code,
                       const struct function_index *functions)
{
    size_t earlier = survey->count;
    uint64_t lowest = 0;

    for (uint64_t address = code->end - 5; address >= code->start + 2; address--) {
        if (address + MAX_GAP_BYTES < lowest) {
            if (is_whole_runtime(survey, earlier))
                return true;
            survey->count = earlier;
            survey->unknown_count = 0;
            lowest = 0;
        }

        const char *name =
            name_at(image, address_loaded(image, code, code->bytes + (address - code->start)));

        if (!name)
            continue;

        const struct symbol *symbol = catalog_find_symbol(name, CUDA_13);
        uint64_t start = function_index_start(functions, function_index_find(functions, address));

        if (symbol && start != lowest)
            survey_add(survey, symbol, start);
        else if (start != lowest && catalog_lacks(LIBRARY_RUNTIME, name))
            survey_add_unknown(survey, name, start);
        lowest = start;
    }
    survey->count = earlier;
    return false;
}

/* The functions that nvcc's generated code calls load no name, but they are a run whose sizes
 * differ little between versions. Without them, only the simulated device's knowledge of kernels
 * and variables is lost. */
static const struct {
    char name[28];
    int bytes;
} glue[] = {
    {"__cudaRegisterFatBinary", 0x30},
    {"__cudaRegisterFatBinaryEnd", 0x30},
    {"__cudaUnregisterFatBinary", 0x40},
    {"__cudaRegisterVar", 0x80},
    {"__cudaRegisterManagedVar", 0x80},
    {"__cudaRegisterHostVar", 0x40},
    {"__cudaRegisterFunction", 0x70},
    {"__cudaInitModule", 0xe0},
    {"__cudaPushCallConfiguration", 0xa0},
    {"__cudaPopCallConfiguration", 0xb0},
    {"__cudaGetKernel", 0},
};

constexpr int GLUE_COUNT = sizeof glue / sizeof *glue;
constexpr int GLUE_SLACK_BYTES = 0x20;

static bool is_glue(const struct function_index *functions, size_t first)
{
    for (size_t index = 0; glue[index].bytes; index++) {
        int64_t bytes = (int64_t)(function_index_start(functions, first + index + 1) -
                                  function_index_start(functions, first + index));

        if (bytes < glue[index].bytes - GLUE_SLACK_BYTES ||
            bytes > glue[index].bytes + GLUE_SLACK_BYTES)
            return false;
    }
    return true;
}

static void find_glue(struct survey *survey, const struct function_index *functions)
{
    uint64_t lowest = survey->entry_points[survey->count - 1].address;

    for (size_t end = function_index_find(functions, lowest);
         end >= GLUE_COUNT && lowest - function_index_start(functions, end) < MAX_REACH_BYTES;
         end--) {
        if (!is_glue(functions, end - GLUE_COUNT))
            continue;
        for (size_t index = 0; index < GLUE_COUNT; index++) {
            const struct symbol *symbol = catalog_find_symbol(glue[index].name, CUDA_13);

            if (symbol)
                survey_add(survey, symbol,
                           function_index_start(functions, end - GLUE_COUNT + index));
        }
        return;
    }
}

bool static_runtime_find_entries(struct survey *survey, const struct image *image)
{
    struct function_index functions = function_index_read(image);

    for (size_t index = 0; functions.count > 0 && index < image->segment_count; index++) {
        struct code code = code_of(image, &image->segments[index]);

        if (code.bytes && find_named(survey, image, &code, &functions)) {
            find_glue(survey, &functions);
            return true;
        }
    }
    return false;
}

struct extent {
    uint64_t start, end;
};

static void extent_add(struct extent *extent, uint64_t start, uint64_t end)
{
    extent->start = MIN(extent->start, start);
    extent->end = MAX(extent->end, end);
}

/* Adds to `calls` and `slots` each `call *slot(%rip)` in `within` whose slot is in `wanted`. */
static void find_indirect_calls(const struct code *code, struct extent within, struct extent wanted,
                                struct extent *calls, struct extent *slots)
{
    const uint8_t *end = code->bytes + (MIN(within.end, code->end - 6) - code->start);

    for (const uint8_t *second = code->bytes + (MAX(within.start, code->start) - code->start) + 1;
         second < end && (second = memchr(second, 0x15, end - second)); second++) {
        uint64_t slot = relative_target(code, second + 1);
        uint64_t address = code->start + (second - code->bytes);

        if (second[-1] == 0xff && slot % 8 == 0 && slot >= wanted.start && slot < wanted.end) {
            extent_add(calls, address, address + 6);
            extent_add(slots, slot, slot + 8);
        }
    }
}

/* The runtime calls the driver through a private table in .bss, which no other code can name. */
void static_runtime_widen(struct survey *survey, const struct image *image)
{
    struct code code = code_of(image, image_segment_at(image, survey->vendor_start));
    struct extent calls = {survey->vendor_start, survey->vendor_end}, table = {UINT64_MAX, 0};

    if (!code.bytes || calls.start >= code.end)
        return;
    for (size_t index = 0; index < image->segment_count; index++) {
        const Elf64_Phdr *data = &image->segments[index];
        struct extent bss = {data->p_vaddr + data->p_filesz, data->p_vaddr + data->p_memsz};

        if (data->p_type == PT_LOAD && bss.start < bss.end)
            find_indirect_calls(&code, calls, bss, &calls, &table);
    }

    struct extent nearby = {calls.start - MIN(calls.start, MAX_REACH_BYTES),
                            calls.end + MAX_REACH_BYTES};

    find_indirect_calls(&code, nearby, table, &calls, &table);
    survey->vendor_start = calls.start;
    survey->vendor_end = calls.end;
}
