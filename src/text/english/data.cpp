#include "text/english/data.h"

// The assembler finds the files on the include path that src/CMakeLists.txt gives it.
asm(R"(
.pushsection .rodata
.irp name, dictionary, letter_to_sound, tagger, homographs
tacodca_\name\()_begin: .incbin "\name\().bin"
tacodca_\name\()_end:
.endr
.popsection
)");

#pragma GCC visibility push(hidden)
extern "C" const char tacodca_dictionary_begin[], tacodca_dictionary_end[], tacodca_letter_to_sound_begin[],
    tacodca_letter_to_sound_end[], tacodca_tagger_begin[], tacodca_tagger_end[], tacodca_homographs_begin[],
    tacodca_homographs_end[];
#pragma GCC visibility pop

namespace tacodca::text::english {

std::string_view dictionary_bytes() { return {tacodca_dictionary_begin, tacodca_dictionary_end}; }
std::string_view letter_to_sound_bytes() {
  return {tacodca_letter_to_sound_begin, tacodca_letter_to_sound_end};
}
std::string_view tagger_bytes() { return {tacodca_tagger_begin, tacodca_tagger_end}; }
std::string_view homograph_bytes() { return {tacodca_homographs_begin, tacodca_homographs_end}; }

}  // namespace tacodca::text::english
