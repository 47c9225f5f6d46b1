#include "onnx/export.h"

#include <fmt/format.h>

#include "io/error.h"
#include "io/file.h"
#include "onnx/host_files.h"
#include "onnx/parts.h"

namespace tacodca::onnx {
namespace {

/// The program's silence before a sentence, for a device that is waking. It follows Piper's start id only:
/// sherpa-onnx, which sends none, would shorten it and take a quiet first consonant with it.
constexpr double kLeadInSeconds = 0.1;

void require_covered(const std::filesystem::path& model, const config::ModelSettings& settings) {
  const auto require = [&](const char* key, const std::string& given, const char* covered) {
    if (given == covered) return;
    throw io::InputError(model,
                         fmt::format(R"(this voice has model.{} = "{}", and ONNX export covers only "{}"; )"
                                     "export X.safetensors instead",
                                     key, given, covered));
  };
  require("architecture", settings.architecture, "tacotron2");
  require("attention", settings.attention, "dca");
}

std::shared_ptr<model::SourceFilter> own_vocoder(const std::filesystem::path& model,
                                                 const model::Voice& voice) {
  auto vocoder = model::SourceFilter::load(model);
  if (vocoder && vocoder->settings() == voice.recipe.audio.mel) return vocoder;
  throw io::InputError(model,
                       "this voice has no vocoder of its own, and ONNX export covers neither Griffin-Lim nor "
                       "HiFi-GAN; train one with `tacodca train --vocoder-only`, or add --mel-only");
}

/// As audio::Stretcher does, at a rate of 1 / `length_scale`. Takes and returns [frames, bands].
Value stretch(const Value& mel, const Value& length_scale) {
  const Value last = size(mel) - 1;
  const Value count = cast(cast(last, Type::kFloat) * length_scale, Type::kInt64) + 1;
  const Value places = cast(range(count), Type::kFloat) / length_scale;
  const Value before = op("Floor", {places});
  const auto frames = [&](int ahead) {
    return op("Gather", {mel, op("Min", {cast(before, Type::kInt64) + ahead, last})});
  };
  const Value earlier = frames(0);
  return earlier + (frames(1) - earlier) * reshape(places - before, {-1, 1});
}

/// With no vocoder, and then no spelling, it goes from the voice's own ids to mels and attention.
std::string build_graph(const model::Voice& voice, const model::SourceFilter* vocoder,
                        const std::optional<Spelling>& spelling) {
  const audio::MelSettings& settings = voice.recipe.audio.mel;
  // These are Piper's inputs, in the order in which sherpa-onnx gives them.
  Graph graph;
  const Value input = graph.input("input", Type::kInt64, {1, "ids"});
  const Value length = graph.input("input_lengths", Type::kInt64, {1});
  const Value scales = graph.input("scales", Type::kFloat, {3});
  const Ints rows = speaker_rows(voice);
  const Value speaker =
      rows.size() > 1 ? graph.look_up(rows, graph.input("sid", Type::kInt64, {1})) : graph.constant(rows);
  const Value is_noisy = slice(scales, 0, 1) > 0;
  const Value asked = slice(scales, 1, 2);
  const Value length_scale = op("Clip", {where(op("IsNaN", {asked}), 1, asked), 0.25, 4});

  // The padding keeps an empty text from being an empty tensor.
  const Value ids = concat({slice(op("Squeeze", {input, Ints{0}}), 0, length), Ints{0}});
  const Sentence sentence =
      close_sentence(spelling ? rewrite(ids, *spelling, voice.frontend.symbols()) : ids, voice.frontend);
  Weights weights(voice.model.parameters());
  const Value memory = encode(sentence.symbols, speaker, voice.recipe.model, weights);
  const Decoded decoded = decode(memory, sentence, speaker, is_noisy, voice, weights, vocoder == nullptr);
  const Value mel = stretch(postnet(decoded.frames, voice.recipe.model, weights), length_scale);
  weights.require_all_taken();

  if (vocoder == nullptr) {
    graph.output("mel", reshape(op("Transpose", {slice(mel, 0, settings.bands, 1)}), {1, settings.bands, -1}),
                 {1, settings.bands, "frames"});
    graph.output("attention", op("Unsqueeze", {decoded.attention, Ints{0}}), {1, "steps", "tokens"});
  } else {
    const Value sound =
        vocode(mel, voice.recipe.model.pitch, *vocoder) * cast(sentence.has_speech, Type::kFloat);
    const auto lead_in = static_cast<std::int64_t>(kLeadInSeconds * settings.sample_rate);
    const Value has_start = equal(slice(ids, 0, 1), spelling->ids.at('^'));
    const Value padded = op("Pad", {sound, concat({where(has_start, lead_in, 0), Ints{0}})});
    graph.output("output", reshape(padded, {1, 1, 1, -1}), {1, 1, 1, "samples"});
  }
  return graph.serialize(TACODCA_VERSION, kSyntheticNotice, graph_metadata(voice));
}

}  // namespace

VoiceFiles::VoiceFiles(const std::filesystem::path& out)
    : graph(out),
      config(out.string() + ".json"),
      tokens(std::filesystem::path(out).replace_extension(".tokens.txt")),
      lexicon(std::filesystem::path(out).replace_extension(".lexicon.txt")) {}

std::vector<std::string> export_voice(const std::filesystem::path& model, const VoiceFiles& files,
                                      bool mel_only, const std::vector<std::string>& overrides) {
  const at::NoGradGuard no_grad;
  const model::Voice voice = model::load_voice(model, at::kCPU, overrides);
  require_covered(model, voice.recipe.model);
  const auto vocoder = mel_only ? nullptr : own_vocoder(model, voice);
  const auto spelling = mel_only ? std::nullopt : std::optional(spelling_of(voice.frontend));

  std::vector<std::string> written;
  const auto write = [&](const std::filesystem::path& file, const std::string& bytes) {
    io::write_file_atomically(file, bytes);
    written.push_back(file);
  };
  write(files.graph, build_graph(voice, vocoder.get(), spelling));
  write(files.config, piper_config(voice, files.graph.stem().string(), spelling));
  if (!spelling) return written;
  write(files.tokens, sherpa_tokens(*spelling));
  if (const std::string lexicon = sherpa_lexicon(voice.frontend, *spelling); !lexicon.empty())
    write(files.lexicon, lexicon);
  return written;
}

}  // namespace tacodca::onnx
