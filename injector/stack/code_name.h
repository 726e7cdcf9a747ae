/* Names for addresses in this process's code, from the symbol tables of its files. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* The symbol of the function that a return address is in, or "". Never freed. Takes no lock. */
const char *code_name_of_return(uintptr_t address);

struct site;

/* Writes "solver_open (app+0x1234)" for the function that made the call, passing over the C++
 * wrappers in the vendor's headers. For a call that a line of Python led to, it writes
 * "Server.handle (server.py:42)". */
void code_name_describe_caller(const struct site *site, char *text, size_t size);
