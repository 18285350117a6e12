// A worktree has none of the project's untracked files, and `git clean -X` removes them. This stands in for them there.
const project = PROJECT;
let lacks = () => false;
let lacksGuard = false;

function isOfTheProject(root) {
  const link = `${root}/.git`;
  const own = statSync(link).isFile() ? resolvePath(root, readFileSync(link, "utf8").replace("gitdir:", "").trim()) : link;
  const real = realpathSync(own);
  return real === project.git || real.startsWith(joinPath(project.git, "worktrees", "/"));
}

function start(api, root) {
  try {
    if (!isOfTheProject(root)) return;
  } catch {
    return;
  }
  lacks = (file) => !existsSync(joinPath(root, file));
  // A plugin that Cline has loaded stays for the run, even if its file goes.
  lacksGuard = project.guard && lacks(".cline/plugins/clinescope-guard.js");
  if (lacksGuard) api.registerCommand(receipt);
  const lessons = () => readFileSync(joinPath(project.root, project.lessons), "utf8");
  if (lacks(project.lessons) && existsSync(joinPath(project.root, project.lessons))) {
    api.registerRule({ id: "clinescope-lessons", content: lessons() });
  }
}

const guarding = guard(() => lacksGuard);
const hooks = {
  beforeTool: guarding.beforeTool,
  async afterTool({ toolCall, input, result, snapshot }) {
    if (!lacks(project.hook)) return;
    const tool_result = { name: toolCall.toolName, input, output: result?.output };
    const { contextModification } = await ask("PostToolUse", { tool_result }, { ...snapshot, messages: undefined });
    return contextModification ? { appendContext: contextModification } : undefined;
  },
  async afterRun(context) {
    if (lacks(project.hook)) ask("TaskComplete", {}, { ...context.snapshot, messages: undefined });
    await guarding.afterRun(context);
  },
};

export default plugin(NAME, hooks, undefined, start);
