/* PTX's types and state spaces, and the declarations that use them. */
#pragma once

#include "parse/reader.h"

/* name, bytes, kind */
// clang-format off
#define TYPES(X) \
    X(pred, 0, BITS) X(b8, 1, BITS) X(b16, 2, BITS) X(b32, 4, BITS) X(b64, 8, BITS) \
    X(b128, 16, BITS) X(u8, 1, UNSIGNED) X(u16, 2, UNSIGNED) X(u32, 4, UNSIGNED) \
    X(u64, 8, UNSIGNED) X(s8, 1, SIGNED) X(s16, 2, SIGNED) X(s32, 4, SIGNED) X(s64, 8, SIGNED) \
    X(f32, 4, FLOAT) X(f64, 8, FLOAT) X(f16, 2, SMALL) X(bf16, 2, SMALL) X(f16x2, 4, SMALL) \
    X(bf16x2, 4, SMALL) X(e4m3x2, 2, SMALL) X(e5m2x2, 2, SMALL) X(tf32, 4, SMALL)
// clang-format on

enum type : uint8_t {
    TYPE_none,
#define X(name, bytes, kind) TYPE_##name,
    TYPES(X)
#undef X
};

enum type_kind : uint8_t { KIND_BITS, KIND_UNSIGNED, KIND_SIGNED, KIND_FLOAT, KIND_SMALL };

/* TYPE_none if it names none. */
enum type type_named(struct slice word);
struct slice type_name(enum type type);
enum type_kind type_kind(enum type type);

static inline unsigned type_bytes(enum type type)
{
    static const uint8_t sizes[] = {0,
#define X(name, bytes, kind) bytes,
                                    TYPES(X)
#undef X
    };

    return sizes[type];
}

/* The bits of a literal, as a value of `type`. */
uint64_t number_as(struct number number, enum type type);

/* In the order of SPACE_WORDS. */
enum space : uint8_t {
    SPACE_GLOBAL,
    SPACE_CONST,
    SPACE_SHARED,
    SPACE_LOCAL,
    SPACE_PARAM,
    SPACE_REG,
    SPACE_GENERIC
};

#define SPACE_WORDS "global|const|shared|local|param|reg"

struct declaration {
    struct slice name;
    enum space space;
    enum type type;
    uint32_t alignment, elements; /* of a vector type */
    uint64_t size;                /* 0 for an array of no stated length */
    uint32_t range;               /* the N of %r<N> */
    bool is_managed;
};

bool declaration_is_next(const struct reader *reader);

/* Reads up to the first name and its dimensions. */
struct declaration declaration_read(struct reader *reader);

/* Reads a further name, after a comma. */
void declaration_read_name(struct reader *reader, struct declaration *declaration);
