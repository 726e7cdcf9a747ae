/* Matrices that the lanes of a warp hold between them. An instruction has too many registers for an
 * op, so they pass through the block's `fragments`: first A's, then B's, then C's, which become
 * D's. */
#pragma once

#include "run/op.h"

enum matrix_role { MATRIX_A, MATRIX_B, MATRIX_C, MATRIX_D, MATRIX_ROLES };

struct fragment {
    enum type type;
    uint8_t rows, columns;
    uint8_t words; /* that each lane has */
};

struct matrix_shape {
    struct fragment fragments[MATRIX_ROLES];
    bool is_opaque; /* wmma's, whose order is the device's own choice */
    bool saturates, is_transposed;
};

/* For all three, `data` is a struct matrix_shape. A transfer has its role in `mode`, a generic
 * address in operand 1, and stores if that role is D. */
handler run_matrix_product;
/* wmma.load and wmma.store. 2: the stride. */
handler run_matrix_transfer;
/* ldmatrix and stmatrix, in which each lane has the address of a row of eight halves. */
handler run_tile_transfer;
