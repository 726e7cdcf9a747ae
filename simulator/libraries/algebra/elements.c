#include "libraries/algebra/elements.h"

#include "catalog_layouts.h"
#include "small_float.h"

/* The type of each part of a complex one. */
static int part_type(int type)
{
    switch (type) {
    case VALUE_CUDA_C_8I:
        return VALUE_CUDA_R_8I;
    case VALUE_CUDA_C_16F:
        return VALUE_CUDA_R_16F;
    case VALUE_CUDA_C_16BF:
        return VALUE_CUDA_R_16BF;
    case VALUE_CUDA_C_32F:
        return VALUE_CUDA_R_32F;
    case VALUE_CUDA_C_64F:
        return VALUE_CUDA_R_64F;
    default:
        return type;
    }
}

bool element_is_complex(int type)
{
    return part_type(type) != type;
}

static int64_t saturate(double value, double largest)
{
    if (value != value)
        return 0;
    if (value > largest || value < -largest - 1)
        return (int64_t)(value > 0 ? largest : -largest - 1);

    int64_t whole = (int64_t)value;
    double rest = __builtin_fabs(value - (double)whole);

    return whole + (rest > 0.5 || (rest == 0.5 && whole % 2) ? (value < 0 ? -1 : 1) : 0);
}

#define SMALL(X, name, type, format)                                                               \
    X(name, type, small_float_widen(stored, format),                                               \
      small_float_narrow((float)value, format, ROUND_NEAREST, sizeof(type) == 1))

/* Each real type: how C holds it, the value of what is `stored`, and what is stored for a `value`.
 */
#define REAL_TYPES(X)                                                                              \
    X(32F, float, stored, value)                                                                   \
    X(64F, double, stored, value)                                                                  \
    X(8I, int8_t, stored, saturate(value, INT8_MAX))                                               \
    X(32I, int32_t, stored, saturate(value, INT32_MAX))                                            \
    X(64I, int64_t, stored, saturate(value, 0x1p62))                                               \
    SMALL(X, 16F, uint16_t, SMALL_F16)                                                             \
    SMALL(X, 16BF, uint16_t, SMALL_BF16)                                                           \
    SMALL(X, 8F_E4M3, uint8_t, SMALL_E4M3)                                                         \
    SMALL(X, 8F_E5M2, uint8_t, SMALL_E5M2)

/* NOLINTBEGIN(bugprone-macro-parentheses, bugprone-branch-clone) */
unsigned element_bytes(int type)
{
    switch (part_type(type)) {
#define SIZE(name, held, decoded, encoded)                                                         \
    case VALUE_CUDA_R_##name:                                                                      \
        return sizeof(held) << element_is_complex(type);
        REAL_TYPES(SIZE)
    default:
        return 0;
    }
}

void elements_decode(struct dense *dense, int64_t index, int64_t step, int type, const void *bytes,
                     int64_t count)
{
    int parts = 1 + element_is_complex(type);

    step <<= dense->is_complex;
    for (int part = 0; part < parts; part++) {
        double *values = dense->values + (index << dense->is_complex) + part;

        switch (part_type(type)) {
#define DECODE(name, held, decoded, encoded)                                                       \
    case VALUE_CUDA_R_##name:                                                                      \
        for (int64_t each = 0; each < count; each++) {                                             \
            held stored = ((const held *)bytes)[each * parts + part];                              \
            values[each * step] = (double)(decoded);                                               \
        }                                                                                          \
        break;
            REAL_TYPES(DECODE)
        default:
        }
    }
}

void elements_encode(const struct dense *dense, int64_t index, int64_t step, int type, void *bytes,
                     int64_t count)
{
    int parts = 1 + element_is_complex(type);

    step <<= dense->is_complex;
    for (int part = 0; part < parts; part++) {
        const double *values = dense->values + (index << dense->is_complex) + part;

        switch (part_type(type)) {
#define ENCODE(name, held, decoded, encoded)                                                       \
    case VALUE_CUDA_R_##name:                                                                      \
        for (int64_t each = 0; each < count; each++) {                                             \
            double value = values[each * step];                                                    \
            ((held *)bytes)[each * parts + part] = (held)(encoded);                                \
        }                                                                                          \
        break;
            REAL_TYPES(ENCODE)
        default:
        }
    }
}
/* NOLINTEND(bugprone-macro-parentheses, bugprone-branch-clone) */
