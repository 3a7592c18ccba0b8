#ifndef OMPRR_FORMATS_IMAGE_SOURCE_PATH_H_
#define OMPRR_FORMATS_IMAGE_SOURCE_PATH_H_

#include <string>

namespace omprr {

// Where a source file is now, given its path in the debug information. If it is
// not there, this is the longest ending of the path that names a file under the
// current folder, or failing that the path itself.
std::string SourcePathHere(const std::string& path);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_SOURCE_PATH_H_
