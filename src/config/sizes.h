#pragma once

#include <array>
#include <string_view>

namespace tacodca::config {

/// What `model.size` stands for.
struct Size {
  std::string_view name;
  int encoder_dim;
  int encoder_layers;
  int prenet_dim;
  int rnn_dim;  ///< The width of both the attention RNN and the decoder RNN.
  int attention_dim;
  int postnet_dim;
  int postnet_layers;
  int batch_size;  ///< The batch size of the default stages.
  /// The dropout of the encoder and the postnet. Narrow layers cannot spare half of their units.
  double convolution_dropout;
  double learning_rate;
};

inline constexpr std::array kSizes{
    Size{"tiny", 32, 2, 32, 64, 32, 32, 2, 16, 0.1, 4e-3},
    Size{"small", 128, 3, 128, 256, 64, 128, 3, 16, 0.1, 2e-3},
    Size{"full", 512, 3, 256, 1024, 128, 512, 5, 32, 0.5, 1e-3},
};

/// What a recipe has to know of a `model.architecture`.
struct ArchitectureSizes {
  std::string_view name;
  std::string_view cell;  ///< The RNN's name in those of the model's parts, as in "attention_lstm".
  bool postnet_has_dropout;
  std::array<Size, 3> sizes;
};

inline constexpr std::array kArchitectures{
    ArchitectureSizes{"tacotron2", "lstm", true, kSizes},
    // Tacotron's "layers" count the convolutions in each CBHG's bank.
    ArchitectureSizes{"tacotron",
                      "gru",
                      false,
                      {Size{"tiny", 64, 4, 64, 64, 32, 32, 2, 16, 0.1, 4e-3},
                       Size{"small", 128, 8, 128, 192, 64, 64, 4, 16, 0.1, 2e-3},
                       Size{"full", 256, 16, 256, 256, 128, 256, 8, 32, 0.5, 1e-3}}},
};

}  // namespace tacodca::config
