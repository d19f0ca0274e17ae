// Saves until it is killed, and prints the id of each protected snapshot. Later rounds evict, and compact a pack.
import { randomBytes, randomUUID } from "node:crypto";
import { writeFileSync, writeSync } from "node:fs";
import { createTargetSaver } from "../../../snapshot-runner.mjs";

const [dataDirectory, root] = process.argv.slice(2);
const saveTargets = createTargetSaver(dataDirectory, root, 8e6);
for (;;) {
  writeFileSync(`${root}/shared`, randomUUID().repeat(20));
  writeFileSync(`${root}/large`, randomBytes(700_000));
  await saveTargets([root]);
  writeSync(1, `${(await saveTargets([`${root}/shared`], true)).id}\n`);
}
