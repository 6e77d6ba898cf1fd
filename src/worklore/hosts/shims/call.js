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

const WATCHED_TOOLS = new Set(["read", "edit", "multiedit", "write", "apply_patch", "patch", "bash", "powershell", "exec"]);
const textOf = (blocks) => blocks.filter((block) => block.type === "text").map((block) => block.text).join("\n");

// What worklore adds to the result of a tool that reads, edits or runs. `describe` gives the call's `id`, `input`,
// `failed` and `output`. Whatever goes wrong here, the tool's own result stands.
async function afterTool(tool, describe, send) {
  if (!WATCHED_TOOLS.has(tool)) return "";
  try {
    const { id, input, failed, output } = describe();
    const fields = { tool_name: tool, tool_input: input, tool_use_id: id };
    if (failed) return await send("PostToolUseFailure", { ...fields, error: output });
    return await send("PostToolUse", fields);
  } catch {
    return "";
  }
}
