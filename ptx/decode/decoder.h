/* Turning a function's text into ops. Whatever is malformed fails through the reader. An
 * instruction that is well-formed but unknown becomes an op that stops the launch if it is reached.
 */
#pragma once

#include "run/handlers.h"

constexpr int MAX_MODIFIERS = 12;
constexpr int MAX_TYPES = 4;
constexpr int MAX_OPERANDS = 8;

struct operand {
    enum { OPERAND_NAME, OPERAND_NUMBER, OPERAND_VECTOR, OPERAND_ADDRESS, OPERAND_LIST } kind;
    struct slice name, part; /* %tid.x */
    struct number number;    /* or what is added to the name */
    bool is_negated;
    struct operand *items; /* within braces, brackets or parentheses */
    uint32_t count;
    struct operand *partner; /* what follows a | */
};

struct instruction {
    struct slice opcode;
    struct slice modifiers[MAX_MODIFIERS]; /* those that are no types, and have not been taken */
    enum type types[MAX_TYPES];
    uint32_t modifier_count, type_count, operand_count;
    struct operand operands[MAX_OPERANDS];
};

/* What a name means within a function. */
struct binding {
    enum { BOUND_REGISTER, BOUND_LOCAL, BOUND_PARAMETER, BOUND_SYMBOL, BOUND_LABEL } kind;
    enum type type;
    uint32_t value; /* a register, how many there are, an offset, or the number of an op */
    uint32_t size;
    struct symbol *symbol;
    struct slice *targets; /* `size` of them, for a label that stands for a list of labels */
};

struct scope {
    struct scope *outer;
    struct table *names, *ranges;
    uint32_t local_start;
};

/* What a kernel and its functions have in common while they are decoded. */
struct linker {
    struct symbol *kernel;
    struct program *program;
    struct arena scratch;
    struct table *constants; /* from a struct constant to its operand */
    struct table *placed;    /* from a pointer to a variable's symbol to its address, if shared */
    struct function **functions;
    const struct ptx_variable **variables;
    uint32_t variable_count;
    uint32_t shared_end, dynamic_alignment;
    uint8_t next_window;
    bool has_all_functions;
};

enum width : uint8_t { WIDTH_PREDICATE, WIDTH_32, WIDTH_64 };

struct decoder {
    struct reader reader;
    jmp_buf refusal;
    struct linker *linker;
    struct function *function;
    struct arena *scratch;
    struct scope *scope;
    struct op *ops;
    uint32_t op_count;
    enum width *widths; /* of each register */
    uint32_t register_count;
    uint32_t local_end;
    ref carry;
    ref guard; /* the current instruction's predicate, which is REF_ZERO negated if it has none */
    bool is_guard_negated;
    uint32_t line;
    const char *file;
};

/* A jump, until labels are resolved. Its op's `data` points to one. */
struct jump {
    struct scope *scope;
    struct slice label; /* empty if `op` is known already */
    uint32_t op;
};

/* ---- program.c */

[[nodiscard]] bool program_prepare(struct ptx_kernel *kernel, struct ptx_error *err);

/* Makes a function part of the program, and a call through a pointer all of them. */
struct function *linker_function(struct linker *linker, const struct symbol *symbol);
void linker_take_all_functions(struct linker *linker);

ref linker_constant(struct linker *linker, struct constant constant);

/* What holds the address of a variable or a function, in its own state space. */
struct constant linker_address(struct decoder *decoder, const struct symbol *symbol);

/* ---- body.c */

void body_decode(struct decoder *decoder);

/* NULL if nothing has that name. */
struct binding *scope_find(struct decoder *decoder, struct scope *scope, struct slice name);

/* ---- instruction.c */

void instruction_decode(struct decoder *decoder);

/* Gives the current instruction up as unsupported, unless the condition holds. */
[[noreturn]] void refuse(struct decoder *decoder);
#define REQUIRE(decoder, condition) ((condition) ? (void)0 : refuse(decoder))

/* Takes the first modifier that is among `words`, and says which it is. -1 if there is none. */
int take(struct instruction *instruction, const char *words);

static inline bool take_flag(struct instruction *instruction, const char *words)
{
    return take(instruction, words) >= 0;
}

