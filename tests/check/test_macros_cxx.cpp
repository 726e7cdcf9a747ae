/* The macros must behave alike in both languages. */
#include "test_macros.c" /* NOLINT(bugprone-suspicious-include) */
