import { expect, test } from "vitest";
import { createProject } from "./fixture.ts";

const CHANGE =
  "echo draft > notes.md; echo 22 > src/a.js; mkdir dist data; echo 1 > dist/a; echo 1 > data/a; echo 1 > ../diary";
const INTERPRETERS = { py: "python3", mjs: "node", ps1: "pwsh -File", sh: "bash", bat: "cmd /c" };

/** Returns a function that writes a script with the given extension to `tools/`, and inspects the command that runs it. */
function createScriptInspector() {
  const { writeFile, inspect } = createProject(CHANGE);
  return (extension, text) => {
    writeFile(`tools/run.${extension}`, text);
    return inspect(`${INTERPRETERS[extension]} tools/run.${extension}`);
  };
}

test("code that destroys what git cannot restore is a caution", () => {
  const inspectScript = createScriptInspector();
  for (const [extension, text] of [
    ["py", "open('notes.md', 'w')"],
    ["py", "import shutil\nshutil.copy('README.md', 'notes.md')"],
    ["py", "import os\nos.rename('notes.md', 'x')\nos.remove('x')"],
    ["py", "import os, glob\nfor name in glob.glob('*.md'):\n    os.remove(name)"],
    ["py", "import os\nos.remove(os.path.expanduser('~/diary'))"],
    ["py", "from pathlib import Path\n(Path(__file__).parents[1] / 'notes.md').write_text('')"],
    ["mjs", "import fs from 'fs'; fs.writeFileSync(new URL('../notes.md', import.meta.url), '')"],
    ["ps1", "'x' > notes.md"],
    ["ps1", "Set-Content notes.md x"],
    ["ps1", "Remove-Item *.md"],
    ["bat", "del src\\a.js"],
    ["bat", "echo x > notes.md"],
    ["sh", 'cd "$(git rev-parse --show-toplevel)" && rm notes.md'],
    ["sh", "cd missing; rm notes.md"],
    ["sh", "rm $(git ls-files -o)"],
    ["sh", "sort -o notes.md README.md"],
    ["sh", "rsync README.md notes.md"],
  ])
    expect.soft(inspectScript(extension, text).warnings, text).toEqual(["unrecoverable"]);
});

test("appends, in-place edits, build output and temporary directories are no caution", () => {
  const inspectScript = createScriptInspector();
  for (const [extension, text] of [
    ["py", "open('notes.md', 'a')"],
    ["py", "text = open('notes.md').read()\nopen('notes.md', 'w').write(text)"],
    ["py", "import os\nos.chmod('notes.md', 0o644)"],
    ["py", "import os\nos.rename('notes.md', 'old.md')\nopen('notes.md', 'w')"],
    ["py", "import shutil, pathlib\nshutil.rmtree(pathlib.Path(__file__).resolve().parent.parent / 'dist')"],
    ["py", "import shutil, tempfile\nshutil.rmtree(tempfile.mkdtemp())"],
    ["mjs", "import fs from 'fs'; fs.writeFileSync('notes.md', '', { flag: 'a' })"],
    ["mjs", "import fs from 'fs'; fs.rmSync(new URL('../dist', import.meta.url), { recursive: true })"],
    [
      "mjs",
      "import fs from 'fs'; for (const name of ['dist', 'node_modules']) fs.rmSync(name, { recursive: true })",
    ],
    ["mjs", "import fs from 'fs'; const path = fs.mkdtempSync('a'); fs.rmSync(path, { recursive: true })"],
    ["ps1", "'x' >> notes.md; 'x' | Out-File -Append notes.md; Add-Content notes.md x"],
    ["ps1", 'Remove-Item -Recurse "$PSScriptRoot\\..\\dist"'],
    ["sh", 'ROOT=$(git rev-parse --show-toplevel)\nrm -rf "$ROOT/dist"'],
    ["sh", ": > dist/a; truncate -s 0 dist/b; : > new.txt; sort -o notes.md notes.md"],
    ["sh", 'PREFIX=""\nPREFIX=$(find_prefix)\ncp a "$PREFIX/lib/a"'],
    ["sh", 'for path in */; do name="${path%/}"; cp a "$name"/; done'],
  ])
    expect.soft(inspectScript(extension, text).warnings, text).toEqual([]);
});

test("an exemption or an omitted finding does not cover the neighboring case", () => {
  const inspectScript = createScriptInspector();
  for (const [extension, text, code] of [
    [
      "py",
      "import shutil, sys\npath = sys.argv[1]\nif x:\n    path = 'dist'\nshutil.rmtree(path)",
      "delete-recursive",
    ],
    ["py", "import shutil, tempfile\nshutil.rmtree(tempfile.mkdtemp() + '/../x')", "delete-recursive"],
    [
      "mjs",
      "import fs from 'fs'; for (const name of ['dist', 'data']) fs.rmSync(name, { recursive: true })",
      "unrecoverable",
    ],
    ["sh", "git mv -f README.md notes.md", "git-discard"],
    ["sh", "git checkout-index -af", "git-discard"],
    ["sh", "git read-tree --reset -u HEAD", "git-discard"],
    ["sh", "mv notes.md dist/b; : > dist/b", "empties-file"],
    ["sh", 'PREFIX=""\ncp a "$PREFIX/lib/a"', "system-change"],
    ["sh", 'PREFIX=/usr\nPREFIX=$(find_prefix)\ncp a "$PREFIX/lib/a"', "system-change"],
  ])
    expect.soft(inspectScript(extension, text).warnings, text).toContain(code);
});
