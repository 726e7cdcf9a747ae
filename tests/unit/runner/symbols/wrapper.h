#pragma once

inline __attribute__((always_inline)) int forward(int (*call)())
{
    return call();
}
