#include "config/keys.h"

#include <limits>
#include <utility>

#include "config/sizes.h"

namespace tacodca::config {
namespace {

constexpr double kMaxSteps = 1e12;
constexpr double kMaxWidth = 8192;

Rule range(double least, double most) { return {.least = least, .most = most}; }
Rule positive(double most) { return {.most = most, .above_least = true}; }
Rule below_one() { return {.most = 1, .below_most = true}; }
Rule one_of(std::vector<std::string_view> choices) { return {.choices = std::move(choices)}; }
Rule existing() { return {.must_exist = true}; }

template <class Table>
std::vector<std::string_view> names_of(const Table& table) {
  std::vector<std::string_view> names;
  names.reserve(table.size());
  for (const auto& row : table) names.push_back(row.name);
  return names;
}

}  // namespace

// A new key is one line here and one row in docs/recipe.md.
std::vector<Key> keys_of(Recipe& recipe) {
  auto& data = recipe.data;
  auto& mel = recipe.audio.mel;
  auto& cleanup = recipe.audio.cleanup;
  auto& text = recipe.text;
  auto& model = recipe.model;
  auto& train = recipe.train;
  auto& vocoder = recipe.vocoder;
  return {
      {"data.path", &data.paths, existing()},
      {"data.layout", &data.layout},
      {"data.columns", &data.columns},
      {"data.encoding", &data.encoding},
      {"data.speakers", &data.speakers},
      {"data.strip_prefix", &data.strip_prefix},
      {"data.audio_dir", &data.audio_dir, existing()},
      {"data.reference_times", &data.reference_times, existing()},
      {"data.cache_dir", &data.cache_dir},
      {"data.held_out", &data.held_out, range(-1, 1e9)},
      {"data.held_out_list", &data.held_out_list, existing()},
      {"data.min_seconds", &data.min_seconds, range(0, 600)},
      {"data.max_seconds", &data.max_seconds, positive(600)},

      {"audio.preset", &recipe.audio.preset, one_of(audio::mel_preset_names())},
      {"audio.sample_rate", &mel.sample_rate, range(4000, 192000)},
      {"audio.fft_size", &mel.fft_size, range(16, 32768)},
      {"audio.window_size", &mel.window_size, range(16, 32768)},
      {"audio.hop_size", &mel.hop_size, range(8, 32768)},
      {"audio.bands", &mel.bands, range(1, 512)},
      {"audio.min_hz", &mel.min_hz, range(0, 96000)},
      {"audio.max_hz", &mel.max_hz, positive(96000)},
      {"audio.centered", &mel.centered},
      {"audio.log10", &mel.log10},
      {"audio.log_floor", &mel.log_floor, range(1e-30, 1)},
      {"audio.trim", &cleanup.trim},
      {"audio.trim_db", &cleanup.trim_db, positive(200)},
      {"audio.trim_keep_ms", &cleanup.trim_keep_ms, range(0, 10000)},
      {"audio.loudness_lufs", &cleanup.loudness_lufs, range(-70, 0)},
      {"audio.high_pass_hz", &cleanup.high_pass_hz, range(0, 1000)},
      {"audio.denoise", &cleanup.denoise},
      {"audio.trim_to_words", &cleanup.trim_to_words},
      {"audio.piece_seconds", &cleanup.piece_seconds, range(0, 600)},

      {"text.input", &text.input, one_of({"characters", "english", "flite", "espeak", "phones"})},
      {"text.language", &text.language},
      {"text.phone_split", &text.phone_split, one_of({"auto", "spaces", "characters"})},
      {"text.normalize", &text.normalize},
      {"text.lowercase", &text.lowercase},
      {"text.lexicon", &text.lexicon, existing()},
      {"text.lexicon_encoding", &text.lexicon_encoding},
      {"text.symbols", &text.symbols, {.list_only = true}},
      {"text.drop_unknown", &text.drop_unknown},

      {"model.architecture", &model.architecture, one_of(names_of(kArchitectures))},
      {"model.size", &model.size, one_of(names_of(kSizes))},
      {"model.encoder_dim", &model.encoder_dim, range(2, kMaxWidth)},
      {"model.encoder_layers", &model.encoder_layers, range(1, 32)},
      {"model.prenet_dim", &model.prenet_dim, range(1, kMaxWidth)},
      {"model.attention_rnn_dim", &model.attention_rnn_dim, range(1, kMaxWidth)},
      {"model.decoder_rnn_dim", &model.decoder_rnn_dim, range(1, kMaxWidth)},
      {"model.attention_dim", &model.attention_dim, range(1, kMaxWidth)},
      {"model.postnet_dim", &model.postnet_dim, range(1, kMaxWidth)},
      {"model.postnet_layers", &model.postnet_layers, range(0, 32)},
      {"model.prenet_bias", &model.prenet_bias},
      {"model.multi_speaker", &model.multi_speaker},
      {"model.default_speaker", &model.default_speaker},
      {"model.offered_speakers", &model.offered_speakers},
      {"model.pitch", &model.pitch},
      {"model.recording_condition", &model.recording_condition},
      {"model.int8_decoder", &model.int8_decoder},
      {"model.attention", &model.attention, one_of({"dca", "location", "gmm"})},
      {"model.gmm_components", &model.gmm_components, range(1, 64)},
      {"model.location_filters", &model.location_filters, range(1, 256)},
      {"model.location_filter_length", &model.location_filter_length, range(1, 255)},
      {"model.location_norm", &model.location_norm, one_of({"softmax", "sigmoid"})},
      {"model.static_filters", &model.static_filters, range(1, 256)},
      {"model.dynamic_filters", &model.dynamic_filters, range(1, 256)},
      {"model.filter_length", &model.filter_length, range(1, 255)},
      {"model.prior_length", &model.prior_length, range(2, 255)},
      {"model.prior_alpha", &model.prior_alpha, positive(1000)},
      {"model.prior_beta", &model.prior_beta, positive(1000)},
      {"model.prior_floor", &model.prior_floor, below_one()},
      {"model.encoder_dropout", &model.encoder_dropout, below_one()},
      {"model.prenet_dropout", &model.prenet_dropout, below_one()},
      {"model.frame_dropout", &model.frame_dropout, below_one()},
      {"model.rnn_dropout", &model.rnn_dropout, below_one()},
      {"model.postnet_dropout", &model.postnet_dropout, below_one()},
      {"model.prenet_dropout_in_synthesis", &model.prenet_dropout_in_synthesis},

      {"train.from", &train.from},
      {"train.steps", &train.steps, range(1, kMaxSteps)},
      {"train.seed", &train.seed, range(0, std::numeric_limits<double>::infinity())},
      {"train.precision", &train.precision, one_of({"auto", "fp32", "bf16", "fp16"})},
      {"train.kernels", &train.kernels, one_of({"fused", "reference"})},
      {"train.cuda_graphs", &train.cuda_graphs},
      {"train.gradual", &train.gradual},
      {"train.max_batch_frames", &train.max_batch_frames, range(0, 1e9)},
      {"train.accumulate", &train.accumulate, range(1, kMaxBatchSize)},
      {"train.freeze_batch_norm", &train.freeze_batch_norm},
      {"train.freeze", &train.freeze},
      {"train.letter_fraction", &train.letter_fraction, below_one()},
      {"train.optimizer", &train.optimizer, one_of({"adam", "soap"})},
      {"train.learning_rate", &train.learning_rate, positive(std::numeric_limits<double>::infinity())},
      {"train.warmup_steps", &train.warmup_steps, range(-1, kMaxSteps)},
      {"train.final_rate_fraction", &train.final_rate_fraction, range(0, 1)},
      {"train.weight_decay", &train.weight_decay, range(0, 1)},
      {"train.spike_limit", &train.spike_limit, range(1.1, 1e30)},
      {"train.clip_norm", &train.clip_norm, positive(1e30)},
      {"train.cepstral_weight", &train.cepstral_weight, range(0, 1e6)},
      {"train.guided_attention", &train.guided_attention, range(0, 1e6)},
      {"train.attention_forcing", &train.attention_forcing, below_one()},
      {"train.phone_loss", &train.phone_loss, range(0, 1e6)},
      {"train.rehearsal", &train.rehearsal, range(0, kMaxBatchSize)},
      {"train.postnet_steps", &train.postnet_steps, range(0, kMaxSteps)},
      {"train.ddc_r", &train.ddc_r, range(0, kMaxR)},
      {"train.max_rollbacks", &train.max_rollbacks, range(0, 1e6)},
      {"train.stop_if_not_aligning", &train.stop_if_not_aligning},
      {"train.checkpoint_every_steps", &train.checkpoint_every_steps, range(1, kMaxSteps)},
      {"train.keep_checkpoints", &train.keep_checkpoints, range(1, 1e9)},
      {"train.eval_every_steps", &train.eval_every_steps, range(1, kMaxSteps)},
      {"train.test_sentences", &train.test_sentences},
      {"train.rank_timeout_seconds", &train.rank_timeout_seconds, range(1, 1e6)},

      {"vocoder.steps", &vocoder.steps, range(-1, kMaxSteps)},
      {"vocoder.dim", &vocoder.dim, range(8, 2048)},
      {"vocoder.layers", &vocoder.layers, range(1, 32)},
      {"vocoder.reads_pitch", &vocoder.reads_pitch},
      {"vocoder.adversarial_steps", &vocoder.adversarial_steps, range(0, kMaxSteps)},
      {"vocoder.batch_size", &vocoder.batch_size, range(1, 4096)},
      {"vocoder.learning_rate", &vocoder.learning_rate, positive(1)},
      {"vocoder.source_share", &vocoder.source_share, below_one()},
      {"vocoder.postfilter", &vocoder.postfilter, range(0, 1)},
  };
}

}  // namespace tacodca::config
