#include "models/voice.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cstring>

#include "config/stored.h"
#include "io/error.h"
#include "io/run_layout.h"

namespace tacodca::model {
namespace {

constexpr const char* kFormat = "tacodca";

const std::string& field(const io::SafetensorsFile& file, const std::string& key) {
  const auto found = file.metadata().find(key);
  if (found == file.metadata().end()) throw io::InputError(fmt::format("it has no \"{}\"", key));
  return found->second;
}

template <class Number>
Number number(const io::SafetensorsFile& file, const std::string& key, Number least, Number most) {
  const std::string& text = field(file, key);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || !(value >= least && value <= most)) {
    throw io::InputError(fmt::format("its \"{}\" is not a number from {} to {}", key, least, most));
  }
  return value;
}

Voice without_weights(const io::SafetensorsFile& file) {
  if (!file.metadata().contains("format") || field(file, "format") != kFormat) {
    throw io::InputError("it is not a tacodca voice or checkpoint; give one that `tacodca train` wrote");
  }
  if (const int version = number(file, "version", 1, 1'000'000); version > kModelFileVersion) {
    throw io::InputError(
        fmt::format("it has format version {}, and this tacodca reads up to {}; upgrade tacodca", version,
                    kModelFileVersion));
  }
  config::Recipe recipe = config::recipe_from_json(field(file, "recipe"));
  text::Frontend frontend = text::Frontend::from_json(field(file, "text"));
  const Architecture architecture{recipe.model, frontend.symbols().size(), recipe.audio.mel.bands,
                                  number(file, "max_r", 1, 1024), recipe.train.ddc_r};
  return {std::move(recipe),
          std::move(frontend),
          Tacotron2(architecture, 0),
          number(file, "r", 1, architecture.max_r),
          number<std::int64_t>(file, "step", 0, std::numeric_limits<std::int64_t>::max()),
          number(file, "frames_per_token", 1e-6, 1e6)};
}

}  // namespace

void ModelFile::write(const std::filesystem::path& path) const {
  std::vector<Tensor> on_host;
  std::vector<io::StoredTensor> stored;
  stored.reserve(tensors.size());
  for (const auto& [name, tensor] : tensors) {
    const Tensor& host = on_host.emplace_back(tensor.detach().cpu().contiguous());
    stored.push_back({name,
                      "F32",
                      tensor.sizes().vec(),
                      {reinterpret_cast<const std::byte*>(host.const_data_ptr<float>()), host.nbytes()}});
  }
  io::write_safetensors(path, stored, metadata);
}

ModelFile to_file(const Voice& voice) {
  return {voice.model.parameters().all(),
          {{"format", kFormat},
           {"version", std::to_string(kModelFileVersion)},
           {"recipe", config::to_json(voice.recipe)},
           {"text", voice.frontend.to_json()},
           {"max_r", std::to_string(voice.model.architecture().max_r)},
           {"r", std::to_string(voice.r)},
           {"step", std::to_string(voice.step)},
           {"frames_per_token", fmt::format("{}", voice.frames_per_token)}}};
}

void read_tensors(const io::SafetensorsFile& file, const std::filesystem::path& path,
                  const std::vector<NamedTensor>& tensors) {
  for (const auto& [name, tensor] : tensors) {
    const io::StoredTensor* stored = file.find(name);
    if (stored == nullptr || stored->dtype != "F32" || stored->shape != tensor.sizes().vec()) {
      throw io::InputError(path, fmt::format("it lacks the F32 tensor \"{}\" of shape [{}]; use another copy",
                                             name, fmt::join(tensor.sizes().vec(), ", ")));
    }
    const Tensor host = tensor.is_cpu() ? tensor : at::empty(tensor.sizes(), at::kFloat);
    std::memcpy(host.data_ptr(), stored->bytes.data(), stored->bytes.size());
    if (!tensor.is_cpu()) tensor.detach().copy_(host);
  }
}

Voice voice_from(const io::SafetensorsFile& file, const std::filesystem::path& path) {
  Voice voice = [&] {
    try {
      return without_weights(file);
    } catch (const io::InputError& error) {
      throw io::InputError(path, error.what());
    }
  }();
  read_tensors(file, path, voice.model.parameters().all());
  return voice;
}

Voice load_voice(const std::filesystem::path& path) {
  const std::filesystem::path file = io::model_file(path);
  return voice_from(io::SafetensorsFile(file), file);
}

}  // namespace tacodca::model
