#include "libraries/algebra/routines.h"
#include "state/blocks.h"
#include "state/bytes.h"

static int64_t operation(struct arguments *in, const char *name)
{
    return arguments_up_to(in, name, 2);
}

static struct operand matrix(struct arguments *in, const char *name, int64_t rows, int64_t columns)
{
    struct operand operand = arguments_matrix(in, name, rows, columns);

    in->is_invalid |= operand.leading < rows;
    return operand;
}

/* The matrix that is `rows` by `columns` after the operation. */
static struct operand operated(struct arguments *in, const char *name, int64_t operation,
                               int64_t rows, int64_t columns)
{
    return operand_operated(
        matrix(in, name, operation ? columns : rows, operation ? rows : columns), operation);
}

static struct operand vector(struct arguments *in, const char *name, int64_t count)
{
    struct operand operand = arguments_vector(in, name, count);

    in->is_invalid |= operand.step == 0;
    return operand;
}

static struct operand band(struct arguments *in, struct operand operand, int64_t below,
                           int64_t above)
{
    operand.storage = STORED_BAND;
    operand.below = below;
    operand.above = above;
    in->is_invalid |= operand.leading <= below + above;
    return operand;
}

/* A square matrix of which `uplo` says the stored half. */
static struct operand half(struct arguments *in, const char *name, unsigned form, int64_t n)
{
    bool is_upper = arguments_up_to(in, "uplo", 1);
    int64_t width = form & BANDED ? arguments_size(in, "k") : n;
    struct operand operand = form & BANDED ? band(in, arguments_matrix(in, name, n, n), width, 0)
                                           : matrix(in, name, n, n);

    if (operand.storage == STORED_WHOLE)
        operand.storage = STORED_TRIANGLE;
    operand.below = is_upper ? 0 : width;
    operand.above = is_upper ? width : 0;
    operand.rest = form & SYMMETRIC   ? REST_SYMMETRIC
                   : form & HERMITIAN ? REST_HERMITIAN
                                      : REST_ZERO;
    operand.has_unit_diagonal = arguments_up_to(in, "diag", 1);
    return operand;
}

static void set_triangle(struct job *job, struct operand triangle)
{
    job->inputs[SLOT_A] = triangle;
    job->method.is_upper = (triangle.above > 0) != triangle.is_transposed;
}

void read_matrix_vector(struct arguments *in, unsigned form, struct job *job)
{
    int64_t n = arguments_size(in, "n");
    int64_t m = form & SHAPED ? n : arguments_size(in, "m");
    struct operand a;

    if (form & SHAPED)
        a = half(in, "A", form, n);
    else if (form & BANDED)
        a = band(in, arguments_matrix(in, "A", m, n), arguments_size(in, "kl"),
                 arguments_size(in, "ku"));
    else
        a = matrix(in, "A", m, n);
    a = operand_operated(a, operation(in, "trans"));
    set_triangle(job, a);
    job->inputs[SLOT_B] = vector(in, "x", operand_shape(&a).columns);
    /* With no columns, y is not even scaled. */
    job_update(job, SLOT_C,
               vector(in, form & TRIANGULAR ? "x" : "y", m && n ? operand_shape(&a).rows : 0));
}

void read_outer(struct arguments *in, unsigned form, struct job *job)
{
    bool is_general = arguments_have(in, "m");
    int64_t n = arguments_size(in, "n");
    int64_t m = is_general ? arguments_size(in, "m") : n;

    job->inputs[SLOT_A] = vector(in, "x", m);
    job->inputs[SLOT_B] =
        operand_transposed(vector(in, arguments_have(in, "y") ? "y" : "x", n), form & HERMITIAN);
    job->inputs[SLOT_BETA] = operand_constant(1);
    job_update(job, SLOT_C, is_general ? matrix(in, "A", m, n) : half(in, "A", form, n));
}

void read_matrices(struct arguments *in, unsigned, struct job *job)
{
    int64_t m = arguments_size(in, "m"), n = arguments_size(in, "n"), k = arguments_size(in, "k");

    job->inputs[SLOT_A] = operated(in, "A", operation(in, "transa"), m, k);
    job->inputs[SLOT_B] = operated(in, "B", operation(in, "transb"), k, n);
    job_update(job, SLOT_C, matrix(in, "C", m, n));
}

