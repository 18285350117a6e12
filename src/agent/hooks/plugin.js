// Written by `clinescope hooks install`; `clinescope hooks uninstall` removes it.
// It only carries questions to clinescope. If anything fails, Cline goes on as if it were not here.
import { execFile } from "node:child_process";

const [program, ...args] = COMMAND;
let session, host;

function ask(event, question, { messages, parentAgentId }) {
  return new Promise((resolve) => {
    // Cline waits three seconds for a plugin.
    const options = { timeout: 2700, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(program, ["hooks", "run", event, ...args], options, (error, reply) => resolve(error ? "" : reply));
    const payload = JSON.stringify({ ...session, parent_agent_id: parentAgentId, ...question });
    child.stdin.on("error", () => {});
    child.stdin.end(messages ? `${payload}\n${JSON.stringify({ version: 1, messages })}` : payload);
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

function plugin(name, hooks, command, start) {
  function setup(api, context) {
    const root = context?.workspaceInfo?.rootPath;
    session = { sessionContext: { rootSessionId: context?.session?.sessionId }, workspaceRoots: [root] };
    host = context?.emitEvent ? context : globalThis.__clinePluginHost;
    if (command) api.registerCommand(command);
    start?.(api, root);
  }
  return { name, manifest: { capabilities: ["hooks", "commands", "rules"] }, setup, hooks };
}

