// By the id of the user's message. Cline forgets what is added, so each request gets it again.
const recalled = new Map();

function withMemories(message) {
  const text = recalled.get(message.id);
  return text ? { ...message, content: [...message.content, { type: "text", text }] } : message;
}

export default plugin("clinescope-memory", {
  async beforeModel({ request: { messages }, snapshot }) {
    const latest = messages.findLast((message) => message.role === "user");
    if (latest && !recalled.has(latest.id)) {
      recalled.set(latest.id, (await ask("Memory", {}, { ...snapshot, messages })).memories);
    }
    const isReminded = messages.some((message) => recalled.get(message.id));
    return isReminded ? { messages: messages.map(withMemories) } : undefined;
  },
});
