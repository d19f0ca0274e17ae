import { expect, test } from "vitest";
import { openRepositoryCore } from "./repository-fixture.ts";

const writeManifest = (scripts) => JSON.stringify({ scripts });

/** Returns the decision for `command` under the named rules for tasks and formatters, on its first use. */
async function decideTask(files, command, setup?) {
  const { save, runShell, getDecision } = openRepositoryCore(files);
  await save("cargo test && cargo fmt");
  if (setup) runShell(setup);
  return getDecision(command);
}

test.each([
  "git push",
  "tsc && git commit -am built",
  "git tag v1",
  "ssh web1 uptime",
  "scp dist/a.js web1:/srv",
  "rsync -a dist/ web1:/srv",
  "aws s3 sync dist s3://shop",
  "gsutil cp dist/a.js gs://shop",
  "curl -X POST https://hooks.example/build",
  "curl -T dist/a.js https://files.example",
  "vercel",
  "gh-pages -d dist",
  "gh workflow run ci",
  "docker buildx build --push .",
  "kubectl apply -f k8s",
  "npm ci && tsc",
  "npm install",
  "yarn",
  "pnpm i --frozen-lockfile",
  "pip install -e .",
  "uv sync",
  "bundle install",
  "playwright install",
  "mvn install",
  "./gradlew publishToMavenLocal",
  "rake deploy",
  "npx changeset publish",
  "semantic-release",
  "prisma migrate deploy",
  "prisma db push",
  "alembic upgrade head",
  "python manage.py migrate",
  "node scripts/deploy.js",
  "sh -c 'git push'",
  "cp dist/a.js /opt/shop/a.js",
])("a build task that runs `%s` asks", async (build) => {
  expect(await decideTask({ "package.json": writeManifest({ build }) }, "npm run build")).toBe("ask");
});

test.each([
  "tsc && vite build",
  "git rev-parse HEAD > dist.txt",
  "git tag --list 'v*'",
  "git diff --exit-code",
  "rsync -a assets/ dist/",
  "curl -X POST http://localhost:3000/reload",
  "curl -fsS https://example.com/schema.json",
  "vercel build",
  "install -m 755 a.node dist/a.node",
  "docker build -t shop .",
  "cargo build --release",
  "cargo test install",
  "go build ./cmd/deploy",
  "mkdir -p release && echo deploy",
  "eslint deploy install",
  "vitest run publish",
  "node --test test/install.test.js",
  "prisma generate && next build",
  "yarn --version",
  "webpack --mode production",
  "electron-builder --publish never",
  "node scripts/build.js",
])("a build task that runs `%s` is allowed", async (build) => {
  expect(await decideTask({ "package.json": writeManifest({ build }) }, "npm run build")).toBe("allow");
});

test.each([
  ["a post script", { "package.json": writeManifest({ test: "jest", posttest: "git push" }) }, "npm test"],
  [
    "a nested script",
    { "package.json": writeManifest({ test: "npm run a", a: "git push" }) },
    "timeout 9 npm t",
  ],
  ["a file", { "package.json": writeManifest({ test: "sh a.sh" }), "a.sh": "git push\n" }, "npm test"],
  ["a prerequisite", { Makefile: "test: deps\n\ttrue\ndeps:\n\tnpm ci\n" }, "make test"],
  ["a second goal", { Makefile: "test:\n\ttrue\nbuild:\n\tgit push\n" }, "make test build"],
  [
    "a formatter task",
    { "package.json": writeManifest({ fmt: "prettier -w . && git push" }) },
    "npm run fmt",
  ],
  ["a name", {}, "npm run build:deploy"],
  ["a goal", {}, "mvn install"],
])("a task asks because of %s", async (_name, files, command) => {
  expect(await decideTask(files, command)).toBe("ask");
});

test.each([
  ['echo \'{"scripts":{"test":"jest"}}\' > ../package.json', "npm test"],
  ["printf 'test:\\n\\ttrue\\n' > ../shared.mk; ln -s ../shared.mk Makefile", "make test"],
  ["printf 'test:\\n\\ttrue\\n' > ../shared.mk; echo 'include ../shared.mk' > Makefile", "make test"],
  ["printf 'test:\\n\\ttrue\\n' > ../Makefile", "make -C .. test"],
  ["printf 'test:\\n\\ttrue\\n' > ../Makefile", "make -f ../Makefile test"],
  ['echo \'{"scripts":{"test":"jest"}}\' > ../package.json', "npm --prefix .. test"],
  ["touch ../Rakefile", "rake test"],
  ["touch ../Cargo.toml", "cargo build"],
])("after `%s`, `%s` is not this project's task", async (setup, command) => {
  expect(await decideTask({}, command, setup)).toBe("ask");
});

