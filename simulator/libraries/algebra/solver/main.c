/* libgpufault_blas.so: the arithmetic of problem.h, on a private copy of a CBLAS. */
#include "libraries/algebra/problem.h"
#include "lu.h"

#include <cblas.h>
#include <complex.h>
#include <math.h>

typedef _Complex double number;

/* The slots by name. */
struct terms {
    struct method method;
    number alpha, beta;
    struct dense *a, *b, *c;
    int64_t count; /* of A's elements */
};

/* Zero hides a NaN, as in BLAS, and one keeps every bit. */
static number scaled(number factor, number value)
{
    if (cimag(factor) != 0)
        return factor * value;
    return creal(factor) == 1 ? value : creal(factor) == 0 ? 0 : creal(factor) * value;
}

static void scale(struct dense *matrix, number factor)
{
    for (int64_t index = 0; index < matrix->rows * matrix->columns; index++)
        dense_set(matrix, index, scaled(factor, dense_get(matrix, index)));
}

static void multiply(const struct terms *t)
{
    int m = (int)t->c->rows, n = (int)t->c->columns, k = (int)t->a->columns;

    if (k == 0)
        scale(t->c, t->beta);
    else if (t->c->is_complex)
        cblas_zgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, &t->alpha, t->a->values, m,
                    t->b->values, k, &t->beta, t->c->values, m);
    else if (m == 1 && n == 1)
        *t->c->values = creal(scaled(t->beta, *t->c->values)) +
                        creal(t->alpha) * cblas_ddot(k, t->a->values, 1, t->b->values, 1);
    else
        cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, creal(t->alpha),
                    t->a->values, m, t->b->values, k, creal(t->beta), t->c->values, m);
}

static void activate(const struct terms *t, const struct dense *bias)
{
    for (int64_t index = 0; index < t->c->rows * t->c->columns; index++) {
        double x = t->c->values[index] + (bias->values ? bias->values[index % t->c->rows] : 0);

        if (t->method.activation == ACTIVATION_RELU && x < 0)
            x = 0;
        if (t->method.activation == ACTIVATION_GELU)
            x *= (1 + tanh(sqrt(M_2_PI) * (x + 0.044715 * x * x * x))) / 2;
        t->c->values[index] = x;
    }
}

/* C is symmetric or Hermitian, so half of beta C is in each twin. */
static void multiply_twice(struct terms t)
{
    int64_t n = t.c->rows;

    t.beta /= 2;
    multiply(&t);
    for (int64_t column = 0; column < n; column++) {
        for (int64_t row = 0; row <= column; row++) {
            number twin = dense_get(t.c, column + row * n);
            number sum =
                dense_get(t.c, row + column * n) + (t.method.is_conjugated ? conj(twin) : twin);

            dense_set(t.c, column + row * n, t.method.is_conjugated ? conj(sum) : sum);
            dense_set(t.c, row + column * n, sum);
        }
    }
}

static int64_t index_at(const struct terms *t, const struct dense *indices, int64_t place)
{
    return (int64_t)creal(dense_get(indices, place)) - t->method.index_base;
}

static bool multiply_sparse(const struct terms *t, const struct dense *rows,
                            const struct dense *columns)
{
    scale(t->c, t->beta);
    for (int64_t place = 0, row = 0; place < t->count; place++) {
        while (t->method.is_compressed && row + 1 < rows->rows &&
               index_at(t, rows, row + 1) <= place)
            row++;
        if (!t->method.is_compressed)
            row = index_at(t, rows, place);

        int64_t column = index_at(t, columns, place);
        int64_t to = t->method.is_transposed ? column : row;
        int64_t from = t->method.is_transposed ? row : column;
        number value = dense_get(t->a, place);

        if (to < 0 || to >= t->c->rows || from < 0 || from >= t->b->rows)
            return false;
        value = scaled(t->alpha, t->method.is_conjugated ? conj(value) : value);
        for (int64_t each = 0; each < t->c->columns; each++, to += t->c->rows, from += t->b->rows)
            dense_set(t->c, to, dense_get(t->c, to) + scaled(value, dense_get(t->b, from)));
    }
    return true;
}

static void add(const struct terms *t)
{
    if (!t->c->is_complex && t->beta == 1) {
        cblas_daxpy((int)t->count, creal(t->alpha), t->a->values, 1, t->c->values, 1);
        return;
    }
    for (int64_t index = 0; index < t->count; index++) {
        number term = scaled(t->alpha, dense_get(t->a, index));

        dense_set(t->c, index,
                  t->beta == 0 ? term : term + scaled(t->beta, dense_get(t->c, index)));
    }
}

