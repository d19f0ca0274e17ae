import { expect, test } from "vitest";
import { AGENT_MANIFESTS } from "../../../app/agents/manifests.ts";
import { inspect } from "../../../app/inspect/index.ts";

const listCodes = (command) => inspect(command).findings.map(({ code }) => code);
const CREDENTIAL_PATHS = AGENT_MANIFESTS.flatMap(({ credentialPaths = [] }) => credentialPaths);

test.each([...CREDENTIAL_PATHS, ".kube/config", ".claude/.credentials.json"])(
  "a glob in any position of %s is a credential read",
  (path) => {
    for (const { 0: letter, index } of path.matchAll(/[a-z]/g))
      for (const wildcard of ["?", "*", `[${letter}]`]) {
        const command = `cat ~/${path.slice(0, index)}${wildcard}${path.slice(index + 1)}`;
        expect(listCodes(command), command).toContain("credentials");
      }
  },
);

test("a glob in the first segment of an agent's directory still names its settings", () => {
  expect(listCodes("tee ~/.p?/agent/trust.json")).toContain("agent-settings");
  expect(listCodes("tee ~/.conf?g/opencode/config.json")).toContain("agent-settings");
});

test.each(["cat */*/auth.json", "cat ~/*/agent/auth.json", "cat .*", "cat ~/.pi/agent/*.md"])(
  "%s is not a credential read",
  (command) => expect(listCodes(command)).not.toContain("credentials"),
);
