import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type App, expect, test } from "./harness.ts";
import { askAsHook } from "./sample-requests.ts";

function createFile(app: App, name: string, content: string): string {
  const path = join(app.projectDirectory, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

test("an overwrite shows the lines that it removes", async ({ app }) => {
  const check = '  if (!user.isAdmin) throw new Error("forbidden");\n';
  const source = `export function check(user) {\n${check}  return true;\n}\n`;
  askAsHook(app, "Write", {
    file_path: createFile(app, "auth.js", source),
    content: source.replace(check, ""),
  });
  await expect(app.requestText.locator(".heading")).toHaveText("Overwrite auth.js +0 −1");
  const removedRow = app.requestText.locator(".row.removed");
  await expect(removedRow).toContainText("forbidden");
  await expect(removedRow).toHaveAttribute("data-gutter", /^ 2 +$/);
  await expect(removedRow.locator(".keyword").first()).toHaveText("if");
});

test("the unchanged lines of a long file are folded, and Allow does not wait for them", async ({ app }) => {
  const source = Array.from({ length: 2000 }, (_, index) => `var price${index + 1} = cost * rate\n`).join("");
  const file_path = createFile(app, "prices.go", source);
  const { reply } = askAsHook(app, "Edit", {
    file_path,
    old_string: "price900 = cost",
    new_string: "price900 = total",
  });
  await expect(app.requestText.locator(".added .changed")).toHaveText("total");
  await expect(app.requestText.locator(".added .keyword")).toHaveText("var");
  await app.getButton("1,097 unchanged lines").click();
  await expect(app.requestText).toContainText("price904 ");
  await app.allow();
  expect((await reply).text).toContain('"allow"');
});

test("an edit that will not apply says so, and shows what was sent", async ({ app }) => {
  askAsHook(app, "Edit", { file_path: createFile(app, "a.txt", "a\na\n"), old_string: "a", new_string: "b" });
  await expect(app.requestText.locator(".problem")).toContainText("will not apply");
  await expect(app.requestText.locator(".row.added")).toHaveText("b");
});
