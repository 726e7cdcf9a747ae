/* What the injector does as a process starts, makes its first GPU call, forks and exits. */
#pragma once

/* Only the first call does anything. It is made while the loader holds other threads off. */
void lifetime_start(void);

/* Before each GPU call that the injector looks at. */
void lifetime_prepare_for_calls(void);
