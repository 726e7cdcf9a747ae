/* Linear algebra on dense matrices of doubles, which libgpufault_blas.so does. Every routine of
 * cuBLAS is one of these operations, once its operands are unpacked. */
#pragma once

#include <stdint.h>

enum slot {
    SLOT_ALPHA,
    SLOT_BETA,
    SLOT_A,
    SLOT_B,
    SLOT_C,
    SLOT_BIAS,
    SLOT_ROWS,
    SLOT_COLUMNS,
    SLOT_COUNT
};

enum algebra {
    ALGEBRA_PRODUCT,        /* C = activation(alpha A B + beta C + bias) */
    ALGEBRA_TWIN_PRODUCT,   /* C = alpha A B + its transpose + beta C */
    ALGEBRA_SPARSE_PRODUCT, /* as a product, where A lists the values at ROWS and COLUMNS */
    ALGEBRA_SOLVE,          /* C = alpha C divided by the triangle A */
    ALGEBRA_FACTOR, /* C = its LU factors; ROWS, if it exists, the pivots; COLUMNS the first zero
                       one */
    ALGEBRA_SOLVE_FACTORED,  /* C = C divided by the matrix whose factors and pivots are A and ROWS
                              */
    ALGEBRA_INVERT_FACTORED, /* C = the inverse of that matrix; COLUMNS as above */
    ALGEBRA_INVERT,          /* C = the inverse of A; COLUMNS as above */
    ALGEBRA_SUM,             /* C = alpha A + beta C */
    ALGEBRA_DIAGONAL,        /* C = A times the diagonal B */
    ALGEBRA_NORM,            /* C is a measure of A, in these four */
    ALGEBRA_ABSOLUTE_SUM,
    ALGEBRA_LARGEST,
    ALGEBRA_SMALLEST,
    ALGEBRA_SWAP,            /* of A and B */
    ALGEBRA_ROTATE,          /* A and B, by the cosine alpha and the sine beta */
    ALGEBRA_ROTATE_MODIFIED, /* A and B, by the five numbers C */
    ALGEBRA_GIVENS,          /* finds what those two take */
    ALGEBRA_GIVENS_MODIFIED,
};

struct method {
    enum algebra algebra;
    enum { ACTIVATION_NONE, ACTIVATION_RELU, ACTIVATION_GELU } activation;
    bool is_on_right, is_upper; /* a triangle or a diagonal */
    bool is_conjugated;         /* a twin, or a sparse matrix */
    /* A sparse matrix. Compressed, ROWS says where each row starts. */
    bool is_compressed;
    bool is_transposed; /* or a factored one */
    int index_base;
};

/* Column after column. A complex element is two doubles. */
struct dense {
    double *values;
    int64_t rows, columns;
    bool is_complex;
};

struct problem {
    struct method method;
    struct dense slots[SLOT_COUNT];
};

/* The library's one function. False if an index of a sparse matrix is out of range. */
typedef bool problem_solver(struct problem *problem);

static inline _Complex double dense_get(const struct dense *dense, int64_t index)
{
    return dense->is_complex
               ? __builtin_complex(dense->values[2 * index], dense->values[2 * index + 1])
               : dense->values[index];
}

static inline void dense_set(struct dense *dense, int64_t index, _Complex double value)
{
    dense->values[index << dense->is_complex] = __real__ value;
    if (dense->is_complex)
        dense->values[2 * index + 1] = __imag__ value;
}
