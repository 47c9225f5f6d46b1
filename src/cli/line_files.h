#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "io/error.h"
#include "tacodca/synth.h"
#include "text/unicode.h"

namespace tacodca::cli {

/// The files that `synth --each-line` writes in its folder for each line.
class LineFiles {
 public:
  static constexpr const char* kMelSettings = "mel-settings.json";

  /// `kinds` are names with commas between. Throws io::InputError for one that is unknown.
  explicit LineFiles(std::string_view kinds) {
    for (const std::string_view name : text::split(kinds, ',')) {
      const auto kind = std::ranges::find(kKinds, text::trim(name), &Kind::name);
      if (kind == kKinds.end())
        throw io::InputError(fmt::format(R"(--kinds: unknown kind "{}"; choose from {})", name, all_kinds()));
      chosen_.push_back(*kind);
    }
  }

  static std::string all_kinds() {
    std::array<std::string_view, kKinds.size()> names;
    std::ranges::transform(kKinds, names.begin(), &Kind::name);
    return fmt::format("{}", fmt::join(names, ", "));
  }

  synth::NarrationFiles of(const std::filesystem::path& folder, const std::string& stem) const {
    synth::NarrationFiles files;
    for (const Kind& kind : chosen_) files.*kind.file = folder / kind.folder() / (stem + kind.extension);
    return files;
  }

  /// What it writes directly in the folder, for io::Outputs. `stem` is a pattern.
  std::vector<std::string> patterns(const std::string& stem) const {
    std::vector<std::string> all{kMelSettings};
    for (const Kind& kind : chosen_) all.push_back(kind.has_folder ? kind.folder() : stem + kind.extension);
    return all;
  }

 private:
  struct Kind {
    std::string_view name;
    std::filesystem::path synth::NarrationFiles::* file;
    const char* extension;
    bool has_folder;  ///< A vocoder that is given the top folder must find nothing but mels and sound there.

    std::string folder() const { return std::string(has_folder ? name : ""); }
  };
  using Files = synth::NarrationFiles;
  static constexpr std::array kKinds{Kind{"wav", &Files::sound, ".wav", false},
                                     Kind{"mel", &Files::mel, ".npy", false},
                                     Kind{"attention", &Files::attention, ".npy", true},
                                     Kind{"stop", &Files::stop, ".npy", true},
                                     Kind{"f0", &Files::f0, ".npy", true},
                                     Kind{"words", &Files::words, ".json", true},
                                     Kind{"subtitles", &Files::subtitles, ".srt", true},
                                     Kind{"plot", &Files::plot, ".png", true}};

  std::vector<Kind> chosen_;
};

}  // namespace tacodca::cli
