#!/usr/bin/env node
// Runs the program in this platform's package, with the same arguments, streams, signals and exit status.
"use strict";

const { spawn } = require("node:child_process");

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`cliplog: ${message}`);
  process.exit(2);
}

/** @returns {string} */
function findProgram() {
  const name = `@cliplog/${process.platform}-${process.arch}`;
  const file = process.platform === "win32" ? "cliplog.exe" : "cliplog";
  try {
    return require.resolve(`${name}/bin/${file}`);
  } catch {
    return fail(`${name} is not installed; install cliplog with its optional dependencies, or build it with cargo`);
  }
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
for (const signal of PASSED_ON) {
  // On Windows the console tells the program itself, and this call would end it at once.
  process.on(signal, () => process.platform === "win32" || program.kill(signal));
}
program.on("error", (error) => fail(`cannot run the program: ${error.message}`));
program.on("exit", (status, signal) => {
  process.exitCode = status ?? 2;
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
