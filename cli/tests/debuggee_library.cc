int SumSecrets() {
  // Too short and too irregular to be compressed.
  char secret[] = "zq7 private words";
  int sum = 0;
#pragma omp target map(to : secret) map(sum)
  sum = 100 + (secret[0] != 'z');
  return sum;
}
