export const Worklore = async ({ directory }) => {
  const sessions = new Map();
  const of = (id) => sessions.get(id) ?? sessions.set(id, { source: "startup" }).get(id);
  const send = (event, id, fields = {}) => worklore(event, { session_id: id, cwd: directory, ...fields });
  const stop = async (id) => {
    const session = of(id);
    session.stopping = send("Stop", id, { tokens: session.tokens, window: session.window });
    await session.stopping;
  };

  return {
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text);
      of(sessionID).ask = await send("UserPromptSubmit", sessionID, { prompt: prompt.join("\n") });
    },
    "experimental.chat.system.transform": async ({ sessionID, model }, { system }) => {
      if (!sessionID) return;
      const session = Object.assign(of(sessionID), { window: model.limit.context });
      if (session.source) session.brief = send("SessionStart", sessionID, { source: session.source });
      session.source = "";
      system.push(...[await session.brief, session.ask].filter(Boolean));
    },
    "experimental.session.compacting": async ({ sessionID }) => void (await send("PreCompact", sessionID)),
    event: async ({ event: { type, properties } }) => {
      if (type === "session.compacted") of(properties.sessionID).source = "compact";
      if (type === "session.idle") await stop(properties.sessionID);
      if (type === "message.updated" && properties.info.tokens?.total) {
        of(properties.info.sessionID).tokens = properties.info.tokens.total;
      }
    },
    dispose: async () => {
      await Promise.all([...sessions].map(([id, session]) => Promise.resolve(session.stopping).then(() => send("SessionEnd", id))));
    },
  };
};
