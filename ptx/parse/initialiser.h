/* The first values of variables. */
#pragma once

#include "parse/module.h"

/* Passes over an initialiser. An array of no stated length gets its size from it. */
void initialiser_skip(struct reader *reader, struct symbol *symbol);

[[nodiscard]] bool initialiser_write(const struct ptx_variable *variable, unsigned char *bytes,
                                     struct ptx_device *device, struct ptx_error *err);
