#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <string>

#include "backend/dispatch.h"

namespace tacodca::testing {

/// Runs a test on the kernels that its parameter names.
class InstructionSetTest : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (std::ranges::count(kernels::instruction_sets(), GetParam()) == 0)
      GTEST_SKIP() << "this CPU has no " << GetParam();
    kernels::use_instruction_set(GetParam());
  }
  void TearDown() override { kernels::use_instruction_set(kernels::instruction_sets().back()); }
};

inline const auto kInstructionSets = ::testing::Values("baseline", "avx2", "avx512");

struct InstructionSetName {
  std::string operator()(const ::testing::TestParamInfo<const char*>& test) const { return test.param; }
};

}  // namespace tacodca::testing
