// A session that is taken up again may have been compacted after its last prompt.
function sourceOf(session) {
  const last = session.getBranch().findLast((entry) => entry.type === "compaction" || entry.message?.role === "assistant");
  if (!last) return "startup";
  return last.type === "compaction" ? "compact" : "resume";
}

export default function (pi) {
  let source = "startup";
  let brief = "";
  const send = (event, ctx, fields = {}, timeout = undefined) => {
    const session = ctx.sessionManager;
    const place = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd: ctx.cwd };
    return worklore(event, { ...place, headless: ctx.hasUI === false, ...fields }, timeout);
  };
  const note = (content) => ({ customType: "worklore", content, display: false });

  pi.on("session_start", (_event, ctx) => void (source = sourceOf(ctx.sessionManager)));
  pi.on("session_compact", () => void (source = "compact"));
  pi.on("before_agent_start", async (event, ctx) => {
    if (source) brief = await send("SessionStart", ctx, { source });
    source = "";
    const reply = await send("UserPromptSubmit", ctx, { prompt: event.prompt });
    return { systemPrompt: `${event.systemPrompt}\n\n${brief}`, ...(reply && { message: note(reply) }) };
  });
  pi.on("tool_result", async (event, ctx) => {
    const describe = () => ({
      id: event.toolCallId,
      input: event.input,
      failed: event.isError || Boolean(event.structuredContent?.exit_code),
      output: textOf(event.content),
    });
    const text = await afterTool(event.toolName, describe, (name, fields) => send(name, ctx, fields));
    if (text) return { content: [...event.content, { type: "text", text }], structuredContent: event.structuredContent };
  });
  pi.on("agent_before_settle", async (event, ctx) => {
    const usage = ctx.getContextUsage();
    const ask = await send("Stop", ctx, { tokens: usage?.tokens, window: usage?.contextWindow });
    if (ask) return { entries: [...(event.entries ?? []), { type: "custom_message", ...note(ask) }], continue: true };
  });
  pi.on("session_before_compact", async (_event, ctx) => void (await send("PreCompact", ctx)));
  pi.on("session_shutdown", async (_event, ctx) => void (await send("SessionEnd", ctx)));

  pi.registerCommand("memo", {
    description: "Project memory: store, search, list, delete, harvest, stats, path",
    handler: async (words, ctx) => {
      const text = (await send("Command", ctx, { prompt: words }, 600000)) || "No answer. Run `worklore doctor`.";
      if (ctx.hasUI) ctx.ui.notify(text, "info");
      else console.log(text);
    },
  });
}