static inline bool has(const struct instruction *instruction, const char *words)
{
    for (uint32_t index = 0; index < instruction->modifier_count; index++)
        if (slice_among(instruction->modifiers[index], words) >= 0)
            return true;
    return false;
}

/* In the order of enum rounding. */
#define ROUNDING_WORDS "rn|rz|rm|rp"

/* ---- values.c */

/* A new last op, which is valid until the next is added. */
struct op *emit(struct decoder *decoder, handler *run);

static inline struct op *last_op(const struct decoder *decoder)
{
    return &decoder->ops[decoder->op_count - 1];
}

/* Sets the first operands. */
void set_values(struct op *op, const ref *values, uint32_t count, bool are_results);

ref temporary(struct decoder *decoder, enum width width);
enum width type_width(enum type type);
ref number(struct decoder *decoder, uint64_t value, enum width width);
ref number32(struct decoder *decoder, uint32_t value);

/* The operand in a row of the width that `type` has. */
ref source(struct decoder *decoder, const struct operand *operand, enum type type);

/* Gives a register the value in `value`, which is extended as `type` says if that is narrower. */
void assign(struct decoder *decoder, const struct operand *operand, ref value, enum type type);

/* Makes the bits beyond those of `type` true, in a row of `width`. */
ref extended(struct decoder *decoder, ref value, enum type type, enum width width);

/* ---- arithmetic.c */

/* Emits a row on up to four operands, and returns its result. */
#define COMPUTE(decoder, row, ...) compute(decoder, row, (const ref[4]){__VA_ARGS__})
ref compute(struct decoder *decoder, enum row row, const ref operands[4]);

ref logic(struct decoder *decoder, unsigned table, ref left, ref right);
enum { LOGIC_AND = 8, LOGIC_OR = 14, LOGIC_XOR = 6, LOGIC_LEFT = 12, LOGIC_NOT = 3 };

/* The row that fits, which takes its modifiers from the instruction. */
enum row row_for(struct decoder *decoder, struct instruction *instruction);

/* Makes the last op round so, and flush subnormal numbers. */
void set_rounding(struct decoder *decoder, int rounding, bool flushes);

/* ---- conversions.c */

/* One of the small floats in `value`, as a float. */
ref small_widened(struct decoder *decoder, ref value, enum type type, int which, bool flushes);

/* Takes the instruction's .sat, .relu and .satfinite. */
ref small_narrowed(struct decoder *decoder, struct instruction *instruction, const ref floats[2],
                   enum type type, enum rounding rounding);
int small_count(enum type type);

/* ---- access.c */

enum space take_space(struct instruction *instruction);

/* Takes .v2 or .v4, and returns the elements of an operand that has as many. */
const struct operand *take_values(struct decoder *decoder, struct instruction *instruction,
                                  const struct operand *operand, uint32_t *count);

ref generic_address(struct decoder *decoder, const struct operand *brackets, enum space space);
/* An op that remembers a window of memory. */
struct op *emit_windowed(struct decoder *decoder, handler *run, ref address);

/* ---- registers.c */

/* Drops needless ops, gives the registers their rows, and leaves the ops in the function. */
void registers_allocate(struct decoder *decoder);

/* Each takes the modifiers that it knows, and emits the ops of one instruction. */
typedef void lowering(struct decoder *decoder, struct instruction *instruction);

lowering lower_arithmetic, lower_comparison, lower_selection, lower_carried;
lowering lower_move, lower_conversion, lower_address_conversion;
lowering lower_load_or_store, lower_atomic, lower_copy, lower_mbarrier, lower_texture,
    lower_surface;
lowering lower_branch, lower_call, lower_end, lower_barrier, lower_shuffle, lower_vote, lower_match;
lowering lower_reduction, lower_active_mask, lower_sleep, lower_hint;
lowering lower_matrix, lower_tile_transfer;

void emit_warp_barrier(struct decoder *decoder, const struct operand *members);

/* Emits a jump to a label, or else to an op that the caller names later.
 * It always jumps on REF_ZERO, inverted. */
struct jump *emit_jump(struct decoder *decoder, ref predicate, bool inverts, struct slice label);
