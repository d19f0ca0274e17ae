import { expect, test } from "vitest";
import { createProject } from "./fixture.ts";

const CHANGE = "echo draft > notes.md; echo 22 > src/a.js";

test("a program's output file is reported as overwritten", () => {
  const { inspect } = createProject(CHANGE);
  for (const template of [
    "tar -cf FILE src",
    "tar czf FILE src",
    "tar --create --file=FILE src",
    "jar cf FILE src",
    "zstd -f README.md -o FILE",
    "base64 -i README.md -o FILE",
    "gcc -o FILE main.c",
    "clang++ main.cc -oFILE",
    "ld -o FILE main.o",
    "go build -o FILE .",
    "pandoc README.md --output FILE",
    "esbuild main.ts --outfile=FILE",
    "ffmpeg -y -i in.wav FILE",
    "magick in.png -resize 50% FILE",
    "dot -Tsvg -o FILE graph.dot",
    "git diff --output=FILE",
    "git archive -o FILE HEAD",
    "openssl rand -out FILE 16",
    "gpg --yes -o FILE -d in.gpg",
    "sort -k 1 -k 2 -o FILE README.md",
    "shuf -o FILE README.md",
    "iconv -f latin1 -t utf8 -o FILE README.md",
    "uniq README.md FILE",
    "xxd -c 8 README.md FILE",
    "find . -fprint FILE",
    "patch -o FILE -i fix.diff",
    "pg_dump -f FILE shop",
    "mysqldump --result-file=FILE shop",
    "docker save -o FILE shop",
    "scp web:backup FILE",
  ]) {
    const inspectWith = (path: string) => inspect(template.replace("FILE", path));
    expect.soft(inspectWith("notes.md").text, template).toContain("Overwrites notes.md: an untracked file");
    expect.soft(inspectWith("src/a.js").warnings, template).toContain("unrecoverable");
    for (const path of ["src/b.js", "absent.out"])
      expect.soft(inspectWith(path).warnings, template).not.toContain("unrecoverable");
  }
});

test("reading, appending, editing in place or asking first is no overwrite", () => {
  const { inspect } = createProject(CHANGE);
  for (const command of [
    "tar -xf notes.md",
    "tar -tf notes.md",
    "tar -rf notes.md src",
    "jar tf notes.md",
    "zip notes.md README.md",
    "go run . -o notes.md",
    "ffmpeg -i in.wav notes.md",
    "ffmpeg -y -i notes.md -f null -",
    "magick identify notes.md",
    "magick notes.md -resize 50% notes.md",
    "shuf -o notes.md notes.md",
    "xxd -c 8 notes.md",
    "patch notes.md fix.diff",
    "scp notes.md web:",
    "ssh web tar -cf notes.md src",
  ])
    expect.soft(inspect(command).text, command).not.toContain("Overwrites");
});

test("a compiler may replace a compiled program without a caution", () => {
  const { inspect } = createProject(String.raw`printf '\177ELF\2\1' > app`);
  expect(inspect("gcc -o app main.c").warnings).toEqual([]);
  expect(inspect("tar -cf app src").warnings).toEqual(["unrecoverable"]);
});
