/* The last steps of decoding. PTX gives every value a register of its own and moves values freely.
 * Fewer ops run faster, and fewer rows stay in the processor's cache. */
#include "decode/decoder.h"

#include <string.h>

struct usage {
    uint32_t reads, writes;
    uint32_t first, last; /* the ops that name it */
    uint32_t writer;      /* the last that writes it */
    bool starts_with_write, is_replaced;
    ref replacement; /* a row that never changes; at the end, its own */
    struct usage *next_starting, *next_ending;
};

/* What is known of each op's place. */
struct place {
    uint32_t entries;              /* how many ops up to this one are targets of jumps */
    uint32_t loop_start, loop_end; /* of the outermost loop around it, or else itself */
    uint32_t polling;              /* how many ops before it poll */
    uint32_t number;               /* once ops have been dropped */
    struct usage *starting, *ending;
};

struct pass {
    struct decoder *decoder;
    struct op *ops;
    uint32_t count;
    struct usage *usages;
    struct place *places;
};

/* NULL for what is no register. */
static struct usage *usage_of(const struct pass *pass, ref operand)
{
    return operand % BASE_COUNT == BASE_FRAME && operand != REF_LOCAL_START
               ? &pass->usages[operand / BASE_COUNT]
               : nullptr;
}

static void count_uses(const struct pass *pass)
{
    memset(pass->usages, 0, pass->decoder->register_count * sizeof *pass->usages);
    for (uint32_t at = 0; at < pass->count; at++)
        /* An op reads before it writes. */
        for (int step = 0; pass->ops[at].run && step < 2 * OP_OPERANDS; step++) {
            bool writes = step >= OP_OPERANDS;
            struct usage *usage = usage_of(pass, pass->ops[at].operands[step % OP_OPERANDS]);

            if (!usage || (pass->ops[at].outputs >> step % OP_OPERANDS & 1) != writes)
                continue;
            if (!usage->reads && !usage->writes)
                *usage = (struct usage){.first = at, .starts_with_write = writes};
            usage->last = at;
            usage->writer = writes ? at : usage->writer;
            ++*(writes ? &usage->writes : &usage->reads);
        }
}

static void survey_jumps(const struct pass *pass)
{
    struct place *places = pass->places;

    for (uint32_t at = 0; at < pass->count; at++)
        if (pass->ops[at].jumps) {
            places[pass->ops[at].offset].entries = 1;
            if (pass->ops[at].offset <= at)
                places[pass->ops[at].offset].loop_end = at;
        }
    for (uint32_t at = 0; at < pass->count; at++) {
        bool is_inside = at > 0 && places[at - 1].loop_end >= at;
        uint32_t end = is_inside ? places[at - 1].loop_end : at;

        places[at].entries += at > 0 ? places[at - 1].entries : 0;
        places[at].loop_start = is_inside ? places[at - 1].loop_start : at;
        places[at].loop_end = places[at].loop_end > end ? places[at].loop_end : end;
    }
    for (uint32_t at = pass->count - 1; at-- > 0;)
        if (places[at].loop_start == places[at + 1].loop_start)
            places[at].loop_end = places[at + 1].loop_end;
}

/* Whether whoever reaches op `to` has come through op `from`. */
static bool is_straight(const struct pass *pass, uint32_t from, uint32_t to)
{
    return from <= to && pass->places[from].entries == pass->places[to].entries;
}

static bool names(const struct op *op, ref operand, bool must_write)
{
    for (int index = 0; op->run && index < OP_OPERANDS; index++)
        if (op->operands[index] == operand && (!must_write || op->outputs >> index & 1))
            return true;
    return false;
}

/* The op shortly before `at` that makes `operand` for it alone, or NULL. */
static struct op *sole_producer(const struct pass *pass, uint32_t at, ref operand)
{
    constexpr uint32_t NEARBY = 12;
    const struct usage *usage = usage_of(pass, operand);

    if (!usage || usage->reads != 1 || usage->writes != 1 || usage->writer >= at ||
        at - usage->writer > NEARBY || !is_straight(pass, usage->writer, at))
        return nullptr;
    for (uint32_t between = usage->writer; between < at; between++)
        if (pass->ops[between].jumps)
            return nullptr;
    return &pass->ops[usage->writer];
}

static bool is_named_between(const struct op *from, const struct op *to, ref operand,
                             bool must_write)
{
    while (++from < to)
        if (names(from, operand, must_write))
            return true;
    return false;
}

static bool is_move(const struct op *op)
{
    return op->row == ROW_move32 || op->row == ROW_move64 ||
           (op->run == run_logic && op->mode == LOGIC_LEFT);
}

/* A move goes if its source never changes, or if the op that made the source can write instead. */
static void drop_move(const struct pass *pass, uint32_t at)
{
    struct op *move = &pass->ops[at];
    ref to = move->operands[0];
    ref from = move->operands[1];
    struct usage *usage = usage_of(pass, to);
    struct op *producer = sole_producer(pass, at, from);

    if (usage && usage->writes == 1 && from % BASE_COUNT != BASE_FRAME) {
        usage->is_replaced = true;
        usage->replacement = from;
        move->run = nullptr;
    } else if (usage && producer && !names(producer, to, true) &&
               !is_named_between(producer, move, to, false)) {
        for (int index = 0; index < OP_OPERANDS; index++)
            if (producer->operands[index] == from)
                producer->operands[index] = to;
        usage->writer = usage->writer == at ? producer - pass->ops : usage->writer;
        move->run = nullptr;
    }
}

