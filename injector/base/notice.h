/* The injector's lines on stderr. */
#pragma once

/* Writes "gpufault: ", the text and a line end, in one write. */
void notice(const char *format, ...) __attribute__((format(printf, 1, 2)));
