/* Numbers as users type them. None of these depends on the locale. */
#pragma once

#include "error.h"

#include <stdint.h>

/* Reads decimal digits at `*cursor` and moves past them. False if there are none, or too many. */
bool quantity_scan_count(const char **cursor, uint64_t *count);

/* Reads a number that may have a fraction, such as 1.5, in the same way. */
bool quantity_scan_real(const char **cursor, long double *real);

/* A whole text of decimal digits. */
[[nodiscard]] bool quantity_parse_count(const char *text, uint64_t *count, struct error *err);

/* 4096, 512KiB, 1.5 GiB, 2GB. K, M, G and T alone are powers of 1024. */
[[nodiscard]] bool quantity_parse_bytes(const char *text, uint64_t *bytes, struct error *err);

/* 250ms, 1.5s, 2m. The unit is required. */
[[nodiscard]] bool quantity_parse_duration(const char *text, uint64_t *duration_ns,
                                           struct error *err);
