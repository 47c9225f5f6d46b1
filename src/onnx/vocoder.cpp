#include <numbers>
#include <numeric>

#include "audio/pitch.h"
#include "models/vocoders/frequency_grid.h"
#include "onnx/filter.h"
#include "onnx/parts.h"

namespace tacodca::onnx {
namespace {

/// The most frames that are vocoded at a time, so that memory does not grow with the text.
constexpr std::int64_t kMaxBlockFrames = 256;
/// A frame's windows reach into its neighbours' pulses, whose pitch is interpolated from theirs.
constexpr int kPitchContextFrames = 2;

Value layer_norm(const Value& values, std::int64_t width) {
  return op("LayerNormalization", {values, constant(*values.graph, at::ones({width}))});
}

/// The ConvNeXt network. mel: [context + frames + context, bands].  Returns [frames, all the outputs].
Value run_network(const Value& mel, const std::optional<Value>& pitch, const config::VocoderSettings& shape,
                  Weights& weights) {
  Graph& graph = *mel.graph;
  const auto layer = [&](const Value& input, const std::string& name) {
    return linear(input, weights[name + ".weight"], weights[name + ".bias"]);
  };
  const Value normalised = (mel - constant(graph, weights["vocoder.mel.mean"])) /
                           constant(graph, weights["vocoder.mel.deviation"]);
  Value hidden = layer(concat(shifted(normalised, 3), 1), "vocoder.input");
  if (shape.reads_pitch) {
    const Tensor weight = weights["vocoder.input.pitch"];
    if (pitch) hidden = hidden + matmul(slice(*pitch, 1, -1), weight.t());
  }
  for (int block = 0; block < shape.layers; ++block) {
    const std::string name = "vocoder.blocks." + std::to_string(block);
    const Tensor depthwise = weights[name + ".depthwise"];
    const std::vector<Operand> taps = shifted(hidden, static_cast<int>(depthwise.size(0)));
    std::vector<Operand> products;
    products.reserve(taps.size());
    for (const Operand& tap : taps)
      products.emplace_back(constant(graph, depthwise[std::ssize(products)]) * tap);
    const Value wide = layer(layer_norm(op("Sum", products), shape.dim), name + ".expand");
    const Value gelu = wide * (op("Erf", {wide / std::numbers::sqrt2}) + 1) * 0.5;
    hidden = layer(gelu, name + ".contract") + taps[taps.size() / 2];
  }
  return layer(layer_norm(hidden, shape.dim), "vocoder.output");
}

Value sharpen_formants(const Value& envelope, const model::SourceFilter& vocoder) {
  const Value smooth = matmul(envelope, vocoder.tables().envelope_smoothing);
  const Value sharp = envelope + (envelope - smooth) * vocoder.shape().postfilter;
  const auto power = [](const Value& gains) { return op("ReduceSum", {op("Exp", {gains * 2}), Ints{1}}); };
  return sharp + op("Log", {power(envelope) / power(sharp)}) * 0.5;
}

struct Controls {
  Value hz;  ///< [kPitchContextFrames + frames + kPitchContextFrames, subframes]
  FilterControls filter;
};

/// The vocoder's pitch input, as model::pitch_of gives it. frames: [frames, bands + 2].
Value pitch_features(const Value& frames, int bands) {
  const Value octaves = op("Clip", {slice(frames, bands, bands + 1, 1), std::log2(audio::kMinPitchHz),
                                    std::log2(audio::kMaxPitchHz)});
  const Value voicing = op("Clip", {slice(frames, bands + 1, kEnd, 1), 0, 1});
  return concat({voicing * 0 + 1, octaves - audio::kMiddleOctave, voicing}, 1);
}

/// The pitch and the filter's controls, as SourceFilter::predict gives them.
/// The frames have the network's context and the pitch's on each side.
Controls predict(const Value& frames, bool has_pitch, const model::SourceFilter& vocoder) {
  const int bands = vocoder.settings().bands;
  const Value mel = slice(frames, 0, bands, 1);
  const auto pitch =
      has_pitch && vocoder.shape().reads_pitch ? std::optional(pitch_features(frames, bands)) : std::nullopt;
  const model::MixedExcitation& filter = vocoder.filter();
  const double unit = vocoder.settings().nepers_per_unit();
  const Value bounded = op("Clip", {mel, -16 / unit, 6 / unit});
  Weights weights(vocoder.parameters());
  const Value outputs = run_network(bounded, pitch, vocoder.shape(), weights);
  weights.require_all_taken();

  const std::int64_t points = filter.envelope_hz().size(0);
  const Ints sizes{1, points, filter.aperiodicity_hz().size(0), filter.phase_hz().size(0)};
  const std::vector<Value> parts =
      split(reshape(outputs, {-1, std::reduce(sizes.begin(), sizes.end())}), sizes);
  const auto by_subframe = [&](const Value& values, std::int64_t width) {
    const Value around = reshape(concat(shifted(values, 3), 1), {-1, 3, width});
    return reshape(op("MatMul", {constant(*mel.graph, vocoder.tables().to_subframes), around}), {-1, width});
  };
  const int beyond = vocoder.context_frames() - 1;
  const Value octaves =
      pitch ? by_subframe(slice(slice(*pitch, beyond, -beyond), 1, 2, 1), 1) : parts[0] * 0.5;
  const Value hz = op("Exp", {(octaves + audio::kMiddleOctave) * std::numbers::ln2});

  const int outside = vocoder.context_frames() + kPitchContextFrames - 1;
  const Value powers = op("Exp", {slice(bounded, outside, -outside) * (2 * unit)});
  const Value gains = op("Log", {matmul(powers, vocoder.tables().band_smoothing)}) * 0.5;
  const int extra = kPitchContextFrames * filter.subframes();
  const auto inner = [&](const Value& rows) { return slice(rows, extra, -extra); };
  return {reshape(op("Clip", {hz, audio::kMinPitchHz, audio::kMaxPitchHz}), {-1, filter.subframes()}),
          {sharpen_formants(inner(parts[1]) + by_subframe(gains, points), vocoder), inner(parts[2]) * 2,
           running_sum(inner(parts[3]), 1)}};
}

Value fraction(const Value& periods) { return periods - op("Round", {periods}); }

/// As audio::PulseTrain does, from frame 0 on. hz: [1 + frames + 1, subframes]; frames: their numbers.
/// `phase` is that at the start of the first, and becomes that at the start of the last but one, where the
/// next block's pulses begin.  Returns [frames, hop].
Value make_pulses(const Value& hz, const Value& frames, Value& phase, const model::SourceFilter& vocoder) {
  constexpr double kHalfWidth = 8;
  const int subframes = vocoder.filter().subframes();
  const int hop = vocoder.settings().hop_size;
  const Tensor to_samples =
      model::interpolation(at::arange(0.5, 3 * subframes) / subframes - 1, at::arange(0.5, hop) / hop) /
      vocoder.settings().sample_rate;
  const Value around = concat(shifted(hz, 3), 1);
  const Value advance = matmul(around, to_samples);
  // Periods are summed within each frame, and only their fractions over frames, so FP32 is exact enough.
  const Value periods = matmul(around, to_samples.to(at::kDouble).cumsum(1));
  const Value has_begun = cast(reshape(frames, {-1, 1}) >= 0, Type::kFloat);
  const Value whole = fraction(slice(periods, -1, kEnd, 1)) * has_begun;
  const Value starts = fraction(phase + running_sum(whole, 0) - whole);
  phase = slice(starts, -2, -1);

  const Value distance = op("Min", {op("Abs", {fraction(starts + periods)}) / advance, kHalfWidth});
  const Value angle = distance * std::numbers::pi + 1e-9;
  const Value pulse = op("Sin", {angle}) / angle * (op("Cos", {angle / kHalfWidth}) * 0.5 + 0.5);
  return (pulse - advance) / op("Sqrt", {advance}) * has_begun;
}

Value soft_limit(const Value& samples) {
  constexpr double kKnee = 0.7;
  const Value under = op("Clip", {samples, -kKnee, kKnee});
  return under + op("Tanh", {(samples - under) / (1 - kKnee)}) * (1 - kKnee);
}

}  // namespace

Value vocode(const Value& mel, bool has_pitch, const model::SourceFilter& vocoder) {
  Graph& graph = *mel.graph;
  const int hop = vocoder.settings().hop_size;
  const int past = vocoder.filter().ring_frames() + 1;  // Frames before the first that still sound in it.
  const Value frames = size(mel);
  const Value rendered = frames + (past + 2);
  const Value blocks = (rendered + (kMaxBlockFrames - 1)) / kMaxBlockFrames;
  const Value block_frames = (rendered + blocks - 1) / blocks;
  Loop loop(graph);
  Value& phase = loop.carry(constant(graph, at::zeros({1, 1})));
  Filter filter(loop, graph, vocoder.filter(), hop, -past);

  const Value block = loop.begin(blocks);
  const Value first = block * block_frames - past;
  const auto numbers = [&](int margin) { return range(block_frames + 2 * margin) + (first - margin); };
  const Value rows =
      op("Max", {op("Min", {numbers(vocoder.context_frames() + kPitchContextFrames), frames - 1}), 0});
  const Controls controls = predict(op("Gather", {mel, rows}), has_pitch, vocoder);
  const Value pulses = make_pulses(controls.hz, numbers(1), phase, vocoder);
  const Value sound = loop.end(block < blocks, {soft_limit(filter(controls.filter, numbers(0), pulses))})[0];

  const int start = past * hop + filter.delay_samples() + model::lead_samples(vocoder.settings());
  return slice(reshape(sound, {-1}), start, frames * hop + start);
}

}  // namespace tacodca::onnx
