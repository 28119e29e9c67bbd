// The entry point is a classic script, because a page opened from a file: URL cannot load modules.
if (location.protocol === "file:") {
  for (const id of ["tabs", "controls", "work"]) document.getElementById(id).hidden = true;
  document.getElementById("unserved").hidden = false;
} else {
  import("./main.js");
}
