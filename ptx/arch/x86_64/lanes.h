/* What compilers do not find by themselves: the steps between rows and masks with a bit for each
 * lane. A row has 32 values. */
#pragma once

#include <immintrin.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX512F__)
typedef __m512i lanes_vector;
#elif defined(__AVX2__)
typedef __m256i lanes_vector;
#else
typedef __m128i lanes_vector;
#endif

constexpr int LANES_PER_VECTOR = sizeof(lanes_vector) / sizeof(uint32_t);

/* The lanes whose 32-bit flags are negative. */
[[gnu::always_inline]] static inline uint32_t lanes_mask(const void *flags)
{
    const lanes_vector *vectors = flags;
    uint32_t mask = 0;

    for (int index = 0; index < 32 / LANES_PER_VECTOR; index++)
#if defined(__AVX512F__)
        mask |= (uint32_t)_mm512_movepi32_mask(vectors[index]) << index * LANES_PER_VECTOR;
#elif defined(__AVX2__)
        mask |= (uint32_t)_mm256_movemask_ps((__m256)vectors[index]) << index * LANES_PER_VECTOR;
#else
        mask |= (uint32_t)_mm_movemask_ps((__m128)vectors[index]) << index * LANES_PER_VECTOR;
#endif
    return mask;
}

/* Each value of `bytes` comes from `set` or `clear`, by the low bits of `mask`. */
[[gnu::always_inline]] static inline lanes_vector
lanes_blend_vector(lanes_vector set, lanes_vector clear, unsigned bytes, uint32_t mask)
{
#if defined(__AVX512F__)
    return bytes == 8 ? _mm512_mask_blend_epi64(mask, clear, set)
                      : _mm512_mask_blend_epi32(mask, clear, set);
#else
    typedef uint32_t words __attribute__((vector_size(sizeof(lanes_vector))));
    words bits = {};

    for (int index = 0; index < LANES_PER_VECTOR; index++)
        bits[index] = 1U << (bytes == 8 ? index / 2 : index);
    return clear ^ ((set ^ clear) & (lanes_vector)((bits & mask) == bits));
#endif
}

[[gnu::always_inline]] static inline void lanes_blend(void *to, const void *set, const void *clear,
                                                      unsigned bytes, uint32_t mask)
{
    const unsigned lanes = sizeof(lanes_vector) / bytes;

    for (unsigned index = 0; index < 32 / lanes; index++)
        ((lanes_vector *)to)[index] =
            lanes_blend_vector(((const lanes_vector *)set)[index],
                               ((const lanes_vector *)clear)[index], bytes, mask >> index * lanes);
}

[[gnu::always_inline]] static inline void lanes_store(void *to, const void *from, unsigned bytes,
                                                      uint32_t mask)
{
    if (__builtin_expect(mask != UINT32_MAX, false))
        lanes_blend(to, from, to, bytes, mask);
    else
        for (unsigned index = 0; index < 32 * bytes / sizeof(lanes_vector); index++)
            ((lanes_vector *)to)[index] = ((const lanes_vector *)from)[index];
}

/* Takes the word that each index names, modulo 32. `words` need not be aligned. */
[[gnu::always_inline]] static inline void lanes_permute(uint32_t *to, const void *words,
                                                        const uint32_t *indices)
{
#if defined(__AVX512F__)
    __m512i low = _mm512_loadu_si512(words);
    __m512i high = _mm512_loadu_si512((const __m512i *)words + 1);

    for (int index = 0; index < 2; index++)
        ((__m512i *)to)[index] =
            _mm512_permutex2var_epi32(low, ((const __m512i *)indices)[index], high);
#else
    for (int lane = 0; lane < 32; lane++)
        to[lane] = ((const uint32_t *)words)[indices[lane] % 32];
#endif
}

constexpr int LANES_PER_RUN = 8;

/* Whether each of a run's values is `step` more than the one before. */
[[gnu::always_inline]] static inline bool lanes_run_has_step(const uint32_t *values, uint32_t step)
{
#if defined(__AVX2__)
    typedef uint32_t words __attribute__((vector_size(32)));
    __m256i wrong =
        (__m256i)((*(const words *)values - (words){0, 1, 2, 3, 4, 5, 6, 7} * step) ^ values[0]);

    return _mm256_testz_si256(wrong, wrong);
#else
    uint32_t wrong = 0;

    for (int lane = 0; lane < LANES_PER_RUN; lane++)
        wrong |= (values[lane] - lane * step) ^ values[0];
    return !wrong;
#endif
}

/* The same for a whole row of 64-bit values. */
[[gnu::always_inline]] static inline bool lanes_have_step(const uint64_t *values, uint64_t step)
{
    uint64_t wrong = 0;

    for (uint64_t lane = 0; lane < 32; lane++)
        wrong |= (values[lane] - lane * step) ^ values[0];
    return !wrong;
}
