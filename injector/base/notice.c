#include "base/notice.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

void notice(const char *format, ...)
{
    char line[1200] = "gpufault: ";
    size_t length = strlen(line);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    length = strlen(line);
    line[length++] = '\n';
    /* There is nowhere to report a failure to. */
    (void)!write(STDERR_FILENO, line, length);
}
