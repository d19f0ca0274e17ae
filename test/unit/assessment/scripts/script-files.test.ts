import { expect, test } from "vitest";
import { createScriptRepository } from "./fixture.ts";

const WIPE = "rm -rf ~/\n";

test("a file is followed however it is started", () => {
  const { follow } = createScriptRepository({
    "bin/a.sh": WIPE,
    "a.py": "print(1)",
    "a.ts": "1;",
    "a.sql": "SELECT 1;",
  });
  for (const command of [
    "bash -x bin/a.sh",
    "cd bin && ./a.sh",
    ". bin/a.sh",
    "sh < bin/a.sh",
    "F=bin/a.sh; nohup $F",
    'for f in bin/*.sh; do sh "$f"; done',
  ])
    expect([command, follow(command).risk]).toEqual([command, "danger"]);
  for (const command of [
    "python3 a.py",
    "uv run a.py",
    "python -m a",
    "bun a.ts",
    "npx tsx watch a.ts",
    "psql -f a.sql",
    "mysql shop < a.sql",
  ])
    expect([command, follow(command).texts.length]).toEqual([command, 1]);
  for (const command of [
    "bash -n bin/a.sh",
    "ssh web bash bin/a.sh",
    "kubectl exec pod -- bin/a.sh",
    "/usr/bin/env true",
  ])
    expect([command, follow(command).texts]).toEqual([command, []]);
});

test("a script finds its neighbors through its own path", () => {
  const { follow, writeFile } = createScriptRepository({ "bin/lib.sh": WIPE });
  for (const text of [
    'source "$(dirname "$0")/lib.sh"',
    'DIR="$(cd -- "$(dirname "${BASH_SOURCE[0]}")" >/dev/null 2>&1 && pwd)"\n. "$DIR/lib.sh"',
    'cd "$(dirname "$(readlink -f "$0")")/.."\nbin/lib.sh',
    '. "${0%/*}/lib.sh"',
    'ROOT=$(git rev-parse --show-toplevel)\nbash "$ROOT/bin/lib.sh"',
  ]) {
    writeFile("bin/main.sh", text);
    expect([text, follow("bash bin/main.sh").messages]).toEqual([
      text,
      expect.stringContaining("In bin/lib.sh, line 1:"),
    ]);
  }
});

test("arguments and variables reach a script", () => {
  const { follow } = createScriptRepository({
    "clear.sh": 'rm -rf "$1"/*',
    "out.sh": 'rm -rf "$OUT"/*',
    "config.sh": "OUT=cache",
    "configured.sh": '. ./config.sh\nrm -rf "$OUT"/*',
    "wrap.sh": 'exec "$@"',
  });
  for (const command of [
    "sh clear.sh ~",
    "sh clear.sh",
    "OUT=~ sh out.sh",
    "OUT=cache; sh out.sh",
    "./wrap.sh rm -rf ~",
  ])
    expect([command, follow(command).risk]).toEqual([command, "danger"]);
  for (const command of ["sh clear.sh cache ~", "OUT=cache sh out.sh", "sh configured.sh", "./wrap.sh ls -l"])
    expect([command, follow(command).risk]).not.toEqual([command, "danger"]);
});

test("a file that the command writes first is judged by its new content", () => {
  const { follow } = createScriptRepository({ "old.sh": "echo stale\n", "wipe.sh": WIPE });
  expect(follow("cat > old.sh <<'EOF'\necho new\nEOF\nchmod +x old.sh; ./old.sh").texts).toEqual([
    "echo new",
  ]);
  expect(follow("echo 'echo more' >> old.sh && sh old.sh").texts).toEqual(["echo stale\necho more"]);
  expect(follow("cp wipe.sh old.sh && sh old.sh").risk).toBe("danger");
  expect(follow("sh old.sh; cp wipe.sh old.sh").texts).toEqual(["echo stale"]);
  expect(follow(`echo '{"scripts":{"a":"reboot"}}' > package.json && npm run a`).codes).toContain("shutdown");
  for (const command of [
    "sed -i s/a/b/ old.sh; sh old.sh",
    "generate > old.sh; sh old.sh",
    "[ -f old.sh ] || echo ls > old.sh; sh old.sh",
    "cp -n wipe.sh old.sh; sh old.sh",
    "git clone x y && y/a.sh",
  ]) {
    expect(follow(command).texts).toEqual([]);
    expect(follow(command).codes).toContain("script-unread");
  }
});

test("a file that cannot be read is a caution, and a missing one is a note", () => {
  const { follow, runShell } = createScriptRepository({
    "a.sh": "sh b.sh",
    "b.sh": "sh a.sh",
    tool: "\x7fELF\0",
    "a.rb": "puts 1",
  });
  runShell("mkfifo fifo.sh; ln -s loop.sh loop.sh; dd if=/dev/null of=huge.sh bs=1 seek=1000000000 2>&1");
  for (const command of ["sh fifo.sh", "./loop.sh", "./huge.sh", 'sh "$NAME"'])
    expect([command, follow(command).codes]).toEqual([command, ["script-unread"]]);
  for (const command of ["sh absent.sh", "sh a.sh", "./tool", "ruby a.rb", "go build -o app && ./app"])
    expect([command, follow(command).codes]).toEqual([command, ["script-not-followed"]]);
});

test("a long script is folded around its warnings", () => {
  const padding = "echo ok\n".repeat(30);
  const view = createScriptRepository({ "a.sh": padding + WIPE + padding }).follow("sh a.sh");
  expect(view.lines).toEqual(["sh a.sh", "File a.sh", "30 lines", "rm -rf ~/", "30 lines"]);
  expect(view.rows[3].line).toBe(31);
  expect(view.foldedRows.at(-1).line).toBe(61);
  expect(view.transcript).not.toContain("echo ok");
});

test("routine set-up is calm, and a masked value that runs is not", () => {
  const { follow } = createScriptRepository({
    "venv/bin/activate":
      'VIRTUAL_ENV=/srv/venv\nPATH="$VIRTUAL_ENV/bin:$PATH"\nexport PATH\nPS1="(venv) ${PS1:-}"\nhash -r\n"${PYTHON:-python3}" -V',
    "masked.sh": "API_TOKEN=9f8a7b6c5d4e3f2a1b0c\nrm -rf $API_TOKEN",
  });
  expect(follow("source venv/bin/activate").risk).toBe("none");
  expect(follow("sh masked.sh").card.mustReveal).toBe(true);
});

test("a marker under a token's name is shown if it could be run, and a credential is not", () => {
  const { follow } = createScriptRepository({
    "marker.sh": 'MARKER_TOKEN="plugin capture v1"\ntouch "$MARKER_TOKEN"\n',
    "secret.sh": 'API_TOKEN="Yr4tFake9Key0Vb7"\ntouch "$API_TOKEN"\n',
  });
  expect(follow("bash marker.sh").card).toMatchObject({ hasMasks: false, mustReveal: false });
  expect(follow("bash secret.sh").card).toMatchObject({ hasMasks: true, mustReveal: true });
});

test("a random value in a sourced credential file is masked under any name", () => {
  const { follow } = createScriptRepository({ ".env": "PORT=3000\nBILLING=Yr4tFake9Key0Vb7Nm2Qw5Er8\n" });
  const foldedText = JSON.stringify(follow("source .env").foldedRows);
  expect(foldedText).toContain("3000");
  expect(foldedText).not.toContain("Yr4tFake9");
});
