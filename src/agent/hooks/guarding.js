function guard(isOn) {
  return {
    async beforeTool({ toolCall, input, snapshot }) {
      if (!isOn()) return;
      const { reason } = await ask("Guard", { tool_call: { name: toolCall.toolName, input } }, snapshot);
      return reason ? { skip: true, reason } : undefined;
    },
    // Only the terminal UI starts a new turn on this. A one-shot run drops it.
    async afterRun({ snapshot }) {
      if (!isOn() || !snapshot?.messages) return;
      const { reason } = await ask("Guard", { turn_ended: true }, snapshot);
      if (reason) host?.emitEvent("queue_message", { prompt: reason });
    },
  };
}

const receipt = {
  name: "clinescope",
  description: "What this session changed, checked and cost",
  async handler() {
    const { reply } = await ask("Receipt", {}, {});
    return { reply: reply ?? "clinescope has nothing to show yet." };
  },
};

