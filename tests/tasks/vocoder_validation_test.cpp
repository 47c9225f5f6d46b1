#include "tasks/vocoder_validation.h"

#include <gtest/gtest.h>

namespace tacodca::tasks {
namespace {

// Measured on ten minutes of a man.
TEST(VocoderValidation, OneThatSoundsBetterIsUsedThoughGriffinLimIsNearer) {
  constexpr double kGriffinLim = 0.806 + 0.168;
  EXPECT_TRUE(is_fit_for_use(0.865 + 0.128, kGriffinLim));   // Distill-MOS 4.10
  EXPECT_TRUE(is_fit_for_use(0.959 + 0.167, kGriffinLim));   // 3.20
  EXPECT_FALSE(is_fit_for_use(1.168 + 0.231, kGriffinLim));  // 1.75
}

}  // namespace
}  // namespace tacodca::tasks
