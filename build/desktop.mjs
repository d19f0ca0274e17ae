/** Runs a command on a virtual desktop of its own. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { startVirtualDesktop } from "./virtual-desktop.mjs";

const [program = "", ...args] = process.argv.slice(2);
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));

await startVirtualDesktop();
const command = spawn(program, args, { stdio: "inherit" });
process.on("exit", () => command.kill());
const [exitCode] = await once(command, "exit");
process.exit(exitCode ?? 1);
