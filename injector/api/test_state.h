/* What the functions of inject.h share. */
#pragma once

#include "error.h"

#include <stdint.h>

/* Starts watching every call, if that has not happened yet. */
void test_state_begin(void);

/* Forgets the counts, and undoes what faults have left behind. */
void test_state_clear_faults(void);

constexpr int TEST_TEXT_BYTES = 8192;

/* The calling thread's buffer for returned texts. */
char *test_state_text(void);

/* Keeps `err` for gf_error(), and returns false. */
bool test_state_fail(const struct error *err);
