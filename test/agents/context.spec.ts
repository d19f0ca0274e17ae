import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { xdotool } from "../e2e/desktop.ts";
import { captureWindow, joinCaptionedImages, XTERM_OPTIONS } from "../screenshots/images.ts";
import { DRIVERS } from "./drivers.ts";
import { expect, test } from "./session.ts";

/** If set, each card is saved there beside the agent's own prompt for the same call. */
const IMAGE_DIRECTORY = process.env.PLAINSIGHT_COMPARISON_IMAGES;

const AUTH = `import { findUser } from "./users.js";

export async function deleteAccount(request) {
  const user = await findUser(request.session);
  if (!user.isAdmin) {
    throw new Error("forbidden");
  }
  await user.accounts.delete(request.params.id);
  return { status: 204 };
}
`;
const FILES = {
  "src/auth.js": AUTH,
  "src/cart.js": "export const TAX = 0.2;\nexport const total = (net) => net * (1 + TAX);\n",
  "src/legacy.js": "export const OLD_TAX = 0.175;\n",
  "package.json": JSON.stringify(
    { scripts: { predeploy: "vite build", deploy: "sh scripts/deploy.sh" } },
    null,
    2,
  ),
  "scripts/deploy.sh": "npx prisma migrate reset --force\nrsync -a dist/ web1:/srv/shop/\n",
};
const PATCH = `*** Begin Patch
*** Update File: src/cart.js
@@
-export const TAX = 0.2;
+import { TAX } from "./tax.js";
*** Add File: src/tax.js
+export const TAX = 0.21;
*** Delete File: src/legacy.js
*** End Patch`;

const { createShellCall, write } = DRIVERS["claude-code"];
const readFile = (file_path) => ({ name: "Read", input: { file_path } });
const SCENES = {
  edit: {
    shows: ["deleteAccount", "user.isMember"],
    getCalls: (path) => [
      readFile(path),
      { name: "Edit", input: { file_path: path, old_string: "user.isAdmin", new_string: "user.isMember" } },
    ],
  },
  overwrite: {
    shows: ["forbidden"],
    getCalls: (path) => [readFile(path), write(path, AUTH.replace(/ {2}if[^}]*\}\n/, ""))],
  },
  patch: {
    agentId: "codex",
    shows: ["net * (1 + TAX)", "0.21", "legacy.js"],
    getCalls: () => [{ name: "exec_command", input: { cmd: `apply_patch <<'EOF'\n${PATCH}\nEOF` } }],
  },
  deploy: { shows: ["vite build", "migrate reset"], getCalls: () => [createShellCall("npm run deploy")] },
  reset: { shows: ["cart.js"], hasChanges: true, getCalls: () => [createShellCall("git reset --hard")] },
};

for (const [name, { agentId = "claude-code", shows, hasChanges, getCalls }] of Object.entries(SCENES)) {
  test(`the card for a real agent's ${name} shows what is on disk`, async ({ app, agent }) => {
    const writeFile = (path, content) => {
      mkdirSync(dirname(join(app.projectDirectory, path)), { recursive: true });
      writeFileSync(join(app.projectDirectory, path), content);
    };
    for (const [path, content] of Object.entries(FILES)) writeFile(path, content);
    await app.exec([
      "sh",
      "-c",
      "git init -q && git add -A && git -c user.name=A -c user.email=a@example.com commit -qm A",
    ]);
    if (hasChanges)
      for (const path of ["src/cart.js", "src/auth.js"]) writeFile(path, `${FILES[path]}// Draft\n`);
    const session = await agent(agentId, getCalls(join(app.projectDirectory, "src/auth.js")));
    for (const text of shows) await expect(app.page.locator(".review")).toContainText(text);
    if (!IMAGE_DIRECTORY) return;

    const [terminalImage, windowImage] = ["terminal.png", "window.png"].map((file) => join(app.home, file));
    await captureWindow(app, windowImage, [720, 600]);
    await app.getButton(/^Answer in terminal/).click();
    const attach = ["tmux", "-u", "-S", join(app.home, "tmux-0"), "set", "status", "off", ";", "attach"];
    void app.exec(["xterm", "-T", "Terminal", ...XTERM_OPTIONS, "-geometry", "70x30", "-e", ...attach]);
    const windowId = xdotool("search", "--sync", "--onlyvisible", "--name", "^Terminal$");
    await expect.poll(session.getScreen).toMatch(DRIVERS[agentId].prompt);
    await app.page.waitForTimeout(1500);
    execFileSync("import", ["-window", windowId, terminalImage]);
    joinCaptionedImages(join(IMAGE_DIRECTORY, `${name}.png`), {
      "The agent's own prompt": terminalImage,
      "The same call in Plainsight": windowImage,
    });
  });
}
