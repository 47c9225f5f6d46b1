#pragma once

#include <list>
#include <string>
#include <string_view>
#include <vector>

#include "serve/options.h"
#include "tacodca/synth.h"

namespace tacodca::serve {

/// A MODEL of the command line.
struct Model {
  std::string name;
  synth::Synthesizer synthesizer;

  /// A tag such as "en-gb", or "und" for no language in particular.
  std::string language() const;
};

/// What a client can ask for: a model as "NAME", and each of its speakers as "NAME/SPEAKER".
struct Voice {
  std::string id;
  const Model& model;
  std::string speaker;
};

/// The voices, all loaded at the start. A name in a request is only compared with theirs, and never opened.
class Voices {
 public:
  explicit Voices(const Options& options);
  Voices(const Voices&) = delete;
  Voices& operator=(const Voices&) = delete;

  const std::list<Model>& models() const { return models_; }
  const std::vector<Voice>& all() const { return voices_; }

  /// Chooses by OpenAI's fields. OpenAI's own names, and empty ones, mean the default. Throws HttpError.
  const Voice& by_model(const std::string& model, const std::string& voice) const;
  /// Chooses by Wyoming's fields, of which any may be empty. Throws HttpError.
  const Voice& by_language(const std::string& language, const std::string& name,
                           const std::string& speaker) const;

 private:
  const Voice* find(std::string_view id) const;
  /// Finds an id, or a speaker's name alone. A speaker of `preferred` comes before any other.
  const Voice& require(const std::string& name, const Model& preferred) const;

  std::list<Model> models_;
  std::vector<Voice> voices_;
};

}  // namespace tacodca::serve
