import { vi } from "vitest";
import * as follower from "../../../../app/assessment/scripts/follow-scripts.ts";
import { createTestRepository } from "../../test-repository.ts";

export const toManifest = (scripts, fields = {}) => JSON.stringify({ ...fields, scripts }, null, 2);

/** Creates a repository with `files`. `follow` returns a command's view, with the followed texts and the messages. */
export function createScriptRepository(files) {
  const repository = createTestRepository(files);
  const follow = (command) => {
    const spy = vi.spyOn(follower, "followScripts");
    const view = repository.buildView(command);
    const scripts = spy.mock.results.at(-1)?.value.scripts ?? [];
    spy.mockRestore();
    if (view.errors.length > 0) throw new Error(view.errors[0]);
    return {
      ...view,
      risk: view.summary.risk,
      names: scripts.map(({ name }) => name),
      steps: scripts.flatMap(({ steps }) => steps.map(({ text }) => text)),
      texts: scripts.map(({ steps }) =>
        steps
          .map(({ text }) => text)
          .join("\n")
          .trim(),
      ),
      messages: view.card.findings.map(({ message }) => message).join("\n"),
    };
  };
  return { ...repository, follow };
}
