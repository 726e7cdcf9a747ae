#include "run/builtins.h"

#include "run/memory.h"
#include "vector/numbers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_TEXT_BYTES = 4096;
constexpr int MAX_SLOTS = 5;

struct printing {
    struct access access;
    FILE *stream;
    uint64_t arguments; /* the address of the next one */
    int count;          /* of those that have been read */
};

static bool read_text(struct access access, uint64_t address, char text[MAX_TEXT_BYTES])
{
    if (!address)
        return strcpy(text, "(null)"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
    for (int index = 0; index < MAX_TEXT_BYTES - 1; index++) {
        if (!memory_copy(access, address + index, &text[index], 1, false))
            return false;
        if (!text[index])
            return true;
    }
    text[MAX_TEXT_BYTES - 1] = '\0';
    return true;
}

/* 0 if it cannot be read. */
static uint64_t next_argument(struct printing *printing, unsigned size)
{
    uint64_t address = aligned_up(printing->arguments, size);
    uint64_t value = 0;

    printing->arguments = address + size;
    printing->count++;
    return memory_copy(printing->access, address, &value, size, false) ? value : 0;
}

/* A width or a precision, which cannot make the output huge. */
static int read_amount(struct printing *printing, char **format)
{
    long amount;

    if (**format == '*') {
        amount = (int)next_argument(printing, sizeof(int));
        ++*format;
    } else {
        amount = **format >= '0' && **format <= '9' ? strtol(*format, format, 10) : 0;
    }
    return labs(amount) < MAX_TEXT_BYTES ? (int)amount : MAX_TEXT_BYTES;
}

/* Prints the conversion that starts after a %, and returns what follows it. */
static char *print_conversion(struct printing *printing, char *format)
{
    const char *start = format;
    int flags = (int)strspn(format, "-+ #0");
    char own[32];
    char text[MAX_TEXT_BYTES];

    format += flags;

    int width = read_amount(printing, &format);
    int precision = *format == '.' ? (format++, read_amount(printing, &format)) : -1;
    int shorts = (int)strspn(format, "h");
    bool is_long = strspn(format, "lLzjt") > 0;
    char letter = *(format += strspn(format, "hlLzjt"));

    snprintf(own, sizeof own, "%%%.*s*.*%s%c", flags < 8 ? flags : 8, start,
             !strchr("diouxX", letter) ? ""
             : is_long                 ? "ll"
                                       : &"hh"[shorts < 2 ? 2 - shorts : 0],
             letter);
    if (!letter || !strchr("diouxXcpsfFeEgGaA", letter))
        fwrite(start - 1, 1, format - start + (letter == '%' ? 1 : 1 + !!letter), printing->stream);
    else if (letter == 's' && read_text(printing->access, next_argument(printing, 8), text))
        fprintf(printing->stream, own, width, precision, text);
    else if (strchr("fFeEgGaA", letter))
        fprintf(printing->stream, own, width, precision,
                double_from_bits(next_argument(printing, 8)));
    else if (letter != 's')
        fprintf(printing->stream, own, width, precision,
                next_argument(printing, letter == 'p' || (is_long && letter != 'c') ? 8 : 4));
    return format + !!letter;
}

static uint64_t print(struct access access, const uint64_t *arguments)
{
    struct ptx_device *device = access.warp->block->launch->device;
    char format[MAX_TEXT_BYTES];
    char *output = nullptr;
    size_t size = 0;

    if (!arguments[0] || !read_text(access, arguments[0], format))
        return UINT64_MAX;

    struct printing printing = {access, open_memstream(&output, &size), arguments[1], 0};

    if (!printing.stream)
        return UINT64_MAX;
    for (char *next = format; *next;)
        if (*next == '%')
            next = print_conversion(&printing, next + 1);
        else
            fputc(*next++, printing.stream);
    fclose(printing.stream);
    device->print(device, false, output, size);
    free(output);
    return printing.count;
}

static uint64_t fail_assertion(struct access access, const uint64_t *arguments)
{
    enum { CONDITION, SOURCE, LINE, FUNCTION };
    const struct block *block = access.warp->block;
    struct ptx_device *device = block->launch->device;
    char texts[FUNCTION + 1][MAX_TEXT_BYTES];
    char line[4 * MAX_TEXT_BYTES];

    for (int index = 0; index <= FUNCTION; index++)
        if (index != LINE && !read_text(access, arguments[index], texts[index]))
            return 0;
    device->print(
        device, true, line,
        snprintf(line, sizeof line,
                 "%s:%u: %s: block: [%u,%u,%u], thread: [%u,%u,%u] Assertion `%s` failed.\n",
                 texts[SOURCE], (unsigned)arguments[LINE], texts[FUNCTION], block->place[0][0],
                 block->place[1][0], block->place[2][0], access.warp->thread[0][access.lane],
                 access.warp->thread[1][access.lane], access.warp->thread[2][access.lane],
                 texts[CONDITION]));
    /* The other lanes print theirs first. */
    if (access.warp->active >> access.lane == 1)
        launch_stop(access.op, access.warp, access.lane, PTX_ASSERTED,
                    "fails the assertion `%.100s`", texts[CONDITION]);
    return 0;
}

static uint64_t allocate(struct access access, const uint64_t *arguments)
{
    struct ptx_device *device = access.warp->block->launch->device;

    return device->allocate(device, arguments[0]);
}

static uint64_t release(struct access access, const uint64_t *arguments)
{
    const struct ptx_launch *launch = access.warp->block->launch;

    if (arguments[0] && !launch->device->release(launch->device, arguments[0]))
        launch_stop(access.op, access.warp, access.lane, PTX_BAD_ADDRESS,
                    "frees %#" PRIx64 ", which its malloc() did not give", arguments[0]);
    memory_forget_windows(launch);
    return 0;
}

const struct op *builtin_run(const struct op *op, struct warp *warp, struct slice name)
{
    static uint64_t (*const builtins[])(struct access, const uint64_t *) = {print, fail_assertion,
                                                                            allocate, release};
    const struct call_site *site = op->data;
    int which = slice_among(name, "vprintf|__assertfail|malloc|free");

    if (which < 0 || site->count > MAX_SLOTS)
        return launch_stop(op, warp, first_lane(warp), PTX_UNSUPPORTED, "calls %.*s",
                           SLICE_ARGUMENTS(name));
    FOR_EACH_LANE (lane, warp->active) {
        uint64_t values[2 * MAX_SLOTS] = {};
        uint32_t *words[MAX_SLOTS][2] = {};

        for (uint32_t index = 0; index < site->count; index++)
            for (uint32_t half = 0; half < 2 && 4 * half < site->slots[index].size; half++) {
                uint32_t offset = warp->frame->local_start + site->slots[index].offset;

                words[index][half] = &warp->local[offset / 4 + half][lane];
                values[index] |= (uint64_t)*words[index][half] << 32 * half;
            }

        uint64_t result =
            builtins[which]((struct access){op, warp, (int)lane}, values + site->result_count);

        if (warp->block->launch->state)
            return STOP;
        for (int half = 0; site->result_count && half < 2 && words[0][half]; half++)
            *words[0][half] = result >> 32 * half;
    }
    return op + 1;
}
