/* Turns the arguments of each family of BLAS routines into the operands of a job. */
#pragma once

#include "libraries/algebra/arguments.h"
#include "libraries/algebra/job.h"

enum form {
    SYMMETRIC = 1 << 0,
    HERMITIAN = 1 << 1, /* or, with no such matrix, a vector is conjugated */
    TRIANGULAR = 1 << 2,
    BANDED = 1 << 3,
    SHAPED = SYMMETRIC | HERMITIAN | TRIANGULAR,
};

typedef void routine_reader(struct arguments *in, unsigned form, struct job *job);

/* Level 1. */
routine_reader read_one_vector, read_two_vectors, read_scalars;

/* Levels 2 and 3, and cuBLAS's own additions. */
routine_reader read_matrix_vector, read_outer, read_matrices, read_square, read_update,
    read_matrix_sum, read_diagonal, read_repack, read_factors;

static inline void job_update(struct job *job, enum slot slot, struct operand operand)
{
    job->inputs[slot] = job->outputs[slot] = operand;
}
