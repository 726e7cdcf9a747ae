/* Reads a call of cuBLAS by the names and types of its parameters, which are regular. */
#pragma once

#include "libraries/algebra/operand.h"
#include "request.h"

struct arguments {
    const struct request *request;
    int64_t group; /* of a grouped batch, whose parameters are arrays */
    int64_t first; /* its first member */
    bool has_device_scalars;
    bool is_invalid; /* set by whatever finds a bad value */
};

/* Whether the function has the parameter. */
bool arguments_have(const struct arguments *arguments, const char *name);

/* 0 if there is none. */
int64_t arguments_integer(const struct arguments *arguments, const char *name);
uint64_t arguments_address(const struct arguments *arguments, const char *name);

/* An integer from 0 to `most`. */
int64_t arguments_up_to(struct arguments *arguments, const char *name, int64_t most);

static inline int64_t arguments_size(struct arguments *arguments, const char *name)
{
    return arguments_up_to(arguments, name, INT64_MAX / 4);
}

/* With the type, the leading dimension and the stride that follow it. It may be `name`P, packed. */
struct operand arguments_matrix(const struct arguments *arguments, const char *name, int64_t rows,
                                int64_t columns);

/* With a negative increment, the first element is the last in memory. */
struct operand arguments_vector(const struct arguments *arguments, const char *name, int64_t count);

/* Where the pointer mode says. */
struct operand arguments_scalars(struct arguments *arguments, const char *name, int count);