void read_square(struct arguments *in, unsigned form, struct job *job)
{
    int64_t m = arguments_size(in, "m"), n = arguments_size(in, "n");
    bool is_on_right = arguments_up_to(in, "side", 1);
    struct operand a =
        operand_operated(half(in, "A", form, is_on_right ? n : m), operation(in, "trans"));
    struct operand b = matrix(in, "B", m, n);

    job->method.is_on_right = is_on_right;
    if (job->method.algebra == ALGEBRA_SOLVE) {
        set_triangle(job, a);
        job_update(job, SLOT_C, b);
        return;
    }
    job->inputs[SLOT_A] = is_on_right ? b : a;
    job->inputs[SLOT_B] = is_on_right ? a : b;
    job_update(job, SLOT_C, matrix(in, "C", m, n));
}

void read_update(struct arguments *in, unsigned form, struct job *job)
{
    int64_t n = arguments_size(in, "n"), k = arguments_size(in, "k");
    int64_t applied = operation(in, "trans") ? 1 + (form == HERMITIAN) : 0;

    job->inputs[SLOT_A] = operated(in, "A", applied, n, k);
    job->inputs[SLOT_B] = operand_transposed(
        operated(in, arguments_have(in, "B") ? "B" : "A", applied, n, k), form & HERMITIAN);
    job_update(job, SLOT_C, half(in, "C", form, n));
}

void read_matrix_sum(struct arguments *in, unsigned, struct job *job)
{
    int64_t m = arguments_size(in, "m"), n = arguments_size(in, "n");

    job->inputs[SLOT_A] = operated(in, "A", operation(in, "transa"), m, n);
    job->inputs[SLOT_C] = operated(in, "B", operation(in, "transb"), m, n);
    job->outputs[SLOT_C] = matrix(in, "C", m, n);
}

void read_diagonal(struct arguments *in, unsigned, struct job *job)
{
    int64_t m = arguments_size(in, "m"), n = arguments_size(in, "n");

    job->method.is_on_right = arguments_up_to(in, "mode", 1);
    job->inputs[SLOT_A] = matrix(in, "A", m, n);
    job->inputs[SLOT_B] = arguments_vector(in, "x", job->method.is_on_right ? n : m);
    job->outputs[SLOT_C] = matrix(in, "C", m, n);
}

/* The source is the first of A and AP, and its name finds the first. */
void read_repack(struct arguments *in, unsigned form, struct job *job)
{
    struct operand source = half(in, "A", form, arguments_size(in, "n"));
    struct operand target = source;
    bool unpacks = source.storage == STORED_PACKED;

    target.address = argument(in->request, unpacks ? 4 : 5);
    target.storage = unpacks ? STORED_TRIANGLE : STORED_PACKED;
    target.leading = arguments_integer(in, "lda");
    in->is_invalid |= target.leading < target.rows;
    job->inputs[SLOT_A] = source;
    job->outputs[SLOT_C] = target;
}

/* `count` integers on the device for each member. It does not exist if the pointer is NULL. */
static struct operand integers(const struct arguments *in, const char *name, int64_t count)
{
    struct operand operand = operand_vector(arguments_address(in, name), VALUE_CUDA_R_32I, count);

    operand.stride = count;
    operand.exists = operand.address;
    return operand;
}

void read_factors(struct arguments *in, unsigned, struct job *job)
{
    int64_t n = arguments_size(in, "n");
    enum algebra algebra = job->method.algebra;

    job->members = arguments_size(in, "batchSize");
    if (algebra == ALGEBRA_FACTOR) {
        job_update(job, SLOT_C, matrix(in, "A", n, n));
        job->outputs[SLOT_ROWS] = integers(in, "P", n);
    } else {
        job->inputs[SLOT_A] = matrix(in, "A", n, n);
        job->inputs[SLOT_ROWS] =
            integers(in, algebra == ALGEBRA_SOLVE_FACTORED ? "devIpiv" : "P", n);
    }
    if (algebra == ALGEBRA_INVERT_FACTORED || algebra == ALGEBRA_INVERT)
        job->outputs[SLOT_C] = matrix(in, algebra == ALGEBRA_INVERT ? "Ainv" : "C", n, n);
    if (algebra != ALGEBRA_SOLVE_FACTORED) {
        job->outputs[SLOT_COLUMNS] = integers(in, "info", 1);
        return;
    }
    job_update(job, SLOT_C, matrix(in, "B", n, arguments_size(in, "nrhs")));
    job->method.is_transposed = operation(in, "trans") != 0;
    job->method.is_conjugated = operation(in, "trans") == 2;

    /* Here `info` is on the host, and speaks only of the arguments. */
    uint64_t info = arguments_address(in, "info");

    in->is_invalid |= !info || !block_classify(info, sizeof(int));
    if (!in->is_invalid)
        bytes_fill(info, sizeof(int), 0, 1);
}
