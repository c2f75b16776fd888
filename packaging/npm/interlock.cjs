#!/usr/bin/env node
// Runs this platform's binary, which npm has installed as an optional dependency.
const { spawn } = require("node:child_process");
const { constants } = require("node:os");

const name = `@interlock/${process.platform}-${process.arch}`;
let binary = "";
try {
  binary = require.resolve(`${name}/interlock${process.platform === "win32" ? ".exe" : ""}`);
} catch {
  console.error(`interlock: the package ${name} is not installed\nInstall again without --omit=optional. If there is none for this platform, build from source.`);
  process.exit(1);
}

const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (error) => {
  console.error(`interlock: cannot run ${binary}: ${error.message}`);
  process.exit(1);
});
child.on("exit", (status, signal) => process.exit(signal ? 128 + constants.signals[signal] : status));
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
  // A terminal sends its signals to both of us, and Interlock takes a second one as an order to die at once.
  process.on(signal, () => (signal === "SIGTERM" || !process.stdin.isTTY) && child.kill(signal));
}
