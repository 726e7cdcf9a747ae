#include "libraries/algebra/operand.h"

#include "catalog_layouts.h"
#include "libraries/algebra/elements.h"
#include "state/blocks.h"
#include "state/bytes.h"
#include "state/storage.h"

#include <string.h>

constexpr int BUFFER_BYTES = 16384;

/* Stored elements of one column that lie side by side. All zeros is before the first. */
struct run {
    int64_t row, column, count;
    uint64_t address, bytes;
};

static bool run_advance(struct run *run, const struct operand *operand, uint64_t most_bytes)
{
    bool is_whole = operand->storage == STORED_WHOLE;
    unsigned size = element_bytes(operand->type);

    for (run->row += run->count; operand->rows > 0 && run->column < operand->columns;
         run->row = 0, run->column++) {
        int64_t column = run->column;
        int64_t end =
            is_whole ? operand->rows : (int64_t)least(operand->rows, column + operand->below + 1);

        if (!is_whole && run->row < column - operand->above)
            run->row = column - operand->above;
        if (run->row >= end)
            continue;

        uint64_t place = operand->origin + (uint64_t)run->row * operand->step +
                         (uint64_t)column * operand->leading;

        if (operand->storage == STORED_BAND)
            place += operand->above - column;
        if (operand->storage == STORED_PACKED)
            place = run->row +
                    column * (operand->above ? column + 1 : 2 * operand->rows - column - 1) / 2;
        run->count = operand->step == 1 ? (int64_t)least(end - run->row, most_bytes / size) : 1;
        run->address = operand->address + place * size;
        run->bytes = run->count * size;
        return true;
    }
    return false;
}

struct operand operand_constant(double value)
{
    struct operand operand = operand_vector(0, VALUE_CUDA_R_64F, 1);

    operand.is_held = true;
    memcpy(operand.held, &value, sizeof value);
    return operand;
}

struct operand operand_scalars(uint64_t address, int type, int count, bool is_on_device)
{
    struct operand operand = operand_vector(address, type, count);
    uint64_t bytes = least((uint64_t)count * element_bytes(type), sizeof operand.held);

    operand.may_be_on_host = !is_on_device;
    operand.is_held = !is_on_device && address && block_classify(address, bytes);
    if (operand.is_held)
        bytes_read(operand.held, address, bytes);
    return operand;
}

const struct cause *operand_select(struct operand *operand, int64_t member)
{
    uint64_t entry = operand->address + member * sizeof entry;

    if (!operand->is_listed) {
        operand->address += (uint64_t)member * operand->stride * element_bytes(operand->type);
        return nullptr;
    }
    /* The list's own address is then the bad one. */
    if (block_classify(entry, sizeof entry) <= MEMORY_PAGEABLE)
        return nullptr;

    const struct cause *cause = bytes_cause(entry, sizeof entry);

    if (!cause)
        bytes_read(&operand->address, entry, sizeof entry);
    return cause;
}

bool operand_is_accessible(const struct operand *operand, uint64_t *address)
{
    for (struct run run = {};
         !operand->is_held && run_advance(&run, operand, STORAGE_DEVICE_BYTES);) {
        enum memory_kind kind = block_classify(run.address, run.bytes);

        *address = run.address;
        if (!kind || (kind == MEMORY_PAGEABLE && !(operand->may_be_on_host && run.address)))
            return false;
    }
    return true;
}

static int64_t dense_step(const struct operand *operand)
{
    return operand->is_transposed ? operand->columns : 1;
}

static int64_t dense_index(const struct operand *operand, int64_t row, int64_t column)
{
    return row * dense_step(operand) + column * (operand->is_transposed ? 1 : operand->rows);
}

/* Fills in what is not stored. */
static void complete(const struct operand *operand, struct dense *dense)
{
    bool is_hermitian = operand->rest == REST_HERMITIAN;

    for (int64_t major = 0; (operand->rest || operand->has_unit_diagonal) && major < operand->rows;
         major++) {
        int64_t diagonal = dense_index(operand, major, major);

        if (operand->has_unit_diagonal || is_hermitian)
            dense_set(dense, diagonal, is_hermitian ? __real__ dense_get(dense, diagonal) : 1);
        for (int64_t minor = 0; operand->rest && minor < major; minor++) {
            int64_t upper = dense_index(operand, minor, major);
            int64_t lower = dense_index(operand, major, minor);
            _Complex double value = dense_get(dense, operand->above ? upper : lower);

            dense_set(dense, operand->above ? lower : upper,
                      is_hermitian ? __builtin_conj(value) : value);
        }
    }
    for (int64_t index = 0;
         operand->is_conjugated && dense->is_complex && index < dense->rows * dense->columns;
         index++)
        dense->values[2 * index + 1] *= -1;
}

const struct cause *operand_read(const struct operand *operand, struct dense *dense)
{
    alignas(double) unsigned char buffer[BUFFER_BYTES];

    for (struct run run = {}; run_advance(&run, operand, sizeof buffer);) {
        const struct cause *cause =
            operand->is_held ? nullptr : bytes_cause(run.address, run.bytes);

        if (cause)
            return cause;
        if (!operand->is_held)
            bytes_read(buffer, run.address, run.bytes);
        elements_decode(dense, dense_index(operand, run.row, run.column), dense_step(operand),
                        operand->type, operand->is_held ? operand->held : buffer, run.count);
    }
    complete(operand, dense);
    return nullptr;
}

void operand_write(const struct operand *operand, const struct dense *dense)
{
    alignas(double) unsigned char buffer[BUFFER_BYTES];

    for (int64_t row = 0; operand->rest == REST_HERMITIAN && row < operand->rows; row++)
        dense->values[2 * dense_index(operand, row, row) + 1] = 0;
    for (struct run run = {}; run_advance(&run, operand, sizeof buffer);) {
        elements_encode(dense, dense_index(operand, run.row, run.column), dense_step(operand),
                        operand->type, buffer, run.count);
        bytes_write(run.address, buffer, run.bytes);
    }
}

void operand_mark(const struct operand *operand, const struct cause *cause)
{
    for (struct run run = {}; run_advance(&run, operand, STORAGE_DEVICE_BYTES);)
        bytes_mark(run.address, run.bytes, cause);
}
