# Prints "PATH TYPE" for each value that is not null in the documents of one
# form, and "PATH always" for each key that every object at its place has.

def walk_from($path):
  {path: $path, value: .},
  if type == "array" then .[] | walk_from($path + "[]")
  # A device's facts have other names on each machine.
  elif type == "object" and ($path | endswith(".facts")) then .[] | walk_from($path + ".*")
  elif type == "object" then to_entries[] | .key as $key | .value | walk_from($path + "." + $key)
  else empty end;

[.[] | walk_from("")] | group_by(.path)[]
| .[0].path as $path
| map(.value)
| (select($path != "") | map(type) | unique[] | select(. != "null") | "\($path) \(.)"),
  (select($path | endswith(".facts") | not)
   | map(objects | keys) | select(length > 0)
   | reduce .[] as $keys (.[0]; . - (. - $keys))
   | "\($path).\(.[]) always")
