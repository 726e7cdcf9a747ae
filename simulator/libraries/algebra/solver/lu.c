#include "lu.h"

#include <cblas.h>
#include <complex.h>

void divide(const struct method *method, bool has_unit_diagonal, _Complex double alpha,
            const struct dense *a, struct dense *c)
{
    enum CBLAS_SIDE side = method->is_on_right ? CblasRight : CblasLeft;
    enum CBLAS_UPLO half = method->is_upper ? CblasUpper : CblasLower;
    enum CBLAS_TRANSPOSE turned = method->is_conjugated ? CblasConjTrans : CblasTrans;
    enum CBLAS_TRANSPOSE operation = method->is_transposed ? turned : CblasNoTrans;
    enum CBLAS_DIAG diagonal = has_unit_diagonal ? CblasUnit : CblasNonUnit;
    int m = (int)c->rows, n = (int)c->columns;

    if (c->is_complex)
        cblas_ztrsm(CblasColMajor, side, half, operation, diagonal, m, n, &alpha, a->values,
                    (int)a->rows, c->values, m);
    else
        cblas_dtrsm(CblasColMajor, side, half, operation, diagonal, m, n, creal(alpha), a->values,
                    (int)a->rows, c->values, m);
}

static void swap_rows(struct dense *matrix, int64_t row, int64_t other)
{
    for (int64_t start = 0; start < matrix->rows * matrix->columns; start += matrix->rows) {
        _Complex double held = dense_get(matrix, start + row);

        dense_set(matrix, start + row, dense_get(matrix, start + other));
        dense_set(matrix, start + other, held);
    }
}

/* With `companion`, its rows are swapped as the matrix's are. */
static void factor(struct dense *a, struct dense *pivots, struct dense *companion)
{
    int n = (int)a->rows, parts = 1 + a->is_complex;

    for (int64_t step = 0; step < n; step++) {
        double *corner = a->values + parts * step * (n + 1);
        int rest = n - (int)step - 1;
        int64_t pivot = step;

        if (pivots->values || companion)
            pivot += (int64_t)(a->is_complex ? cblas_izamax(rest + 1, corner, 1)
                                             : cblas_idamax(rest + 1, corner, 1));
        if (pivots->values)
            dense_set(pivots, step, (double)pivot + 1);
        if (companion)
            swap_rows(companion, step, pivot);
        swap_rows(a, step, pivot);

        _Complex double divisor = dense_get(a, step * (n + 1));
        double *right = corner + (int64_t)parts * n;

        if (divisor == 0 || rest == 0)
            continue;
        for (int64_t index = step * (n + 1) + 1; index < (step + 1) * n; index++)
            dense_set(a, index, dense_get(a, index) / divisor);
        if (a->is_complex)
            cblas_zgeru(CblasColMajor, rest, rest, &(_Complex double){-1}, corner + 2, 1, right, n,
                        right + 2, n);
        else
            cblas_dger(CblasColMajor, rest, rest, -1, corner + 1, 1, right, n, right + 1, n);
    }
}

static bool permute(struct dense *matrix, const struct dense *pivots, bool is_backwards)
{
    for (int64_t step = 0; pivots->values && step < matrix->rows; step++) {
        int64_t row = is_backwards ? matrix->rows - 1 - step : step;
        int64_t pivot = (int64_t)creal(dense_get(pivots, row)) - 1;

        if (pivot < 0 || pivot >= matrix->rows)
            return false;
        swap_rows(matrix, row, pivot);
    }
    return true;
}

static void report_zero_pivot(const struct dense *factors, struct dense *info)
{
    for (int64_t step = factors->rows; info->values && step > 0; step--)
        if (dense_get(factors, (step - 1) * (factors->rows + 1)) == 0)
            dense_set(info, 0, (double)step);
}

bool lu_solve(struct problem *problem)
{
    struct method method = problem->method;
    struct dense *a = &problem->slots[SLOT_A], *c = &problem->slots[SLOT_C];
    struct dense *pivots = &problem->slots[SLOT_ROWS];

    if (method.algebra == ALGEBRA_FACTOR) {
        factor(c, pivots, nullptr);
        report_zero_pivot(c, &problem->slots[SLOT_COLUMNS]);
        return true;
    }
    for (int64_t row = 0; method.algebra != ALGEBRA_SOLVE_FACTORED && row < c->rows; row++)
        dense_set(c, row * (c->rows + 1), 1);
    if (method.algebra == ALGEBRA_INVERT)
        factor(a, pivots, c);
    report_zero_pivot(a, &problem->slots[SLOT_COLUMNS]);
    if (!method.is_transposed && !permute(c, pivots, false))
        return false;
    for (int turn = 0; turn < 2; turn++) {
        method.is_upper = turn != method.is_transposed;
        divide(&method, !method.is_upper, 1, a, c);
    }
    return !method.is_transposed || permute(c, pivots, true);
}
