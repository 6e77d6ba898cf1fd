// Written by `worklore connect`, and removed by `worklore disconnect`. It only passes events on.
import { execFile } from "node:child_process";

const [program, ...args] = ["COMMAND"];

// Resolves to the text that worklore wants the agent to see, and never rejects.
function worklore(event, fields, timeout = 10000) {
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout, windowsHide: true }, (_error, output) => {
      try {
        const reply = JSON.parse(output);
        resolve(reply.reason ?? reply.hookSpecificOutput.additionalContext);
      } catch {
        resolve("");
      }
    });
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ hook_event_name: event, ...fields }));
  });
}
