import { expect, test } from "vitest";
import { createScriptRepository, toManifest } from "./fixture.ts";

const FILES = {
  "package.json": `\ufeff${toManifest(
    {
      test: "vitest run",
      prebuild: "echo pre",
      build: "tsc",
      postbuild: "echo post",
      postinstall: "echo installed",
      setup: "prisma migrate reset --force",
      "lint:js": "eslint .",
      "lint:css": "stylelint .",
      all: "run-s lint:*",
      both: 'concurrently "npm:lint:js" "npm test"',
      ping: "npm run pong",
      pong: "npm run ping",
      grow: "npm run grow -- x",
    },
    { workspaces: ["packages/*"] },
  )}`,
  "packages/api/package.json": toManifest({ build: "echo api" }, { name: "@shop/api" }),
  "packages/web/package.json": toManifest(
    { build: "echo web" },
    { name: "web", dependencies: { "@shop/api": "*" } },
  ),
};
const BUILD = ["echo pre", "tsc", "echo post"];

test("each package manager's syntax selects the scripts that it runs", () => {
  const { follow } = createScriptRepository(FILES);
  for (const [command, expected] of Object.entries({
    "npm t": ["vitest run"],
    "npm test --silent -- --grep 'a b'": ["vitest run --grep 'a b'"],
    "pnpm test --watch": ["vitest run --watch"],
    "bun test": [],
    "bun build a.ts": [],
    "bun run build": BUILD,
    "yarn build": BUILD,
    "node --run build": ["tsc"],
    "npm run build --ignore-scripts": ["tsc"],
    "cd src && npm run build": BUILD,
    "cd packages/api && npm run build": ["echo api"],
    "(cd packages/api); sh -c 'cd packages/web'; pushd packages/web; popd; npm run build": BUILD,
    "env -C packages/api npm run build": ["echo api"],
    "npm --prefix packages/api run build": ["echo api"],
    "npm run build -w packages/web": ["echo web"],
    "npm run build --workspaces": ["echo api", "echo web"],
    "pnpm --filter web exec npm run build": ["echo web"],
    "pnpm -r build": ["echo api", "echo web"],
    "pnpm --filter web... run build": ["echo web", "echo api"],
    "pnpm --filter '!web' build": ["echo api"],
    "bun --filter @shop/* build": ["echo api"],
    "yarn workspace web build": ["echo web"],
    "yarn workspaces foreach -A run build": [...BUILD, "echo api", "echo web"],
    "npx turbo run build --filter=web": ["echo web"],
    "npm install": ["echo installed"],
    yarn: ["echo installed"],
    "npm install left-pad": [],
    "npm ci --ignore-scripts": [],
    "npm run all": ["run-s lint:*", "eslint .", "stylelint ."],
    "npm run both": ['concurrently "npm:lint:js" "npm test"', "eslint .", "vitest run"],
    "ssh web npm run setup": [],
    "docker exec web sh -c 'npm run setup'": [],
    "cd missing && npm run setup": [],
    "cd missing; npm test": ["vitest run"],
    "mkdir new && cd new && npm test": ["vitest run"],
  }))
    expect([command, follow(command).texts]).toEqual([command, expected]);
});

test("Yarn 2 runs no pre or post script", () => {
  expect(createScriptRepository({ ...FILES, ".yarnrc.yml": "" }).follow("yarn build").texts).toEqual(["tsc"]);
});

test("a finding names the file and line, and the programs are listed", () => {
  const { follow } = createScriptRepository(FILES);
  const view = follow("npm run setup");
  expect(view.lines).toEqual([
    "npm run setup",
    "Script setup in package.json",
    "prisma migrate reset --force",
  ]);
  expect(view.messages).toContain("In package.json, line 11: Resets a database");
  expect(view.card.effects[0].names).toEqual(["npm", "prisma"]);
  expect(follow("npm test").risk).toBe("none");
});

test("what is not followed is stated", () => {
  const { follow, writeFile } = createScriptRepository(FILES);
  expect(follow("npm run ping").codes).toEqual(["script-not-followed"]);
  expect(follow("npm run absent").codes).toEqual(["script-not-followed"]);
  expect(follow('npm run "$TASK"').codes).toEqual(["script-unread"]);
  expect(follow("npm run grow").texts.length).toBeLessThan(20);
  writeFile("package.json", "{");
  expect(follow("npm test").codes).toEqual(["script-unread"]);
});