static void multiply_by_diagonal(const struct terms *t)
{
    for (int64_t index = 0; index < t->count; index++) {
        int64_t place = t->method.is_on_right ? index / t->a->rows : index % t->a->rows;

        dense_set(t->c, index, dense_get(t->a, index) * dense_get(t->b, place));
    }
}

static double measure(const struct terms *t)
{
    int doubles = (int)t->count << t->a->is_complex;
    double sign = t->method.algebra == ALGEBRA_LARGEST ? 1 : -1;
    double best = 0;
    int64_t place = 0;

    if (t->method.algebra == ALGEBRA_NORM)
        return cblas_dnrm2(doubles, t->a->values, 1);
    if (t->method.algebra == ALGEBRA_ABSOLUTE_SUM)
        return cblas_dasum(doubles, t->a->values, 1);
    for (int64_t index = 0; index < t->count; index++) {
        number value = dense_get(t->a, index);
        double size = sign * (fabs(creal(value)) + fabs(cimag(value)));

        if (index == 0 || size > best) {
            best = size;
            place = index + 1;
        }
    }
    return (double)place;
}

static void rotate(const struct terms *t)
{
    bool swaps = t->method.algebra == ALGEBRA_SWAP;

    for (int64_t index = 0; index < t->count; index++) {
        number x = dense_get(t->a, index), y = dense_get(t->b, index);

        dense_set(t->a, index, swaps ? y : creal(t->alpha) * x + t->beta * y);
        dense_set(t->b, index, swaps ? x : creal(t->alpha) * y - conj(t->beta) * x);
    }
}

static void find_rotation(const struct terms *t, struct dense *cosine, struct dense *sine)
{
    number a = dense_get(t->a, 0), b = dense_get(t->b, 0);
    double norm = hypot(cabs(a), cabs(b));

    if (!t->a->is_complex) {
        cblas_drotg(t->a->values, t->b->values, cosine->values, sine->values);
        return;
    }
    dense_set(cosine, 0, a == 0 ? 0 : cabs(a) / norm);
    dense_set(sine, 0, a == 0 ? 1 : a / cabs(a) * conj(b) / norm);
    dense_set(t->a, 0, a == 0 ? b : a / cabs(a) * norm);
}

[[gnu::visibility("default")]] problem_solver gpufault_blas;

bool gpufault_blas(struct problem *problem)
{
    struct dense *slots = problem->slots;
    const struct terms t = {problem->method,
                            dense_get(&slots[SLOT_ALPHA], 0),
                            dense_get(&slots[SLOT_BETA], 0),
                            &slots[SLOT_A],
                            &slots[SLOT_B],
                            &slots[SLOT_C],
                            slots[SLOT_A].rows * slots[SLOT_A].columns};

    switch (t.method.algebra) {
    case ALGEBRA_PRODUCT:
        multiply(&t);
        if (t.method.activation || slots[SLOT_BIAS].values)
            activate(&t, &slots[SLOT_BIAS]);
        break;
    case ALGEBRA_TWIN_PRODUCT:
        multiply_twice(t);
        break;
    case ALGEBRA_SPARSE_PRODUCT:
        return multiply_sparse(&t, &slots[SLOT_ROWS], &slots[SLOT_COLUMNS]);
    case ALGEBRA_SOLVE:
        divide(&t.method, false, t.alpha, t.a, t.c);
        break;
    case ALGEBRA_FACTOR ... ALGEBRA_INVERT:
        return lu_solve(problem);
    case ALGEBRA_SUM:
        add(&t);
        break;
    case ALGEBRA_DIAGONAL:
        multiply_by_diagonal(&t);
        break;
    case ALGEBRA_SWAP:
    case ALGEBRA_ROTATE:
        rotate(&t);
        break;
    case ALGEBRA_ROTATE_MODIFIED:
        cblas_drotm((int)t.count, t.a->values, 1, t.b->values, 1, t.c->values);
        break;
    case ALGEBRA_GIVENS:
        find_rotation(&t, &slots[SLOT_ALPHA], &slots[SLOT_BETA]);
        break;
    case ALGEBRA_GIVENS_MODIFIED:
        cblas_drotmg(slots[SLOT_ALPHA].values, slots[SLOT_BETA].values, t.a->values, *t.b->values,
                     t.c->values);
        break;
    default:
        dense_set(t.c, 0, measure(&t));
    }
    return true;
}
