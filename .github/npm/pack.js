// @ts-check
// Packs the launcher, and the package for one system, into dist/. It publishes nothing.
// Usage: node .github/npm/pack.js TARGET FOLDER_OF_PROGRAMS
"use strict";
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

/** Node's names for each of Rust's targets. @type {Record<string, [string, string]>} */
const SYSTEMS = {
  "x86_64-unknown-linux-gnu": ["linux", "x64"],
  "aarch64-unknown-linux-gnu": ["linux", "arm64"],
  "x86_64-apple-darwin": ["darwin", "x64"],
  "aarch64-apple-darwin": ["darwin", "arm64"],
  "x86_64-pc-windows-msvc": ["win32", "x64"],
};
const PROGRAMS = ["clinescope", "clinescope-gate", "clinescope-corpus"];

const root = path.join(__dirname, "../..");
const [target, programs] = process.argv.slice(2);
const [{ version, description, license }] = JSON.parse(execSync("cargo metadata --no-deps --format-version 1", { cwd: root }).toString()).packages;

/** @type {(manifest: object, fill: (bin: string) => void) => void} */
function pack(manifest, fill) {
  const [stage, dist] = [fs.mkdtempSync(path.join(os.tmpdir(), "clinescope-")), path.join(root, "dist")];
  for (const folder of [path.join(stage, "bin"), dist]) fs.mkdirSync(folder, { recursive: true });
  fill(path.join(stage, "bin"));
  fs.copyFileSync(path.join(root, "LICENSE"), path.join(stage, "LICENSE"));
  fs.writeFileSync(path.join(stage, "package.json"), JSON.stringify({ ...manifest, version, description, license }, null, 2));
  const tarball = execSync("npm pack --silent", { cwd: stage }).toString().trim();
  fs.copyFileSync(path.join(stage, tarball), path.join(dist, tarball));
  fs.rmSync(stage, { recursive: true });
}

const [system, cpu] = SYSTEMS[target];
pack({ name: `clinescope-${system}-${cpu}`, os: [system], cpu: [cpu] }, (bin) => {
  for (const file of PROGRAMS.map((name) => name + (system === "win32" ? ".exe" : ""))) {
    fs.copyFileSync(path.join(programs, file), path.join(bin, file));
  }
});

const launcher = {
  name: "clinescope",
  bin: Object.fromEntries(PROGRAMS.map((name) => [name, `bin/${name}.js`])),
  optionalDependencies: Object.fromEntries(Object.values(SYSTEMS).map((names) => [`clinescope-${names.join("-")}`, version])),
};
pack(launcher, (bin) => {
  fs.copyFileSync(path.join(__dirname, "launcher.js"), path.join(bin, "launcher.js"));
  for (const name of PROGRAMS) {
    fs.writeFileSync(path.join(bin, `${name}.js`), `#!/usr/bin/env node\nrequire("./launcher.js")("${name}");\n`);
  }
});
