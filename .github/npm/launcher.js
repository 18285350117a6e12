// @ts-check
// Starts one of the programs from the package that was built for this system.
"use strict";
const { spawn } = require("node:child_process");

/** @param {string} name */
module.exports = (name) => {
  const built = `clinescope-${process.platform}-${process.arch}`;
  let program;
  try {
    program = require.resolve(`${built}/bin/${name}${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${built} is not installed; install it beside clinescope, if a release has it`);
    process.exit(2);
  }
  const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
  // The program decides how to end, since `eval` has trials to stop first. On Windows it gets Ctrl-C itself, and `kill` would not wait.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => process.platform === "win32" || child.kill(signal));
  }
  child.on("error", (error) => {
    console.error(`error: cannot start ${program}: ${error.message}`);
    process.exit(2);
  });
  child.on("exit", (code, signal) => process.exit(code ?? 128 + require("node:os").constants.signals[signal ?? "SIGTERM"]));
};
