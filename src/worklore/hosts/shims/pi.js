export default function (pi) {
  let source = "startup";
  let brief = "";
  const send = (event, ctx, fields = {}, timeout = undefined) => {
    const session = ctx.sessionManager;
    const place = { session_id: session.getSessionId(), transcript_path: session.getSessionFile(), cwd: ctx.cwd };
    return worklore(event, { ...place, ...fields }, timeout);
  };
  const note = (content) => ({ customType: "worklore", content, display: false });

  pi.on("session_start", () => void (source = "startup"));
  pi.on("session_compact", () => void (source = "compact"));
  pi.on("before_agent_start", async (event, ctx) => {
    if (source) brief = await send("SessionStart", ctx, { source });
    source = "";
    const ask = await send("UserPromptSubmit", ctx, { prompt: event.prompt });
    return { systemPrompt: `${event.systemPrompt}\n\n${brief}`, ...(ask && { message: note(ask) }) };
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
