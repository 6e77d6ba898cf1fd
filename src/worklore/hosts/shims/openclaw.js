const briefs = new Map();
const compacted = new Set();
const sessions = new Map(); // the events of a compaction name only the session's key
const send = (event, ctx, fields = {}) => worklore(event, { session_id: ctx.sessionId, agent: ctx.agentId, ...fields });
const whole = (ctx) => ({ ...sessions.get(ctx.sessionKey), ...ctx });

export default {
  id: "worklore",
  name: "worklore",
  register(api) {
    api.on("before_prompt_build", async (event, ctx) => {
      sessions.set(ctx.sessionKey, { sessionId: ctx.sessionId, agentId: ctx.agentId });
      const source = compacted.delete(ctx.sessionId) ? "compact" : "startup";
      // Projects change under a chat that never ends, so a brief is good for an hour.
      if (source === "compact" || !(briefs.get(ctx.sessionId)?.until > Date.now())) {
        briefs.set(ctx.sessionId, { text: await send("SessionStart", ctx, { source }), until: Date.now() + 3600000 });
      }
      const brief = briefs.get(ctx.sessionId).text;
      const ask = await send("UserPromptSubmit", ctx, { prompt: event.prompt });
      return { appendSystemContext: `${brief}\n\n${ask}`.trim() };
    });
    api.on("llm_output", async (event, ctx) => {
      const tokens = event.lastAssistant?.usage?.totalTokens ?? event.usage?.total;
      await send("Stop", ctx, { tokens, window: event.contextTokenBudget });
    });
    api.on("before_compaction", async (_event, ctx) => void (await send("PreCompact", whole(ctx))));
    api.on("after_compaction", (_event, ctx) => void compacted.add(whole(ctx).sessionId));
    api.on("session_end", async (_event, ctx) => {
      briefs.delete(ctx.sessionId);
      compacted.delete(ctx.sessionId);
      await send("SessionEnd", ctx);
    });
  },
};