test.each([
  ["prettier --write .", "allow"],
  ["eslint --fix . && tsc --noEmit", "allow"],
  ["npx biome check --write", "allow"],
  ["npm run style", "allow"],
  ["pnpm biome format --write", "allow"],
  ["cargo clippy --fix && cargo fmt", "allow"],
  ["python -m black .", "allow"],
  ["uv run ruff check --fix", "allow"],
  ["git ls-files '*.c' | xargs clang-format -i", "allow"],
  ["go fmt ./... && go mod tidy", "allow"],
  ["node scripts/format-users.js", "ask"],
  ["prettier -w . && node scripts/users.js", "ask"],
  ["go run ./cmd/users", "ask"],
  ["psql -f users.sql", "ask"],
  ["echo done", "ask"],
  ["prettier -w . && sed -i s/a/b/ users.csv", "ask"],
])("a task fix:users that runs `%s`: %s", async (body, expected) => {
  const files = { "package.json": writeManifest({ "fix:users": body, style: "prettier -w ." }) };
  expect(await decideTask(files, "npm run fix:users")).toBe(expected);
});

test.each([
  ["rake fix:users", "ask"],
  ["rake format:users", "ask"],
  ["rake format", "allow"],
  ["rake lint:fix", "allow"],
  ["node --test scripts/tool.js", "ask"],
  ["node --test scripts", "ask"],
  ["node --test scripts/*.js", "ask"],
  ["node --test 'scripts/*.js'", "ask"],
  ["node --test test/link.js", "ask"],
  ["node --test test/cart.js src/cart.test.js", "allow"],
  ["node --test 'src/**/*.test.js'", "allow"],
  ["node --test src/*.test.js", "allow"],
  ["mocha scripts/tool", "ask"],
  ["mocha test", "allow"],
  ["bun test ./scripts/tool.js", "ask"],
  ["bun test cart", "allow"],
  ["deno test scripts/tool.js", "ask"],
  ["deno lint scripts/tool.js", "allow"],
  ["pytest scripts/tool.py", "ask"],
  ["pytest scripts", "allow"],
  ["pytest src/test_cart.py::test_total", "allow"],
  ["rspec scripts/tool.rb", "ask"],
  ["rspec spec/cart_spec.rb:12", "allow"],
  ["phpunit src/Latest.php", "ask"],
  ["phpunit src/CartTest.php", "allow"],
  ["vitest run scripts/tool.js", "allow"],
  ["npm test -- scripts/tool.js", "ask"],
  ["npm test -- scripts", "ask"],
  ["npm test -- test/cart.js", "allow"],
  ["npm run test:unit -- scripts/tool.js", "allow"],
])("`%s`: %s", async (command, expected) => {
  const files = {
    "package.json": writeManifest({ test: "mocha", "test:unit": "vitest run" }),
    "scripts/tool.js": "1\n",
    "scripts/tool.py": "1\n",
    "src/cart.test.js": "1\n",
    "test/cart.js": "1\n",
  };
  expect(await decideTask(files, command, "ln -s ../scripts/tool.js test/link.js")).toBe(expected);
});

test("a manifest in the project hides one above it", async () => {
  expect(await decideTask({ "Cargo.toml": "" }, "cd src && cargo build", "touch ../Cargo.toml")).toBe(
    "allow",
  );
});

test("a task that exceeds the named rule gets a pattern, which holds beside that rule", async () => {
  const { save, decide, getDecision } = openRepositoryCore({
    "package.json": writeManifest({ test: "jest", lint: "eslint .", build: "tsc && git push" }),
  });
  await save("npm run build");
  expect(await getDecision("npm run build")).toBe("allow");
  expect(await getDecision("npm test")).toBe("ask");
  await save("npm test");
  expect(await getDecision("npm run lint && npm run build")).toBe("allow");
  expect((await decide("npm run lint")).decision).toBe("allow");
});

test("the card says what the task does, and a pattern is offered although the named rule exists", async () => {
  const { save, decide, getDecision } = openRepositoryCore({
    "package.json": writeManifest({ test: "jest", build: "tsc && git push" }),
  });
  await save("npm test");
  expect((await decide("npm run build")).hint).toContain("build in package.json runs git push");
  await save("npm run build");
  expect(await getDecision("npm run build")).toBe("allow");
});

test("the rule for branches neither restores a deleted directory nor detaches HEAD", async () => {
  const { save, runShell, getDecision } = openRepositoryCore({ "lib/a.js": "1\n" });
  await save("git fetch origin");
  runShell("git branch fix; git tag v1; rm -r lib");
  expect(await getDecision("git checkout fix")).toBe("allow");
  expect(await getDecision("git checkout lib")).toBe("ask");
  expect(await getDecision("git checkout v1")).toBe("ask");
});
