import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "./harness.ts";

test("a package script is followed into the file that it starts", async ({ app }, testInfo) => {
  const scripts = { predeploy: "npm run build", build: "vite build", deploy: "bash deploy.sh production" };
  const padding = 'echo "Deploying to $1"\n'.repeat(12);
  writeFileSync(join(app.projectDirectory, "package.json"), JSON.stringify({ scripts }, null, 2));
  writeFileSync(
    join(app.projectDirectory, "deploy.sh"),
    `${padding}git push --force origin main\n${padding}`,
  );
  app.ask("npm run deploy");
  await expect(app.requestText).toContainText("Script predeploy in package.json, run before deploy");
  await expect(app.requestText).toContainText("git push --force");
  await expect(app.page.locator(".review")).toContainText("In deploy.sh, line 13:");
  await expect(app.requestText).not.toContainText("Deploying");
  await app.page.screenshot({ path: testInfo.outputPath("deploy.png") });
});

test("a Makefile's prerequisites are shown, and a change to it refreshes the card", async ({
  app,
}, testInfo) => {
  const path = join(app.projectDirectory, "Makefile");
  const rules = "fresh: stop\n\t$(COMPOSE) up -d\nstop:\n\t$(COMPOSE) down -v\n";
  writeFileSync(path, `COMPOSE = docker compose\n${rules}`);
  app.ask("make fresh");
  await expect(app.requestText).toContainText("docker compose down -v");
  await app.page.screenshot({ path: testInfo.outputPath("make.png") });
  writeFileSync(path, `COMPOSE = podman compose\n${rules}`);
  await expect(app.requestText).toContainText("podman compose down -v");
});
