/* A progress bar on standard error. It draws nothing unless that is a terminal. */
#pragma once

#include <stddef.h>

/* Cheap enough to call at any rate. `stage` is a word or two, such as "trials". With a `total` of
 * 0 there is no bar, only the stage and the count. */
void progress_show(const char *stage, size_t done, size_t total, size_t failing);

/* Puts "test 3/40" before the bar, and has the time left count the tests to come. */
void progress_begin_test(size_t test, size_t tests);

/* Erases the bar, so that something else can be printed. */
void progress_clear(void);
