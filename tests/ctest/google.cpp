#include "allocations.h"

#include <gtest/gtest.h>

TEST(allocates, one)
{
    EXPECT_TRUE(allocate(1));
}

TEST(allocates, three)
{
    EXPECT_TRUE(allocate(3));
}
