#include "models/vocoders/source_filter.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "audio/mel.h"
#include "audio/pitch.h"
#include "config/stored.h"
#include "io/error.h"
#include "io/run_layout.h"
#include "io/safetensors.h"
#include "models/vocoders/frequency_grid.h"
#include "ops/matmul.h"
#include "ops/rows.h"

namespace tacodca::model {
namespace {

constexpr const char* kVocoderKey = "vocoder";
constexpr int kDepthwiseTaps = 5;
constexpr int kPostfilterPoints = 12;  // On each side: wider than a formant.

/// [batch, frames, channels] to `count` views that are each a frame later, and count - 1 frames shorter.
std::vector<Tensor> shifted(const Tensor& values, int count) {
  std::vector<Tensor> views;
  views.reserve(count);
  for (int shift = 0; shift < count; ++shift)
    views.push_back(values.narrow(1, shift, values.size(1) - count + 1));
  return views;
}

/// values: [batch, frames, channels], weight: [taps, channels]. Nothing is padded.
Tensor depthwise_convolution(const Tensor& values, const Tensor& weight) {
  // cuDNN would round to TF32.
  if (!values.is_cpu()) return (values.unfold(1, weight.size(0), 1) * weight.t()).sum(3);
  const ops::NoAutocast no_autocast;
  const std::int64_t channels = weight.size(1);
  const Tensor channels_last = values.unsqueeze(1).permute({0, 3, 1, 2});
  return at::conv2d(channels_last, weight.t().reshape({channels, 1, 1, -1}), {}, 1, at::IntArrayRef{0}, 1,
                    channels)
      .permute({0, 2, 3, 1})
      .squeeze(1);
}

/// depthwise_convolution(), and then a layer norm.
Tensor convolve_and_normalise(const Tensor& values, const Tensor& weight,
                              const ops::ExecutionContext& context) {
  if (!values.is_cpu() || !context.fused() || at::GradMode::is_enabled())
    return at::layer_norm(depthwise_convolution(values, weight), {weight.size(1)});
  const auto width = static_cast<int>(weight.size(1));
  const std::int64_t frames = values.size(1) - kDepthwiseTaps + 1;
  const Tensor inputs = values.contiguous().flatten(0, 1);
  const Tensor result = at::empty({values.size(0) * frames, width}, at::kFloat);
  const ops::Rows from(inputs), weights(weight), to(result);
  ops::parallel_for_each(result.size(0), 16 * width, [&](std::int64_t row) {
    const float* input = from[row + row / frames * (kDepthwiseTaps - 1)];
    context.cpu->convolve_and_normalise({width, kDepthwiseTaps, input, weights[0]}, to[row]);
  });
  return result.view({-1, frames, width});
}

/// GELU, which may overwrite `values`.
Tensor gelu(const Tensor& values, const ops::ExecutionContext& context) {
  if (!values.is_cpu() || !context.fused() || at::GradMode::is_enabled()) return at::gelu(values);
  const ops::Rows rows(values.flatten(0, 1));
  const auto width = static_cast<int>(values.size(2));
  ops::parallel_for_each(values.numel() / width, 32 * width,
                         [&](std::int64_t row) { context.cpu->gelu(rows[row], width); });
  return values;
}

/// [batch, rows, in] times a fixed [in, out], in FP32.
Tensor times_table(const Tensor& values, const Tensor& table, const ops::ExecutionContext& context) {
  return ops::linear(values.flatten(0, 1), table.t(), context.fp32())
      .view({values.size(0), values.size(1), -1});
}

/// Triangles that average the power of the bands about each point, and are wide enough to span two harmonics
/// of a speaking voice. They are scaled to give the gain that a source of power 1 needs.
Tensor band_smoothing(const audio::MelSettings& settings, const Tensor& point_hz) {
  const Tensor corners = at::tensor(audio::band_corners_hz(settings)).to(at::kFloat);
  const Tensor centres = corners.slice(0, 1, -1);
  const Tensor points = point_hz.clamp(centres[0], centres[-1]);
  const Tensor spacing = corners.diff().matmul(interpolation(corners.slice(0, 1), points));
  const Tensor weights = (1 - (centres.unsqueeze(1) - points).abs() / (1.5 * spacing).clamp_min(200)).relu();
  const double bin_width_hz = static_cast<double>(settings.sample_rate) / settings.fft_size;
  return weights / weights.sum(0) * (bin_width_hz * bin_width_hz / (0.375 * settings.window_size));
}

}  // namespace

SourceFilter::SourceFilter(const audio::MelSettings& settings, const config::VocoderSettings& shape,
                           std::uint64_t seed, at::Device device)
    : settings_(settings), shape_(shape), parameters_(seed, device), filter_(settings, device) {
  const std::int64_t points = filter_.envelope_hz().size(0);
  const int subframes = filter_.subframes();
  mean_ = parameters_.statistic("vocoder.mel.mean", at::zeros({settings.bands}));
  deviation_ = parameters_.statistic("vocoder.mel.deviation", at::ones({settings.bands}));
  input_ = make_linear("vocoder.input", 3 * settings.bands, shape.dim);
  if (shape.reads_pitch)
    pitch_input_ = parameters_.uniform("vocoder.input.pitch", {shape.dim, kPitchFeatures}, 0.5);
  for (int layer = 0; layer < shape.layers; ++layer) {
    const std::string name = fmt::format("vocoder.blocks.{}.", layer);
    blocks_.push_back({parameters_.uniform(name + "depthwise", {kDepthwiseTaps, shape.dim}, 0.5),
                       make_linear(name + "expand", shape.dim, 2 * shape.dim),
                       make_linear(name + "contract", 2 * shape.dim, shape.dim)});
    blocks_.back().depthwise.detach()[kDepthwiseTaps / 2] += 0.7;
  }
  output_ =
      make_linear("vocoder.output", shape.dim,
                  subframes * (1 + points + filter_.aperiodicity_hz().size(0) + filter_.phase_hz().size(0)),
                  /*scale=*/0.1);

  band_smoothing_ = band_smoothing(settings, filter_.envelope_hz()).to(device);
  to_subframes_ = interpolation(at::arange(-1.0, 2.0), at::arange(0.5, subframes) / subframes - 0.5)
                      .t()
                      .contiguous()
                      .to(device);
  const Tensor near = at::ones({points, points}).triu(-kPostfilterPoints).tril(kPostfilterPoints);
  envelope_smoothing_ = (near / near.sum(0)).to(device);
}

SourceFilter::Linear SourceFilter::make_linear(const std::string& name, std::int64_t inputs,
                                               std::int64_t outputs, double scale) {
  return {parameters_.uniform(name + ".weight", {outputs, inputs}, scale / std::sqrt(inputs)),
          parameters_.weight(name + ".bias", at::zeros({outputs}))};
}

Tensor SourceFilter::Linear::operator()(const Tensor& input, const ops::ExecutionContext& context) const {
  return ops::linear(input.flatten(0, 1), weight, context, bias).view({input.size(0), input.size(1), -1});
}

int SourceFilter::context_frames() const { return 1 + shape_.layers * (kDepthwiseTaps / 2); }

void SourceFilter::set_mel_statistics(const std::vector<float>& mean,
                                      const std::vector<float>& deviation) const {
  mean_.copy_(at::tensor(mean));
  // A band that the recordings leave empty would otherwise magnify the voice's errors in it.
  deviation_.copy_(at::tensor(deviation).clamp_min(0.5 / settings_.nepers_per_unit()));
}

VocoderControls SourceFilter::predict(const Tensor& mel, const ops::ExecutionContext& context,
                                      const Tensor& pitch) const {
  const double unit = settings_.nepers_per_unit();
  const Tensor bounded = mel.clamp(-16 / unit, 6 / unit);  // Past digital silence and full scale.
  Tensor hidden = input_(at::cat(shifted((bounded - mean_) / deviation_, 3), 2), context);
  const bool is_told_pitch = pitch.defined() && shape_.reads_pitch;
  if (is_told_pitch)
    hidden = hidden + times_table(pitch.narrow(1, 1, hidden.size(1)), pitch_input_.t(), context);
  for (const Block& block : blocks_) {
    const Tensor mixed = convolve_and_normalise(hidden, block.depthwise, context);
    hidden = hidden.narrow(1, kDepthwiseTaps / 2, mixed.size(1)) +
             block.contract(gelu(block.expand(mixed, context), context), context);
  }
  hidden = at::layer_norm(hidden, {shape_.dim});

  // In 16-bit floats the pitch would move in audible steps.
  const std::int64_t frames = hidden.size(1);
  const std::vector<Tensor> outputs =
      output_(hidden, context.precise())
          .view({mel.size(0), frames * filter_.subframes(), -1})
          .split_with_sizes({1, filter_.envelope_hz().size(0), filter_.aperiodicity_hz().size(0),
                             filter_.phase_hz().size(0)},
                            2);
  const auto with_neighbours = [&](const Tensor& all) {
    return all.narrow(1, context_frames() - 1, frames + 2);
  };
  Tensor octaves = 0.5 * outputs[0].squeeze(2);
  if (is_told_pitch) {
    const Tensor given = by_subframe(with_neighbours(pitch));
    octaves = octaves * (1 - given.select(2, 0)) + given.select(2, 1);
  }
  return {
      audio::kMiddleOctave + octaves,
      {.envelope = outputs[1] + smoothed_envelope(with_neighbours(bounded), context),
       .aperiodicity = 2 * outputs[2],
       .excess_phase = outputs[3].cumsum(2)},  // As group delay, so what low harmonics teach carries upward.
      hidden};
}

Tensor SourceFilter::by_subframe(const Tensor& values) const {
  const std::vector<Tensor> neighbours = shifted(values.unsqueeze(2), 3);
  const Tensor mixed = neighbours[0] * to_subframes_.narrow(1, 0, 1);
  for (const int place : {1, 2}) mixed.addcmul_(neighbours[place], to_subframes_.narrow(1, place, 1));
  return mixed.flatten(1, 2);
}

Tensor SourceFilter::smoothed_envelope(const Tensor& mel, const ops::ExecutionContext& context) const {
  const Tensor powers = times_table((2 * settings_.nepers_per_unit() * mel).exp_(), band_smoothing_, context);
  return by_subframe(powers.log().mul_(0.5));
}

Tensor SourceFilter::postfilter(const Tensor& envelope, const ops::ExecutionContext& context) const {
  const Tensor sharp = envelope.lerp(times_table(envelope, envelope_smoothing_, context), -shape_.postfilter);
  const auto power = [](const Tensor& gains) { return (2 * gains).exp_().sum(-1, /*keepdim=*/true); };
  return sharp.add((power(envelope) / power(sharp)).log(), 0.5);
}

std::vector<Tensor> SourceFilter::matrices() const {
  std::vector<Tensor> all = ops::tensors_of(parameters_.weights());
  const MixedExcitation::Tables tables = filter_.tables();
  all.insert(all.end(), {band_smoothing_, envelope_smoothing_, tables.to_envelope, tables.to_phase});
  return all;
}

void SourceFilter::save(ops::StateDict& file) const {
  std::ranges::copy(parameters_.all(), std::back_inserter(file.tensors));
  file.metadata[kVocoderKey] =
      nlohmann::json{
          {"type", "source-filter"},
          {"version", kSourceFilterVersion},
          {"recipe", nlohmann::json::parse(config::to_json({.audio{.mel = settings_}, .vocoder = shape_}))}}
          .dump();
}

namespace {

/// Null for a file that holds none.
std::shared_ptr<SourceFilter> read_source_filter(const std::filesystem::path& path, at::Device device) {
  if (!io::read_safetensors_metadata(path).contains(kVocoderKey)) return nullptr;

  const ops::StateDict file = ops::StateDict::read(path);
  std::shared_ptr<SourceFilter> vocoder;
  try {
    const nlohmann::json header = nlohmann::json::parse(file.metadata.at(kVocoderKey));
    if (header.at("type") != "source-filter" || header.at("version") != kSourceFilterVersion)
      throw io::InputError("its vocoder is of a newer kind or version; upgrade tacodca");
    const config::Recipe recipe = config::recipe_from_json(header.at("recipe").dump());
    vocoder = std::make_shared<SourceFilter>(recipe.audio.mel, recipe.vocoder, 0, device);
  } catch (const nlohmann::json::exception&) {
    throw io::InputError(path, "the description of its vocoder is damaged; use another copy");
  } catch (const io::InputError& error) {
    throw io::InputError(path, error.what());
  }
  file.require_finite();
  file.copy_to(vocoder->parameters().all());
  return vocoder;
}

}  // namespace

std::shared_ptr<SourceFilter> SourceFilter::load(const std::filesystem::path& model, at::Device device) {
  const std::optional<io::RunLayout> run = io::run_of(model);
  if (!run) return read_source_filter(io::model_file(model), device);
  const std::filesystem::path trained = run->vocoder().best_voice();
  if (std::filesystem::is_directory(model) && std::filesystem::exists(trained))
    return read_source_filter(trained, device);
  const std::filesystem::path file = io::model_file(model);
  if (auto own = read_source_filter(file, device)) return own;
  const std::optional<config::Recipe> recipe = config::recipe_in(file);
  for (const std::filesystem::path& path : {trained, run->source_vocoder()}) {
    auto vocoder = recipe && std::filesystem::exists(path) ? read_source_filter(path, device) : nullptr;
    // A fine-tune may have changed the mels.
    if (vocoder && vocoder->settings() == recipe->audio.mel) return vocoder;
  }
  return nullptr;
}

Tensor frames_of(const audio::Spectrogram& mel, int first, int end) {
  Tensor frames = at::empty({end - first, mel.bands});
  float* row = frames.data_ptr<float>();
  for (int frame = first; frame < end; ++frame)
    row = std::copy_n(mel.frame(std::clamp(frame, 0, mel.frames - 1)), mel.bands, row);
  return frames;
}

Tensor pitch_of(const audio::Spectrogram& mel, int first, int end) {
  std::vector<float> features;
  for (int frame = first; frame < end; ++frame) {
    const auto [hz, voicing] = mel.pitch_at(std::clamp(frame, 0, mel.frames - 1));
    const bool is_known = std::isnormal(hz) && hz > 0 && std::isfinite(voicing);
    const auto octaves = static_cast<float>(std::log2(hz) - audio::kMiddleOctave);
    features.insert(features.end(), {is_known ? 1.0F : 0, is_known ? octaves : 0, is_known ? voicing : 0});
  }
  return at::tensor(features).view({-1, kPitchFeatures});
}

}  // namespace tacodca::model
