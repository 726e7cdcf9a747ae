/* The handlers of rare.def, and the choice among all handlers. */
#include "run/handlers.h"
#include "run/memory.h"
#include "variant.h"
#include "vector/rows.h"

static s32 saturated(s64 value)
{
    return (s32)GREATEST(LEAST(value, INT32_MAX), INT32_MIN);
}

static s64 signed_field(s64 value, u32 start, u32 length)
{
    u32 unused = 64 - LEAST(length, 64);

    return length ? (s64)((u64)(value >> LEAST(start, 63)) << unused) >> unused : 0;
}

static u64 product24(u32 a, u32 b, bool is_signed)
{
    return is_signed ? (u64)(signed_field(a, 0, 24) * signed_field(b, 0, 24))
                     : (u64)(a & low_bits(24)) * (b & low_bits(24));
}

/* -1 if none is set. */
static int highest_bit(u64 bits)
{
    return bits ? 63 - __builtin_clzll(bits) : -1;
}

static int shift_to_top(u64 bits, int width)
{
    return bits ? width - 1 - highest_bit(bits) : -1;
}

static u64 reversed(u64 bits)
{
    bits = (bits & 0x5555555555555555) << 1 | (bits >> 1 & 0x5555555555555555);
    bits = (bits & 0x3333333333333333) << 2 | (bits >> 2 & 0x3333333333333333);
    return __builtin_bswap64((bits & 0x0f0f0f0f0f0f0f0f) << 4 | (bits >> 4 & 0x0f0f0f0f0f0f0f0f));
}

static u32 nth_set_bit(u32 bits, u32 place, s64 count)
{
    int step = count < 0 ? -1 : 1;

    if (!count)
        return place < 32 && bits >> place & 1 ? place : UINT32_MAX;
    for (; place < 32; place += step) {
        count -= bits >> place & 1 ? step : 0;
        if (!count)
            return place;
    }
    return UINT32_MAX;
}

static u32 byte_differences(u32 a, u32 b, bool adds)
{
    u32 result = 0;

    for (int shift = 0; shift < 32; shift += 8) {
        u32 left = a >> shift & 0xff;
        u32 right = b >> shift & 0xff;

        result += (GREATEST(left, right) - LEAST(left, right)) << (adds ? 0 : shift);
    }
    return result;
}

/* A part of a word, which has a sign if the word has. */
#define PART(word, index, width)                                                                   \
    ((typeof(word))((u32)(word) << (32 - (width) * ((index) + 1))) >> (32 - (width)))
#define TERM(a, b, index, count) ((u32)PART(a, (index) % (count), 32 / (count)) * PART(b, index, 8))
#define DOT_PRODUCT(a, b, count)                                                                   \
    (TERM(a, b, 0, count) + TERM(a, b, 1, count) +                                                 \
     ((count) == 4) * (TERM(a, b, 2, count) + TERM(a, b, 3, count)))

/* The hardware's first guess has only the high half of a double, and no subnormal numbers. */
static f64 coarse(f64 value)
{
    u64 bits = isnan(value) ? INT64_MAX : double_to_bits(value);

    return double_from_bits(bits & (bits >> 52 & 0x7ff ? ~0ULL << 32 : 1ULL << 63));
}

static struct small_format format_of(u32 type)
{
    return type == TYPE_f16      ? SMALL_F16
           : type == TYPE_bf16   ? SMALL_BF16
           : type == TYPE_e4m3x2 ? SMALL_E4M3
                                 : SMALL_E5M2;
}

#define ROW DEFINE_HANDLER
#include "run/rare.def"
#undef ROW

handler *row_handler(enum row row)
{
    static handler *const rare[ROW_COUNT] = {
#define ROW LIST_HANDLER
#include "run/rare.def"
#undef ROW
    };

    handler *run = row > ROW_LAST_VECTORISED ? rare[row] : variant_handlers()[row];

    return run ? run : memory_access_slowly;
}

const struct op *run_rounded(const struct op *op, struct warp *warp)
{
    variant_round(op->mode);
    op = op->inner(op, warp);
    variant_round(ROUND_NEAREST);
    return op;
}
