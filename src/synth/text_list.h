#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace tacodca::synth {

struct ListedText {
  std::string id;  ///< Fit to be a file's name, and unique. Empty for a line that has none.
  std::string speaker;
  std::string_view text;
};

/// One for each line of `lines`. If most lines have a `|`, or else a tab, they are `id|text`, and a third
/// column may be the normalised text or a speaker. Throws io::InputError with the file's `name` and the line.
std::vector<ListedText> parse_text_list(std::string_view lines, const std::string& name,
                                        std::span<const std::string> speakers);

}  // namespace tacodca::synth
