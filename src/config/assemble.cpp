#include "config/assemble.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "config/keys.h"
#include "config/schedule.h"
#include "config/sizes.h"
#include "config/suggest.h"
#include "io/error.h"
#include "text/resolve.h"
#include "text/symbols.h"

namespace tacodca::config {
namespace {

constexpr std::string_view kVersionKey = "version";

void check_version(const Assignment& given) {
  const auto* version = given.value.as<std::int64_t>();
  if (version == nullptr || *version < 1) {
    given.refuse(fmt::format("version must be {}, not {}", kRecipeVersion, excerpt(to_toml(given.value))));
  }
  if (*version > kRecipeVersion) {
    given.refuse(fmt::format("version {} is newer than this program reads (up to {}); update tacodca",
                             *version, kRecipeVersion));
  }
}

const ArchitectureSizes& architecture_of(const Recipe& recipe) {
  return *std::ranges::find(kArchitectures, recipe.model.architecture, &ArchitectureSizes::name);
}

void apply_size(const Size& size, Recipe& recipe) {
  ModelSettings& model = recipe.model;
  model.encoder_dim = size.encoder_dim;
  model.encoder_layers = size.encoder_layers;
  model.prenet_dim = size.prenet_dim;
  model.attention_rnn_dim = size.rnn_dim;
  model.decoder_rnn_dim = size.rnn_dim;
  model.attention_dim = size.attention_dim;
  model.postnet_dim = size.postnet_dim;
  model.postnet_layers = size.postnet_layers;
  model.encoder_dropout = model.postnet_dropout = size.convolution_dropout;
  recipe.train.learning_rate = size.learning_rate;
  if (size.name == "tiny") recipe.vocoder = {.dim = 48, .layers = 2, .batch_size = 2};
}

/// The defaults agree with each other, so a clash is blamed on the last of its keys that was written.
void check_across_keys(const Recipe& recipe, std::span<const Assignment> assignments) {
  const auto require = [&](bool holds, std::initializer_list<std::string_view> keys,
                           const std::string& message) {
    if (holds) return;
    if (const Assignment* culprit = last_assignment(assignments, keys)) culprit->refuse(message);
    throw io::InputError(message);
  };

  const auto& data = recipe.data;
  require(data.min_seconds < data.max_seconds, {"data.min_seconds", "data.max_seconds"},
          fmt::format("data.min_seconds ({}) must be under data.max_seconds ({})", data.min_seconds,
                      data.max_seconds));
  require(data.held_out < 0 || data.held_out_list.empty(), {"data.held_out", "data.held_out_list"},
          "data.held_out and data.held_out_list both choose the held-out clips; keep one");

  const auto& mel = recipe.audio.mel;
  require(mel.fft_size % 2 == 0, {"audio.fft_size"},
          fmt::format("audio.fft_size must be even, not {}", mel.fft_size));
  require(mel.window_size <= mel.fft_size, {"audio.window_size", "audio.fft_size"},
          fmt::format("audio.window_size ({}) must be at most audio.fft_size ({})", mel.window_size,
                      mel.fft_size));
  require(mel.hop_size <= mel.window_size, {"audio.hop_size", "audio.window_size"},
          fmt::format("audio.hop_size ({}) must be at most audio.window_size ({})", mel.hop_size,
                      mel.window_size));
  require(
      mel.bands <= mel.fft_size / 2, {"audio.bands", "audio.fft_size"},
      fmt::format("audio.bands ({}) must be at most half of audio.fft_size ({})", mel.bands, mel.fft_size));
  require(
      mel.max_hz <= mel.sample_rate / 2.0, {"audio.max_hz", "audio.sample_rate"},
      fmt::format("audio.max_hz ({}) is over half of audio.sample_rate ({}); set audio.max_hz to {} or less",
                  mel.max_hz, mel.sample_rate, mel.sample_rate / 2));
  require(mel.min_hz < mel.max_hz, {"audio.min_hz", "audio.max_hz"},
          fmt::format("audio.min_hz ({}) must be under audio.max_hz ({})", mel.min_hz, mel.max_hz));

  const auto& text = recipe.text;
  require(text::is_language_tag(text.language), {"text.language"},
          fmt::format(R"(text.language must be "auto" or a tag such as "en", "en-gb" or "ru", not "{}")",
                      excerpt(text.language)));
  require(text.input != "phones" || text.lexicon.empty(), {"text.input", "text.lexicon"},
          "text.lexicon has no words to act on when text.input is \"phones\"; remove one of them");
  require(
      recipe.train.letter_fraction == 0 || text.uses_dictionary(), {"text.input", "train.letter_fraction"},
      R"(train.letter_fraction needs text.input = "english" or "flite", whose phones it mixes with letters)");
  try {
    const text::SymbolTable table(text.symbols);
  } catch (const io::InputError& error) {
    require(false, {"text.symbols"}, fmt::format("text.symbols: {}", error.what()));
  }

  const auto& model = recipe.model;
  require(model.multi_speaker || model.offered_speakers.empty(),
          {"model.multi_speaker", "model.offered_speakers"},
          "model.offered_speakers needs model.multi_speaker = true");
  require(model.encoder_dim % 2 == 0, {"model.encoder_dim"},
          fmt::format("model.encoder_dim must be even, not {}: each direction of its RNN takes half",
                      model.encoder_dim));
  require(model.filter_length % 2 == 1, {"model.filter_length"},
          fmt::format("model.filter_length must be odd, not {}: a filter is centred on its token",
                      model.filter_length));
  require(model.location_filter_length % 2 == 1, {"model.location_filter_length"},
          fmt::format("model.location_filter_length must be odd, not {}", model.location_filter_length));

  const std::string cell(architecture_of(recipe).cell);
  const std::array<std::string, 10> parts{
      "embedding", "encoder",         "speaker",    "prenet", "attention_" + cell,
      "attention", "decoder_" + cell, "projection", "stop",   "postnet"};
  for (const std::string& part : recipe.train.freeze) {
    require(std::ranges::count(parts, part) > 0, {"train.freeze"},
            fmt::format(R"(train.freeze has no part "{}"; choose from "{}")", excerpt(part),
                        fmt::join(parts, R"(", ")")));
  }
}

}  // namespace

const Assignment* last_assignment(std::span<const Assignment> assignments,
                                  std::initializer_list<std::string_view> keys) {
  const Assignment* last = nullptr;
  for (const Assignment& given : assignments) {
    if (std::ranges::find(keys, given.key) != keys.end()) last = &given;
  }
  return last;
}

Recipe assemble_unchecked(std::span<const Assignment> assignments) {
  // First, because a newer file may have keys that are unknown here.
  if (const Assignment* version = last_assignment(assignments, {kVersionKey})) check_version(*version);

  Recipe recipe;
  const std::vector<Key> keys = keys_of(recipe);
  const auto apply_all = [&] {
    for (const Assignment& given : assignments) {
      if (given.key == kVersionKey) continue;
      const auto key = std::ranges::find(keys, given.key, &Key::name);
      if (key == keys.end()) given.refuse(unknown_key_message(given.key, keys));
      key->set(given);
    }
  };

  // Once to learn the size and the preset, and again so that single fields overrule them.
  apply_all();
  const ArchitectureSizes& architecture = architecture_of(recipe);
  const Size& size = *std::ranges::find(architecture.sizes, recipe.model.size, &Size::name);
  apply_size(size, recipe);
  if (!architecture.postnet_has_dropout) recipe.model.postnet_dropout = 0;
  recipe.audio.mel = *audio::mel_preset(recipe.audio.preset);
  apply_all();

  if (recipe.train.gradual.empty())
    recipe.train.gradual = default_gradual(recipe.train.steps, size.batch_size);
  return recipe;
}

Recipe assemble(std::span<const Assignment> assignments) {
  Recipe recipe = assemble_unchecked(assignments);
  check_across_keys(recipe, assignments);
  return recipe;
}

}  // namespace tacodca::config