/* Nearly every address is a wide product and a sum. */
static void fuse_sum(const struct pass *pass, uint32_t at)
{
    struct op *sum = &pass->ops[at];

    for (int side = 1; side <= 2 && sum->row == ROW_add64; side++) {
        struct op *product = sole_producer(pass, at, sum->operands[side]);

        if (!product || (product->row != ROW_mul_wide_s32 && product->row != ROW_mul_wide_u32) ||
            is_named_between(product, sum, product->operands[1], true) ||
            is_named_between(product, sum, product->operands[2], true))
            continue;
        sum->row = product->row == ROW_mul_wide_s32 ? ROW_mad_wide_s32 : ROW_mad_wide_u32;
        sum->run = row_handler(sum->row);
        sum->operands[3] = sum->operands[3 - side];
        sum->operands[1] = product->operands[1];
        sum->operands[2] = product->operands[2];
        product->run = nullptr;
    }
}

static void replace_operands(const struct pass *pass, struct op *op)
{
    for (int index = 0; index < OP_OPERANDS; index++) {
        const struct usage *usage = usage_of(pass, op->operands[index]);

        if (usage && usage->is_replaced)
            op->operands[index] = usage->replacement;
    }
}

static void simplify(const struct pass *pass)
{
    count_uses(pass);
    for (uint32_t at = 0; at < pass->count; at++) {
        replace_operands(pass, &pass->ops[at]);
        if (is_move(&pass->ops[at]))
            drop_move(pass, at);
        else
            fuse_sum(pass, at);
    }
    for (uint32_t at = 0; at < pass->count; at++)
        replace_operands(pass, &pass->ops[at]);
    count_uses(pass);
}

/* A value that may pass round a loop keeps its row for all of the loop. */
static void find_lifetimes(const struct pass *pass)
{
    for (uint32_t index = 1; index < pass->decoder->register_count; index++) {
        struct usage *usage = &pass->usages[index];
        bool is_brief = usage->starts_with_write && is_straight(pass, usage->first, usage->last);
        struct place *first =
            &pass->places[is_brief ? usage->first : pass->places[usage->first].loop_start];
        struct place *last =
            &pass->places[is_brief ? usage->last : pass->places[usage->last].loop_end];

        if (!usage->reads && !usage->writes)
            continue;
        usage->next_starting = first->starting;
        usage->next_ending = last->ending;
        first->starting = last->ending = usage;
    }
}

/* Rows of different widths never share bytes, since they would mix the values of different lanes.
 */
static void give_rows(const struct pass *pass)
{
    struct usage *spare[WIDTH_64 + 1] = {};
    uint32_t end = ROW_BYTES;
    uint32_t next_predicate = 0;

    for (uint32_t at = 0; at < pass->count; at++) {
        for (struct usage *each = pass->places[at].starting; each; each = each->next_starting) {
            enum width width = pass->decoder->widths[each - pass->usages];

            if (spare[width]) {
                each->replacement = spare[width]->replacement;
                spare[width] = spare[width]->next_starting;
            } else if (width == WIDTH_PREDICATE && next_predicate % ROW_BYTES) {
                each->replacement = next_predicate + BASE_FRAME;
                next_predicate += sizeof(uint32_t);
            } else {
                each->replacement = end + BASE_FRAME;
                next_predicate = width == WIDTH_PREDICATE ? end + sizeof(uint32_t) : next_predicate;
                end += width == WIDTH_64 ? 2 * ROW_BYTES : ROW_BYTES;
            }
            each->is_replaced = true;
        }
        for (struct usage *each = pass->places[at].ending; each; each = each->next_ending) {
            enum width width = pass->decoder->widths[each - pass->usages];

            each->next_starting = spare[width];
            spare[width] = each;
        }
    }
    pass->decoder->function->frame_bytes = end;
}

static void keep_ops(const struct pass *pass)
{
    struct function *function = pass->decoder->function;
    struct place *places = pass->places;

    for (uint32_t at = 0; at < pass->count; at++) {
        const struct op *op = &pass->ops[at];
        const struct usage *result = op->outputs ? usage_of(pass, op->operands[0]) : nullptr;

        places[at + 1].polling = places[at].polling + (op->polls && (!result || result->reads));
        places[at + 1].number = places[at].number + (op->run && op->run != run_nothing);
    }

    struct op *kept =
        arena_take(&function->symbol->module->arena, places[pass->count].number * sizeof *kept);

    for (uint32_t at = 0; at < pass->count; at++) {
        struct op *op = &pass->ops[at];

        if (places[at + 1].number == places[at].number)
            continue;
        replace_operands(pass, op);
        if (op->jumps && places[op->offset].polling < places[at].polling)
            op->run = run_polling_branch;
        if (op->jumps)
            op->target = kept + places[op->offset].number;
        kept[places[at].number] = *op;
    }
    function->ops = kept;
}

void registers_allocate(struct decoder *decoder)
{
    const struct pass pass = {
        decoder, decoder->ops, decoder->op_count,
        arena_take(decoder->scratch, decoder->register_count * sizeof *pass.usages),
        arena_take(decoder->scratch, (decoder->op_count + 1) * sizeof *pass.places)};

    survey_jumps(&pass);
    simplify(&pass);
    find_lifetimes(&pass);
    give_rows(&pass);
    keep_ops(&pass);
}
