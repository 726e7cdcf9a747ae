/* The programs and libraries whose GPU calls a sweep is answerable for. */
#pragma once

#include "model/model.h"
#include "symbols/symbols.h"

/* Returns the interned paths of those that have debug information, each after the libraries that
 * it loads. */
GPtrArray *own_modules_list(struct symbols *symbols, const struct sweep *sweep);
