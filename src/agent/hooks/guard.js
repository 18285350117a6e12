export default plugin("clinescope-guard", {
  async beforeTool({ toolCall, input, snapshot }) {
    const { reason } = await ask({ tool_call: { name: toolCall.toolName, input } }, snapshot);
    return reason ? { skip: true, reason } : undefined;
  },
});
