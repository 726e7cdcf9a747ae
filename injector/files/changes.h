/* Has each file saved in the store before the program changes it through the C library. */
#pragma once

/* Does nothing unless the command has named a store. `run` is the folder of the recordings. */
void changes_follow(const char *run);
