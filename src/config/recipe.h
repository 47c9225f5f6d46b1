#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "audio/settings.h"
#include "text/settings.h"

namespace tacodca::config {

inline constexpr int kRecipeVersion = 1;
inline constexpr std::size_t kMaxRecipeBytes = std::size_t{1} << 20;

struct DataSettings {
  std::vector<std::filesystem::path> paths;  ///< Key `path`: one corpus or a list. Absolute once loaded.
  std::string layout = "auto";
  std::vector<std::string> columns;   ///< Settles an ambiguous table, such as ["id", "speaker", "text"].
  std::string encoding = "auto";      ///< The text encoding of the metadata.
  std::vector<std::string> speakers;  ///< The speakers to train on; ["*"] merges them all.
  std::string strip_prefix;           ///< Removed from audio paths written on another computer.
  std::filesystem::path audio_dir;    ///< Where the audio is, when the layout does not say.
  std::filesystem::path reference_times;
  std::filesystem::path cache_dir;      ///< Empty: the user's cache folder.
  int held_out = -1;                    ///< Clips kept out of training; -1 chooses from the corpus's size.
  std::filesystem::path held_out_list;  ///< A file that names the held-out clips, one a line.
  double min_seconds = 0.1;
  double max_seconds = 30;
};

struct AudioSettings {
  std::string preset = "tacotron2";
  audio::MelSettings mel;
  audio::CleanupSettings cleanup;
};

/// The defaults are size "full".
struct ModelSettings {
  std::string size = "full";
  /// The width of the embedding, of the convolutions, and of both LSTM directions together.
  int encoder_dim = 512;
  int encoder_layers = 3;
  int prenet_dim = 256;
  int attention_rnn_dim = 1024;
  int decoder_rnn_dim = 1024;
  int attention_dim = 128;
  int postnet_dim = 512;
  int postnet_layers = 5;  ///< 0 leaves the postnet out.
  bool prenet_bias = false;
  bool multi_speaker = false;
  std::string attention = "dca";  ///< Or "location", or "gmm".
  int gmm_components = 1;
  int location_filters = 32;
  int location_filter_length = 31;
  std::string location_norm = "softmax";  ///< Or "sigmoid".
  int static_filters = 8;
  int dynamic_filters = 8;
  int filter_length = 21;
  int prior_length = 11;
  double prior_alpha = 0.1;
  double prior_beta = 0.9;
  double prior_floor = 0;  ///< Least prior probability; 0 means none.
  double encoder_dropout = 0.5;
  double prenet_dropout = 0.5;
  double frame_dropout = 0;  ///< The share of teacher-forced frames that the mean frame replaces.
  double rnn_dropout = 0.1;
  double postnet_dropout = 0.5;
  bool prenet_dropout_in_synthesis = true;
  std::string default_speaker;             ///< Who speaks when no speaker is named.
  std::string architecture = "tacotron2";  ///< Or "tacotron".
  bool pitch = false;                      ///< Predicts pitch and voicing beside the mel.
  bool recording_condition = false;        ///< Is told each clip's bandwidth and noise.
  bool int8_decoder = false;  ///< Speaks with 8-bit weights in the decoder's RNNs, on every road.
  std::vector<std::string> offered_speakers;  ///< Empty for all. The others only teach the voice.

  bool operator==(const ModelSettings&) const = default;
};

/// One row of gradual training.
struct Stage {
  std::int64_t first_step = 0;  ///< Steps done when it begins.
  int r = 2;                    ///< The reduction factor: frames per decoder step.
  int batch_size = 32;

  bool operator==(const Stage&) const = default;
};

struct TrainSettings {
  std::int64_t steps = 100000;
  std::int64_t seed = 1;
  std::string precision = "auto";  ///< "auto", "fp32", "bf16" or "fp16".
  std::string kernels = "fused";   ///< Or "reference".
  bool cuda_graphs = true;
  std::vector<Stage> gradual;  ///< Never empty once loaded: the default follows `steps`.
  int max_batch_frames = 0;    ///< 0 means no cap.
  int accumulate = 1;          ///< Micro-batches that a batch is split into, to save memory.
  bool freeze_batch_norm = false;
  std::vector<std::string> freeze;  ///< Parts of the model that are not trained.
  double learning_rate = 1e-3;
  std::int64_t warmup_steps = -1;  ///< -1 follows `steps`.
  double final_rate_fraction = 0.05;
  double weight_decay = 1e-6;
  double spike_limit = 2;  ///< A weight's gradient is clipped to this many times its recent norm.
  double clip_norm = 5;
  double guided_attention = 0;  ///< The weight of the guided attention loss.
  int ddc_r = 0;                ///< The second decoder's r; 0 means no second decoder.
  int max_rollbacks = 3;
  bool stop_if_not_aligning = false;
  std::int64_t checkpoint_every_steps = 1000;
  int keep_checkpoints = 3;
  std::int64_t eval_every_steps = 1000;
  std::vector<std::string> test_sentences;  ///< Spoken at each evaluation.
  double rank_timeout_seconds = 600;
  std::filesystem::path from;      ///< The model that a new run starts from.
  std::string optimizer = "adam";  ///< Or "soap".
  double cepstral_weight = 0;      ///< The weight of the error in the mel cepstrum, against that in the mels.
  double letter_fraction = 0;      ///< The share of clips that a voice of phones reads as letters.
  double attention_forcing = 0;    ///< The share of clips that the decoder reads by a forced alignment.
  double phone_loss = 0;           ///< Weight of the aligner's cross-entropy on the predicted frames.
  int rehearsal = 0;               ///< Clips of the source voice's own speech that join each batch.
  std::int64_t postnet_steps = 0;  ///< Further steps, in which the postnet alone faces a discriminator.
};

/// The source-filter vocoder that a run ends by training.
struct VocoderSettings {
  std::int64_t steps = -1;  ///< -1 follows train.steps; 0 trains none.
  int dim = 160;
  int layers = 4;
  int batch_size = 8;
  double learning_rate = 3e-3;
  double postfilter = 0.4;   ///< How much the formants of predicted mels are sharpened.
  double source_share = 0;   ///< How far the weights that are used lie back toward the source vocoder's.
  bool reads_pitch = false;  ///< It follows the pitch and the voicing that come with a mel.
  std::int64_t adversarial_steps = 0;  ///< So many of the last steps have a discriminator.
};

struct Recipe {
  std::filesystem::path file;  ///< Where it was read from.
  DataSettings data;
  AudioSettings audio;
  text::TextSettings text;
  ModelSettings model;
  TrainSettings train;
  VocoderSettings vocoder;
};

}  // namespace tacodca::config
