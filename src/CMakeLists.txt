tacodca_library(io io PNG::PNG PkgConfig::xxhash PkgConfig::utf8proc nlohmann_json::nlohmann_json)
tacodca_library(text text tacodca_io ${CMAKE_DL_LIBS})
tacodca_library(config config tacodca_audio tacodca_text tomlplusplus::tomlplusplus)
tacodca_library(data data tacodca_config)
