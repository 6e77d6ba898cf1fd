const HOUR = 3600000;
const REMINDERS_KEPT = 5;

const briefs = new Map();
const reminders = new Map(); // OpenClaw does not store what a plugin adds, so it is added again at every turn
const chats = new Map();
const compacted = new Set();
const sessions = new Map(); // the events of a compaction name only the session's key
const send = (event, ctx, fields = {}) =>
  worklore(event, { session_id: ctx.sessionId, session_key: ctx.sessionKey, agent: ctx.agentId, ...fields });
const whole = (ctx) => ({ ...sessions.get(ctx.sessionKey), ...ctx });

// Why a session needs a brief now, if it does. Projects change under a chat that never ends, so one is good for an hour.
function sourceOf(id) {
  if (compacted.delete(id)) return "compact";
  if (!briefs.has(id)) return "startup";
  return briefs.get(id).until > Date.now() ? "" : "resume";
}

// One session can serve several chats. What was fetched for a direct chat must not be carried into a group.
function noteChat(ctx) {
  const chat = `${ctx.channel} ${ctx.chatId}`;
  if (chats.has(ctx.sessionId) && chats.get(ctx.sessionId) !== chat) {
    reminders.delete(ctx.sessionId);
    briefs.set(ctx.sessionId, { text: "", until: 0 });
  }
  chats.set(ctx.sessionId, chat);
}

async function briefFor(ctx) {
  if (ctx.chatId) noteChat(ctx);
  const source = sourceOf(ctx.sessionId);
  if (source === "compact") reminders.delete(ctx.sessionId);
  if (source) briefs.set(ctx.sessionId, { text: await send("SessionStart", ctx, { source }), until: Date.now() + HOUR });
  return briefs.get(ctx.sessionId).text;
}

// A request to store something is for one turn only.
function keep(id, reply) {
  const lasting = reply.split(/\n+(?=\[worklore\])/).filter((piece) => piece && !piece.includes("one memo_store call"));
  reminders.set(id, [...(reminders.get(id) ?? []), ...lasting].slice(-REMINDERS_KEPT));
}

async function addToResult(event, ctx) {
  const describe = () => ({
    id: event.toolCallId,
    input: event.args,
    failed: event.isError || Boolean(event.result.details?.exitCode),
    output: textOf(event.result.content),
  });
  const tell = (name, fields) => send(name, whole(ctx), { cwd: event.cwd, ...fields });
  const text = await afterTool(event.toolName, describe, tell);
  if (text) return { result: { ...event.result, content: [...event.result.content, { type: "text", text }] } };
}

export default {
  id: "worklore",
  name: "worklore",
  register(api) {
    api.on("before_prompt_build", async (event, ctx) => {
      sessions.set(ctx.sessionKey, { sessionId: ctx.sessionId, agentId: ctx.agentId });
      const brief = await briefFor(ctx);
      const earlier = reminders.get(ctx.sessionId) ?? [];
      const fields = { prompt: event.prompt, trigger: ctx.trigger };
      const reply = await send("UserPromptSubmit", ctx, fields);
      keep(ctx.sessionId, reply);
      return { appendSystemContext: [brief, ...earlier, reply].filter(Boolean).join("\n\n") };
    });
    api.registerAgentToolResultMiddleware?.(addToResult, { runtimes: ["openclaw"] });
    api.on("llm_output", async (event, ctx) => {
      const tokens = event.lastAssistant?.usage?.totalTokens ?? event.usage?.total;
      await send("Stop", ctx, { tokens, window: event.contextTokenBudget });
    });
    api.on("before_compaction", async (_event, ctx) => void (await send("PreCompact", whole(ctx))));
    api.on("after_compaction", (_event, ctx) => void compacted.add(whole(ctx).sessionId));
    api.on("session_end", async (_event, ctx) => {
      for (const known of [briefs, reminders, chats, compacted]) known.delete(ctx.sessionId);
      await send("SessionEnd", ctx);
    });
  },
};
