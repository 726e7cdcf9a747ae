#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_fill(struct ptx_error *err, enum ptx_problem problem, const char *format, ...)
{
    va_list arguments;

    err->problem = problem;
    va_start(arguments, format);
    vsnprintf(err->text, sizeof err->text, format, arguments);
    va_end(arguments);
    return false;
}
