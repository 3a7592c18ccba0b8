// The fuzzers' seeds are made of this program's images. It is never run.

struct node {
  double position[2][3];
  struct node* next;
  enum { kSolid, kLiquid = 7 } phase;
  union {
    float real;
    int whole;
  } tag;
  unsigned is_fixed : 1;
  _Complex float charge;
};

#pragma omp declare target
int steps = 3;
float scales[4];
float* first_scale = scales;
#pragma omp end declare target

int main(int count, char** words) {
  (void)words;
  struct node nodes[4] = {0};
  struct node* list = nodes;
#pragma omp target map(list[0 : 4])
  for (int i = 0; i < count; ++i) {
    list[i].position[1][2] += *first_scale * steps++;
  }
  return nodes[0].phase;
}
