#include "models/vocoders/hifigan.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "config/stored.h"
#include "io/error.h"
#include "ops/execution_context.h"

namespace tacodca::synth {
namespace {

/// The published generators end with PyTorch's default slope, not their own.
constexpr double kLastSlope = 0.01;
constexpr std::int64_t kMaxDilation = 64;

/// -1 in `shape` allows any size.
Tensor checked_weight(const ops::StateDict& file, const std::string& name,
                      const std::vector<std::int64_t>& shape) {
  Tensor stored = file.find(name);
  const auto allows = [](std::int64_t wanted, std::int64_t size) {
    return size > 0 && (wanted == -1 || wanted == size);
  };
  if (stored.defined() && std::ranges::equal(shape, stored.sizes(), allows)) return stored;
  throw io::InputError(fmt::format("its F32 tensor \"{}\" is missing, or does not fit the others", name));
}

void require(bool holds, const std::string& fault) {
  if (!holds) throw io::InputError(fault);
}

}  // namespace

HifiGan::HifiGan(const std::filesystem::path& path, at::Device device) {
  const ops::StateDict file = ops::StateDict::read(path);
  const auto& metadata = file.metadata;
  if (!metadata.contains("format") || metadata.at("format") != "tacodca-vocoder") {
    throw io::InputError(path, "this is not a tacodca vocoder; make one with `scripts/convert hifigan`");
  }
  const std::string version = metadata.contains("version") ? metadata.at("version") : "none";
  if (version != std::to_string(kVocoderFileVersion)) {
    throw io::InputError(
        path, fmt::format("it has format version {}, and this tacodca reads up to {}; upgrade tacodca",
                          version, kVocoderFileVersion));
  }
  file.require_finite();
  try {
    read(file, device);
  } catch (const std::exception& error) {
    throw io::InputError(path, fmt::format("this vocoder is damaged ({}); convert it again", error.what()));
  }
}

void HifiGan::read(const ops::StateDict& file, at::Device device) {
  const auto read_weight = [&](const std::string& name, const std::vector<std::int64_t>& shape) {
    return checked_weight(file, name, shape).clone().to(device);
  };
  settings_ = config::recipe_from_json(file.metadata.at("recipe")).audio.mel;
  const nlohmann::json shape = nlohmann::json::parse(file.metadata.at("generator"));
  shape.at("slope").get_to(slope_);
  const auto dilations = shape.at("dilations").get<std::vector<std::vector<std::int64_t>>>();
  require(!dilations.empty(), "it has no residual blocks");

  const auto convolution = [&](const std::string& name, std::int64_t in, std::int64_t out,
                               std::int64_t dilation = 1) {
    const Tensor weight = read_weight(name + ".weight", {out, in, -1});
    require(weight.size(2) % 2 == 1 && dilation >= 1 && dilation <= kMaxDilation,
            name + " has an impossible size");
    return Layer{weight, read_weight(name + ".bias", {weight.size(0)}), dilation};
  };
  mean_ = read_weight("mel.mean", {settings_.bands});
  scale_ = read_weight("mel.deviation", {settings_.bands});
  first_ = convolution("first", settings_.bands, -1);

  std::int64_t width = first_.weight.size(0);
  std::int64_t hop = 1;
  for (const std::int64_t stride : shape.at("strides")) {
    const std::string name = fmt::format("stage{}", stages_.size());
    const Tensor weight = read_weight(name + ".upsample.weight", {width, -1, -1});
    require(stride >= 1 && stride <= weight.size(2) && (weight.size(2) - stride) % 2 == 0 &&
                (hop *= stride) <= settings_.hop_size,
            name + " has an impossible stride");
    width = weight.size(1);
    Stage& stage =
        stages_.emplace_back(Stage{{weight, read_weight(name + ".upsample.bias", {width}), stride}});
    for (const std::vector<std::int64_t>& of_block : dilations) {
      ResidualBlock block;
      for (const std::int64_t dilation : of_block) {
        const std::string run = fmt::format("{}.block{}.run{}", name, stage.blocks.size(), block.size());
        block.push_back({convolution(run + ".dilated", width, width, dilation)});
        if (file.find(run + ".plain.weight").defined())
          block.back().push_back(convolution(run + ".plain", width, width));
      }
      stage.blocks.push_back(std::move(block));
    }
  }
  require(hop == settings_.hop_size, "its strides do not multiply to audio.hop_size");
  last_ = convolution("last", width, 1);
}

int HifiGan::context_frames() const {
  std::int64_t samples = last_.context();
  for (auto stage = stages_.rbegin(); stage != stages_.rend(); ++stage) {
    std::int64_t widest = 0;
    for (const ResidualBlock& block : stage->blocks) {
      std::int64_t receptive_field = 0;
      for (const std::vector<Layer>& run : block) {
        for (const Layer& layer : run) receptive_field += layer.context();
      }
      widest = std::max(widest, receptive_field);
    }
    samples = (samples + widest + stage->upsample.weight.size(2)) / stage->upsample.step + 1;
  }
  return static_cast<int>(samples + first_.context());
}

Tensor HifiGan::Layer::convolve(const Tensor& input) const {
  return at::conv1d(input, weight, bias, 1, context(), step);
}

std::vector<float> HifiGan::operator()(const audio::Spectrogram& mel) const {
  const at::NoGradGuard no_grad;
  const ops::NoAutocast no_autocast;
  // A voice's own floor may be lower than any that the generator has seen.
  const double floor = std::log(settings_.log_floor) / settings_.nepers_per_unit();
  const Tensor frames =
      at::tensor(mel.values).view({mel.frames, mel.bands}).clamp_min(floor).to(mean_.device());
  Tensor signal = first_.convolve(((frames - mean_) / scale_).t().unsqueeze(0));
  for (const auto& [upsample, blocks] : stages_) {
    signal = at::conv_transpose1d(at::leaky_relu(signal, slope_), upsample.weight, upsample.bias,
                                  upsample.step, (upsample.weight.size(2) - upsample.step) / 2);
    Tensor sum = at::zeros_like(signal);
    for (const ResidualBlock& block : blocks) {
      Tensor value = signal;
      for (const std::vector<Layer>& run : block) {
        Tensor change = value;
        for (const Layer& layer : run) change = layer.convolve(at::leaky_relu(change, slope_));
        value = change.add_(value);
      }
      sum += value;
    }
    signal = sum.div_(std::ssize(blocks));
  }
  const Tensor sound = last_.convolve(at::leaky_relu(signal, kLastSlope)).tanh_().cpu().contiguous();
  return {sound.const_data_ptr<float>(), sound.const_data_ptr<float>() + sound.numel()};
}

}  // namespace tacodca::synth
