/* unit.h, for test files that are built as C or as C++. */
#pragma once

#ifdef __cplusplus
#include <check.h>
extern "C" {
#include "unit.h"
}
#define NO_FAILURE gf_failure()
#else
#include "unit.h"
#define NO_FAILURE {0}
#endif
