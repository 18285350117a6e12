// Written by `clinescope hooks install`; `clinescope hooks uninstall` removes it.
// It only carries questions to clinescope. If anything fails, Cline goes on as if it were not here.
import { execFile } from "node:child_process";

const [program, ...args] = COMMAND;
let session;

function ask(question, { messages, parentAgentId }) {
  return new Promise((resolve) => {
    // Cline waits three seconds for a plugin.
    const options = { timeout: 2700, killSignal: "SIGKILL", windowsHide: true };
    const child = execFile(program, args, options, (error, reply) => resolve(error ? "" : reply));
    const payload = { ...session, parent_agent_id: parentAgentId, ...question };
    child.stdin.on("error", () => {});
    child.stdin.end(`${JSON.stringify(payload)}\n${JSON.stringify({ version: 1, messages })}`);
  })
    .then(JSON.parse)
    .catch(() => ({}));
}

function plugin(name, hooks) {
  function setup(_api, context) {
    session = {
      sessionContext: { rootSessionId: context?.session?.sessionId },
      workspaceRoots: [context?.workspaceInfo?.rootPath],
    };
  }
  return { name, manifest: { capabilities: ["hooks"] }, setup, hooks };
}

