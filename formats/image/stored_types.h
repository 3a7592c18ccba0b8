#ifndef OMPRR_FORMATS_IMAGE_STORED_TYPES_H_
#define OMPRR_FORMATS_IMAGE_STORED_TYPES_H_

#include <cstdint>
#include <map>
#include <vector>

#include "formats/image/type.h"
#include "formats/image/type.pb.h"

namespace omprr {

using StoredTypes = google::protobuf::RepeatedPtrField<pb::StoredType>;

// It leaves out what pointers lead to.
class TypeWriter {
 public:
  explicit TypeWriter(StoredTypes& stored) : stored_(stored) {}

  // Returns its index.
  uint32_t Add(const Type& type);

 private:
  StoredTypes& stored_;
  std::map<const Type*, uint32_t> indexes_;
};

// The types point at each other, so the vector may be moved but not copied. It
// ends with one more, void, which also stands for an index that is out of
// range.
std::vector<Type> ReadTypes(const StoredTypes& stored);

}  // namespace omprr

#endif  // OMPRR_FORMATS_IMAGE_STORED_TYPES_H_
