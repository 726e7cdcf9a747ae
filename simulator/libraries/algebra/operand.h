/* A matrix, vector or scalar as the program stores it, and the dense one that it stands for. */
#pragma once

#include "libraries/algebra/problem.h"
#include "state/uncomputed.h"

constexpr int OPERAND_HELD_BYTES = 40;

struct operand {
    bool exists;
    int type; /* a cudaDataType */
    uint64_t address;
    int64_t rows, columns;
    int64_t step, leading; /* in elements, to the next row and to the next column */
    int64_t origin;        /* and from `address` to the first */

    enum { STORED_WHOLE, STORED_TRIANGLE, STORED_PACKED, STORED_BAND } storage;
    int64_t below, above; /* how many diagonals are stored, unless it is whole */
    enum { REST_ZERO, REST_SYMMETRIC, REST_HERMITIAN } rest;
    bool has_unit_diagonal;
    bool is_transposed, is_conjugated;

    /* The members of a batch are this many elements apart, or `address` lists their addresses. */
    int64_t stride;
    bool is_listed;

    bool may_be_on_host;
    bool is_held; /* it was read from the host at the call, into `held` */
    alignas(double) unsigned char held[OPERAND_HELD_BYTES];
};

static inline struct operand operand_matrix(uint64_t address, int type, int64_t rows,
                                            int64_t columns, int64_t leading)
{
    return (struct operand){true, type, address, rows, columns, .step = 1, .leading = leading};
}

static inline struct operand operand_vector(uint64_t address, int type, int64_t count)
{
    return operand_matrix(address, type, count, 1, count);
}

struct operand operand_constant(double value);

/* Up to five elements that are on the device, or else are read from the host now. */
struct operand operand_scalars(uint64_t address, int type, int count, bool is_on_device);

static inline struct operand operand_transposed(struct operand operand, bool conjugates)
{
    operand.is_transposed ^= true;
    operand.is_conjugated ^= conjugates;
    return operand;
}

/* The same for a cublasOperation_t or a cusparseOperation_t. */
static inline struct operand operand_operated(struct operand operand, int64_t operation)
{
    return operation ? operand_transposed(operand, operation == 2) : operand;
}

/* The shape of the dense matrix, with no values. */
static inline struct dense operand_shape(const struct operand *operand)
{
    return (struct dense){.rows = operand->is_transposed ? operand->columns : operand->rows,
                          .columns = operand->is_transposed ? operand->rows : operand->columns};
}

/* Makes it the operand of one member of the batch. Returns why that is not known, or NULL. */
const struct cause *operand_select(struct operand *operand, int64_t member);

/* False, with the `address`, if some of it is not the device's to use. */
bool operand_is_accessible(const struct operand *operand, uint64_t *address);

/* The rest need that to be true. */

/* Fills a zeroed `dense`. Returns why nothing computed some of it, or NULL. */
const struct cause *operand_read(const struct operand *operand, struct dense *dense);

void operand_write(const struct operand *operand, const struct dense *dense);
void operand_mark(const struct operand *operand, const struct cause *cause);
