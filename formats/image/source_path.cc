#include "formats/image/source_path.h"

#include <filesystem>

namespace omprr {

std::string SourcePathHere(const std::string& path) {
  std::error_code ignored;
  if (std::filesystem::is_regular_file(path, ignored)) return path;
  for (size_t slash = path.find('/'); slash != std::string::npos;
       slash = path.find('/', slash + 1)) {
    std::string ending = path.substr(slash + 1);
    if (std::filesystem::is_regular_file(ending, ignored)) return ending;
  }
  return path;
}

}  // namespace omprr
