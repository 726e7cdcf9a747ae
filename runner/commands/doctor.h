/* Reads a program and the libraries that it needs, as the injector would meet them. */
#pragma once

/* Prints its GPU libraries, how each is linked, and each problem with its remedy. Returns whether
 * there was none. `environment` is the one that the program would get. */
bool program_examine(const char *path, char **environment);
