/* Strings that are kept once, for the life of the process. Equal ones have one address. */
#pragma once

/* NULL for NULL. */
const char *intern(const char *text);
