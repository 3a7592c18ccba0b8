{
  global:
    cu[A-Z]*;
    omprr_simulated_*;
  local:
    *;
};
