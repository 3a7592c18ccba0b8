{
  global:
    hsa_*;
    omprr_simulated_*;
  local: *;
};
