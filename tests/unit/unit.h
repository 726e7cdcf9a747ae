/* What every unit test program shares: Check, and a main() that runs one test case. */
#pragma once

#include <check.h>

/* Defined by each test file: adds its tests to `tests`. */
void add_tests(TCase *tests);
