/* A function's name as it stands in source code, from its symbol. The injector cannot load the C++
 * runtime for its demangler, and needs only the scopes and the name. */
#pragma once

constexpr int SOURCE_NAME_BYTES = 256;

/* Writes "solver::Grid::open" for a C++ symbol, without template arguments or parameters, and the
 * symbol itself for any other. A suffix that the compiler added, such as ".part.0", is dropped. */
void source_name_of(const char *symbol, char name[SOURCE_NAME_BYTES]);

/* Whether `glob` matches that name with any number of its scopes, in any case. A glob that starts
 * with _Z is matched against the symbol itself. */
bool source_name_matches(const char *glob, const char *symbol);
