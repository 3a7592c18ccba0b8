// Kernels in a class template's member functions, which map `this`.

#include "corpus/check.h"

template <typename T>
class Field {
 public:
  explicit Field(int size) : size_(size), values_(new T[size]()) {
#pragma omp target enter data map(to : this[0 : 1], values_[0 : size_])
  }
  Field(const Field&) = delete;
  ~Field() {
#pragma omp target exit data map(release : values_[0 : size_], this[0 : 1])
    delete[] values_;
  }

  void AddRamp(T slope) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < size_; ++i) values_[i] += slope * i;
  }

  T Last() {
#pragma omp target update from(values_[size_ - 1 : 1])
    return values_[size_ - 1];
  }

 private:
  int size_;
  T* values_;
};

int main() {
  Field<int> counts(100);
  Field<double> levels(200);
  counts.AddRamp(2);
  counts.AddRamp(3);
  levels.AddRamp(0.5);
  CHECK(counts.Last() == 495 && levels.Last() == 99.5);
  return 0;
}
