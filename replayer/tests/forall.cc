// With NEW_LAMBDA, each old lambda takes the number that the next one had.
template <typename Body>
void forall(Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 16; ++i) body(i);
}

int main() {
  static int storage[16];
  int* x = storage;
#pragma omp target data map(x[0 : 16])
  {
#ifdef NEW_LAMBDA
    forall([=](int i) { x[i] = i + 1; });
#endif
    forall([=](int i) { x[i] = i + 1; });
    forall([=](int i) { x[i] *= 2; });
  }
  return storage[1] == 4 ? 0 : 1;
}
