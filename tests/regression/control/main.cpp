// Trains with one of our choices undone, for scripts/experiments/precision-matrix:
//   control_trainer coqui-attention|plain-encoder RECIPE RUN [section.key=value]...

#include <iostream>

#include "check/plan.h"
#include "models/voice.h"
#include "ops/runtime.h"
#include "tasks/train.h"
#include "tests/regression/coqui_attention.h"

namespace tacodca::control {
namespace {

void remove_identity(const model::Voice& voice) {
  for (const auto& [name, weight] : voice.model.parameters().weights()) {
    if (!name.starts_with("encoder.convolution") || !name.ends_with(".weight")) continue;
    weight.detach()[ops::ConvolutionBlock::kTaps / 2].diagonal().sub_(model::Encoder::kIdentityGain);
  }
}

int run(const std::vector<std::string>& arguments) {
  const std::string& variant = arguments.at(0);
  if (variant != "coqui-attention" && variant != "plain-encoder")
    throw std::invalid_argument("no variant " + variant);
  ops::configure_runtime(1);
  tasks::TrainOptions options{.folder = arguments.at(2), .resume = true};
  options.adapt = [&](model::Voice& voice) {
    model::Decoder& decoder = voice.model.decoder();
    if (variant == "coqui-attention")
      decoder.replace_attention(
          std::make_shared<CoquiDca>(dynamic_cast<const attention::Dca&>(decoder.attention()).weights()));
    if (variant == "plain-encoder" && voice.step == 0) remove_identity(voice);
  };
  const tasks::TrainResult result = tasks::train_voice(
      corpus::plan_run(arguments.at(1), {arguments.begin() + 3, arguments.end()}, 1).recipe(), options);
  std::cerr << result.diagnosis << '\n';
  return result.diagnosis.empty() ? 0 : 1;
}

}  // namespace
}  // namespace tacodca::control

int main(int argc, char** argv) {
  try {
    return tacodca::control::run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 2;
  }
}
