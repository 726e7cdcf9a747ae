/* Reads the fixed formats in which test frameworks and sanitizers report. */
#pragma once

#include "engine/baseline.h"

/* What a test framework printed as its verdict, or CTest's expression says. */
enum own_verdict { OWN_NONE, OWN_PASSED, OWN_SKIPPED, OWN_FAILED };

/* A sanitizer's report that the clean run lacks. */
enum sanitizer_report { SANITIZER_NONE, SANITIZER_LEAK, SANITIZER_ERROR };

/* Those of GoogleTest, Catch2, doctest, Check, pytest and unittest; and CTest's expressions. */
enum own_verdict formats_own_verdict(const struct baseline *baseline,
                                     const struct outcome *outcome);

enum sanitizer_report formats_sanitizer_report(const struct baseline *baseline,
                                               const struct outcome *outcome);
