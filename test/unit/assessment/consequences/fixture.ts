import { createTestRepository } from "../../test-repository.ts";

const FILES = {
  ".gitignore": "dist/\nnode_modules/\n.env\n*.db\ndata/\n",
  "src/b.js": "2\n",
  "src/lib/c.js": "3\n",
};

/** Creates a repository, and runs the shell script `change` in it. */
export function createProject(change = "", files = {}) {
  const repository = createTestRepository({ ...FILES, ...files });
  repository.runShell(change);
  const inspect = (body, sessionPaths = []) => {
    const { card, createdPaths } = repository.buildView(body, sessionPaths);
    return {
      text: card.consequences.map((parts) => parts.map(({ text }) => text).join("")).join("\n"),
      warnings: [
        ...new Set(card.findings.filter(({ severity }) => severity !== "note").map(({ code }) => code)),
      ].sort(),
      createdPaths,
      card,
    };
  };
  return { ...repository, inspect };
}
