/* Factors, and what is solved with them. A CBLAS has only the triangles. */
#pragma once

#include "libraries/algebra/problem.h"

/* c = alpha c divided by a triangle of `a`, which `method` describes. */
void divide(const struct method *method, bool has_unit_diagonal, _Complex double alpha,
            const struct dense *a, struct dense *c);

/* The operations from ALGEBRA_FACTOR to ALGEBRA_INVERT. False if a pivot is out of range. */
bool lu_solve(struct problem *problem);
