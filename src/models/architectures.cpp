#include "models/architectures.h"

#include <map>

#include "models/tacotron/layers.h"
#include "models/tacotron2/layers.h"

namespace tacodca::model {

const Layers& layers_of(const config::ModelSettings& settings) {
  static const std::map<std::string, Layers> kArchitectures{{"tacotron2", tacotron2_layers()},
                                                            {"tacotron", tacotron_layers()}};
  return kArchitectures.at(settings.architecture);
}

}  // namespace tacodca::model
