#include "allocations.h"

#define CATCH_CONFIG_MAIN
#include <catch2/catch.hpp>

TEST_CASE("one")
{
    REQUIRE(allocate(1));
}

TEST_CASE("three")
{
    REQUIRE(allocate(3));
}
