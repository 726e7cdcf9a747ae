/* Decoded code. An op works on all the lanes of a warp at once, so each of its operands is a row:
 * 32 values of 32 or 64 bits. A narrower value leaves the rest of its 32 bits undefined, and a
 * predicate is one word with a bit for each lane. */
#pragma once

#include "parse/module.h"
#include "small_float.h"

constexpr int LANES = 32;
constexpr uint32_t ALL_LANES = UINT32_MAX;
constexpr int ROW_BYTES = LANES * sizeof(uint32_t);

struct op;
struct warp;

/* Returns the op to run next, or STOP when the warp must choose anew which lanes run. */
typedef const struct op *handler(const struct op *op, struct warp *warp);

#define STOP ((const struct op *)UINTPTR_MAX)

/* An operand is an offset, with what it is counted from in its two lowest bits. Until registers
 * have been given their rows, the offset in a frame is four times the register's number. */
typedef uint32_t ref;
enum base { BASE_LAUNCH, BASE_FRAME, BASE_BLOCK, BASE_WARP, BASE_COUNT };

/* A launch starts with a row of zeros, and a frame with where its local memory starts. */
constexpr ref REF_ZERO = BASE_LAUNCH;
constexpr ref REF_LOCAL_START = BASE_FRAME;

constexpr int OP_OPERANDS = 6;

/* Where an op that uses memory has its address. The values come before it. */
constexpr int ADDRESS = 4;

struct op {
    handler *run;
    ref operands[OP_OPERANDS];
    union {
        int64_t offset;          /* added to the address */
        const struct op *target; /* of a jump */
        handler *inner;          /* what a wrapper runs */
        const void *data;
    };
    uint16_t row;    /* its enum row, if it has one */
    uint8_t outputs; /* a bit for each operand that it writes */
    uint8_t mode;    /* a variant that its handler tells apart */
    enum type type;
    enum space space;
    uint8_t count;  /* of values */
    uint8_t window; /* which of the block's windows it remembers */
    bool flushes : 1, inverts : 1, jumps : 1;
    bool polls : 1; /* a loop around it may be waiting for another thread */
    uint32_t line;
    const char *file; /* NULL unless the PTX names its source */
};

enum row : uint16_t {
    ROW_NONE,
#define ROW(name, ...) ROW_##name,
#include "vector/common.def"
    ROW_select32,
    ROW_select64,
    ROW_shuffle,
    ROW_ballot,
    ROW_add_to_generic,
    ROW_add_to_shared,
    /* Three modes of address, each with loads and stores of four widths and three counts. */
    ROW_access,
    ROW_LAST_VECTORISED = ROW_access + 3 * 2 * 4 * 3 - 1,
#include "run/rare.def"
#undef ROW
    ROW_COUNT
};

enum addressing { ADDRESSING_GENERIC, ADDRESSING_SHARED, ADDRESSING_LOCAL };

#define ACCESS_ROW(addressing, writes, width, count)                                               \
    (ROW_access + (((addressing) * 2 + (writes)) * 4 + ((width) == 8 ? 3 : (width) / 2)) * 3 +     \
     (count) / 2)

/* The handler that suits this processor best. */
handler *row_handler(enum row row);

/* A part of a frame's local memory that holds a parameter or a result. */
struct slot {
    uint32_t offset, size;
};

struct function {
    const struct symbol *symbol;
    const struct op *ops; /* NULL if the module only declares it */
    uint32_t frame_bytes, local_bytes;
    uint32_t index;     /* within the program */
    struct slot *slots; /* as its symbol's formals */
};

struct call_site {
    const struct function *callee; /* NULL for a call through a pointer */
    uint32_t count, result_count;
    struct slot slots[];
};

/* A row that is filled when a launch begins. */
struct constant {
    enum constant_kind {
        CONSTANT_NUMBER,
        CONSTANT_PARAMETER, /* `value` is its offset */
        CONSTANT_VARIABLE,
        CONSTANT_DYNAMIC_SHARED,
        CONSTANT_LAUNCH, /* `value` is its offset in struct launch_facts */
        CONSTANT_LANE,
        CONSTANT_LANE_MASK, /* bits 0 to 2 of `value`: the lanes below, its own, those above */
    } kind;
    uint32_t bytes; /* of each lane's value */
    uint64_t value;
    const struct ptx_variable *variable;
};

/* A kernel with all that it can call. */
struct program {
    struct function **by_number; /* NULL for a function of the module that is not part of it */
    uint32_t function_count;
    struct constant *constants;
    uint32_t constant_count, constant_bytes;
    uint32_t dynamic_shared_start;
    struct ptx_error *error; /* why it could not be decoded, or NULL */
};

/* Where the other state spaces are among generic addresses. No memory of the host is there. */
constexpr uint64_t SHARED_ADDRESSES = 0x520000000000;
constexpr uint64_t LOCAL_ADDRESSES = 0x520100000000;
constexpr uint64_t PARAMETER_ADDRESSES = 0x520200000000;
constexpr uint64_t WORKSPACE_ADDRESS = 0x520400000000; /* of a cooperative launch */

constexpr int RESERVED_SHARED_BYTES = 1024;
constexpr int MAX_SHARED_BYTES = 228 << 10;
constexpr int MAX_LOCAL_BYTES = 512 << 10;

static inline uint64_t space_start(enum space space)
{
    return space == SPACE_SHARED ? SHARED_ADDRESSES : space == SPACE_LOCAL ? LOCAL_ADDRESSES : 0;
}
