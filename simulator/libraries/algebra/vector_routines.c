#include "libraries/algebra/routines.h"

/* Level 1 takes a negative length as none. */
static int64_t length(const struct arguments *in)
{
    int64_t n = arguments_integer(in, "n");

    return n > 0 ? n : 0;
}

void read_one_vector(struct arguments *in, unsigned, struct job *job)
{
    struct operand x =
        arguments_vector(in, "x", arguments_integer(in, "incx") > 0 ? length(in) : 0);

    job->inputs[SLOT_A] = x;
    job->outputs[SLOT_C] = arguments_have(in, "result") ? arguments_scalars(in, "result", 1) : x;
}

/* Programs copy any bits this way, and a float that is a signalling NaN would change. */
static struct operand as_bits(struct operand vector)
{
    if (vector.type == VALUE_CUDA_R_32F || vector.type == VALUE_CUDA_C_32F)
        vector.type = vector.type == VALUE_CUDA_R_32F ? VALUE_CUDA_R_32I : VALUE_CUDA_R_64F;
    return vector;
}

void read_two_vectors(struct arguments *in, unsigned form, struct job *job)
{
    enum algebra algebra = job->method.algebra;
    struct operand x = arguments_vector(in, "x", length(in));
    struct operand y = arguments_vector(in, "y", length(in));
    bool adds = arguments_have(in, "alpha");

    if (x.type == y.type && (algebra == ALGEBRA_SWAP || (algebra == ALGEBRA_SUM && !adds))) {
        x = as_bits(x);
        y = as_bits(y);
    }
    if (algebra == ALGEBRA_PRODUCT) {
        job->inputs[SLOT_A] = operand_transposed(x, form & HERMITIAN);
        job->inputs[SLOT_B] = y;
        job->outputs[SLOT_C] = arguments_scalars(in, "result", 1);
    } else if (algebra == ALGEBRA_SUM) {
        job->inputs[SLOT_A] = x;
        job->inputs[SLOT_BETA] = operand_constant(adds);
        job_update(job, SLOT_C, y);
    } else {
        job_update(job, SLOT_A, x);
        job_update(job, SLOT_B, y);
    }
    if (algebra == ALGEBRA_ROTATE) {
        job->inputs[SLOT_ALPHA] = arguments_scalars(in, "c", 1);
        job->inputs[SLOT_BETA] = arguments_scalars(in, "s", 1);
    } else if (algebra == ALGEBRA_ROTATE_MODIFIED) {
        job->inputs[SLOT_C] = arguments_scalars(in, "param", 5);
    }
}

void read_scalars(struct arguments *in, unsigned, struct job *job)
{
    if (job->method.algebra == ALGEBRA_GIVENS) {
        job_update(job, SLOT_A, arguments_scalars(in, "a", 1));
        job_update(job, SLOT_B, arguments_scalars(in, "b", 1));
        job->outputs[SLOT_ALPHA] = arguments_scalars(in, "c", 1);
        job->outputs[SLOT_BETA] = arguments_scalars(in, "s", 1);
        return;
    }
    job_update(job, SLOT_ALPHA, arguments_scalars(in, "d1", 1));
    job_update(job, SLOT_BETA, arguments_scalars(in, "d2", 1));
    job_update(job, SLOT_A, arguments_scalars(in, "x1", 1));
    job->inputs[SLOT_B] = arguments_scalars(in, "y1", 1);
    job_update(job, SLOT_C, arguments_scalars(in, "param", 5));
}
