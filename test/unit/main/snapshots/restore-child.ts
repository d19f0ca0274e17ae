// Usage: restore-child.ts DATA_DIRECTORY ENTRY_ID. Prints the name of each job as it starts, and then the result.
import { writeSync } from "node:fs";
import { openRestoreServices } from "./restore-services.ts";

const { hooks, restoreEntry } = openRestoreServices(process.argv[2]);
hooks.beforeJob = (name) => writeSync(1, `${name}\n`);
writeSync(1, JSON.stringify(await restoreEntry(Number(process.argv[3]), "all")));
