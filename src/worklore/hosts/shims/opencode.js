// OpenCode orders a message's parts by id, so ours sorts right after the last.
const idAfter = (parts) => `${parts.map((part) => part.id).sort().at(-1)}w`;

export const Worklore = async ({ directory }) => {
  const sessions = new Map();
  const parents = new Map(); // of subagents' sessions
  const of = (id) => sessions.get(id) ?? sessions.set(id, { source: "resume" }).get(id);
  const send = (event, id, fields = {}) => {
    const who = parents.has(id) ? { session_id: parents.get(id), agent_id: id } : { session_id: id };
    return worklore(event, { ...who, cwd: directory, headless: process.argv.slice(2).includes("run"), ...fields });
  };
  const briefFor = (id) => {
    const session = of(id);
    if (session.source && !parents.has(id)) session.brief = send("SessionStart", id, { source: session.source });
    if (!session.brief) session.brief = send("SubagentStart", id);
    session.source = "";
    return session.brief;
  };
  const stop = async (id) => {
    const session = of(id);
    session.stopping = send("Stop", id, { tokens: session.tokens, window: session.window });
    await session.stopping;
  };

  return {
    "chat.message": async ({ sessionID }, { message, parts }) => {
      await briefFor(sessionID); // first, so that the reply does not repeat it
      if (parents.has(sessionID) || !parts.length) return;
      const prompt = textOf(parts.filter((part) => !part.synthetic));
      const text = await send("UserPromptSubmit", sessionID, { prompt });
      if (text) parts.push({ type: "text", text, synthetic: true, id: idAfter(parts), messageID: message.id, sessionID });
    },
    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      if (!sessionID) return;
      of(sessionID).window = model.limit.context;
      const brief = await briefFor(sessionID);
      if (brief) system.push(brief);
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, result) => {
      const describe = () => ({ id: callID, input: args, failed: Boolean(result.metadata?.exit), output: result.output });
      const text = await afterTool(tool, describe, (name, fields) => send(name, sessionID, fields));
      if (text) result.output += `\n\n${text}`;
    },
    "experimental.session.compacting": async ({ sessionID }) => void (await send("PreCompact", sessionID)),
    event: async ({ event: { type, properties } }) => {
      const { info } = properties;
      if (type.startsWith("session.") && info?.parentID) parents.set(info.id, info.parentID);
      if (type === "session.created" && of(info.id).source) of(info.id).source = "startup";
      if (type === "session.compacted") of(properties.sessionID).source = "compact";
      if (type === "session.idle" && !parents.has(properties.sessionID)) await stop(properties.sessionID);
      if (type === "message.updated" && info.tokens?.total) of(info.sessionID).tokens = info.tokens.total;
    },
    dispose: async () => {
      const own = [...sessions].filter(([id]) => !parents.has(id));
      await Promise.all(own.map(([id, session]) => Promise.resolve(session.stopping).then(() => send("SessionEnd", id))));
    },
  };
};
