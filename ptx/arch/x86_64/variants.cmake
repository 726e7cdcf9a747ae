# The flags for each table of handlers that variant.h names, beyond the plain one.
set(variants avx2 avx512)
set(flags_avx2 -march=x86-64-v3)
set(flags_avx512 -march=x86-64-v4 -mprefer-vector-width=512)
