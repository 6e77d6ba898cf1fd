// Loaded before OpenClaw, which takes a prompt only as an argument. Other users of a machine can read the arguments
// that a process was started with, but not one that it adds itself.
if (process.argv.at(-1) === "--prompt") {
  process.argv.push(require("node:fs").readFileSync(0, "utf8"));
}
