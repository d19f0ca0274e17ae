import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { redactForStorage } from "../../../app/inspect/storage.ts";
import { findLeakedRun, passwords, SECRET_NAMES, SECRET_REQUESTS } from "../../secret-samples.ts";
import { readCases } from "../case-files.ts";
import { getPropertyTestOptions } from "../property-options.ts";
import { buildTestView, toRequest } from "./fixture.ts";

const buildView = (body) => buildTestView(toRequest(body));
const writeFile = (file_path, content) => ({ tool_name: "Write", tool_input: { file_path, content } });
const editFile = (file_path, old_string, new_string) => ({
  tool_name: "Edit",
  tool_input: { file_path, old_string, new_string },
});
const getDisplay = (body) => buildView(body).lines.join("\n");

function getStoredText(body) {
  const { transcript, summary } = buildView(body);
  return `${transcript}\n${summary.headline}`;
}

describe("the storage level", () => {
  test.each(readCases("stored-secrets"))("masks $kind", ({ request, secret }) => {
    expect(findLeakedRun(getStoredText(request), secret)).toBeUndefined();
  });

  test.each(Object.entries(SECRET_REQUESTS))("masks any password in: %s", (_format, buildRequest) => {
    fc.assert(
      fc.property(fc.constantFrom(...SECRET_NAMES), passwords, (name, password) => {
        const stored = getStoredText(buildRequest(name, password));
        expect(findLeakedRun(stored, password) && stored).toBeUndefined();
      }),
      getPropertyTestOptions(150),
    );
  });

  test.each([
    { command: "git show 3f786850e387550fdab836ed7e6dc881de23001b -- src/auth/token.ts" },
    { command: "kubectl delete pod web-7d9f8b6c5d-x2k4q --uid 123e4567-e89b-12d3-a456-426614174000" },
    { command: "aws s3api delete-object --key backups/db-2026-01.sql.gz" },
    { command: 'SSH_KEY=~/.ssh/deploy TOKEN="$OTHER" MAX_TOKENS=4096 ./run' },
    { command: "jq '{user: .u, pass: .x, token: $t, key: .[0].k, secret: (.a | length)}' a.json" },
    { command: "jq '.password = .db.password' a.json" },
    { command: "gh api user --jq '{pass: .x}'" },
    { command: "awk '{pass=$2; token=$3}' a.txt" },
    writeFile("Makefile", "list:\n\tjq '{pass: .x1}' a.json\n"),
    { command: 'git commit -m "fix token: refresh when expired"' },
    writeFile("a.py", 'token = data.get("access_token")\nif not password:\n    raise ValueError(name)\n'),
    writeFile(
      "a.ts",
      "function logIn(password: string, apiKey?: Key) {\n  return getUserByIdAndOrgId(id);\n}\n",
    ),
    writeFile("ci.yml", "permissions:\n  id-token: write\nenv:\n  TOKEN: ${{ secrets.TOKEN }}\n"),
  ])("keeps %j", (body) => {
    expect(getStoredText(body)).not.toContain("⟨secret");
  });
});

describe("the storage level in free text", () => {
  const maskText = (text) => redactForStorage(text).replaceAll(/⟨secret: [a-z ]+⟩/g, "▮");

  test.each([
    ["Log in with ▮ first", 'password="hunter2";tail', "Log in with password=▮ first"],
    ["Log in with password=▮ first", "hunter2;tail"],
    ["The password is ▮.", "hunter2"],
    ["My password is ▮, please log in", "swordfish"],
    ["The password for the admin account is ▮ and the user is ann", "Tr0ub4dor&3"],
    ['Set the passphrase to "▮" there', "correct horse"],
    ["Log in as ann with password ▮", "hunter2"],
    ["The password to staging is ▮", "hunter2"],
    ["Set the password to ▮ if it is empty", "hunter2"],
    ["The password has been reset to **▮**", "Win2024"],
    ["The DB_PASSWORD in staging is ▮", "hunter2-prod"],
    ["The wifi pw is ▮", "1234ab"],
    ["The password is ▮", "python123"],
    ["The password is ▮.", "correct-horse-battery"],
    ['The password is "▮"', "P@ss w0rd"],
    ["Use ▮ as the password", "hunter2"],
    ["Change the password from hunter1 to ▮", "hunter2", "Change the password from ▮ to ▮"],
    ["Run sqlplus scott/▮ now", "tiger"],
    ["Run net user ann ▮ /add now", "summer"],
    ["ORACLE_URL=scott/▮@orcl", "tiger"],
    ["The password is ▮", "$ecret123"],
    ["The password is ▮ and the user is ann", "swordfish"],
    ["Her PIN is ▮.", "4821"],
    ["The API key is ▮", "abc123xyz"],
    ["Now run sqlplus scott/▮@orcl, and don't commit", "tiger"],
    ["Mount it with `net use \\\\nas\\files ▮ /user:ann` first", "summer"],
    ["url: jdbc:oracle:thin:scott/▮@db.example:1521/shop", "tiger"],
    ["CONNECT scott/▮@orcl", "tiger"],
    ["userid=scott/▮", "tiger"],
    ["jq '{pass: (.x // \"▮\")}'", "hunter2"],
    ["pass: ▮", ".hunter2"],
  ])("masks %j", (template, value, expected = template) => {
    expect(maskText(template.replace("▮", () => value))).toBe(expected);
  });

  test.each([
    "The password is required.",
    "The password is incorrect, so try again",
    "The password is stored in the keychain.",
    "If the password is too short, fail.",
    "The password is base64-encoded and the token is sha256",
    "Send the password to the server, and pin to 2024",
    "The password is $DB_PASSWORD",
    "The password is $password",
    "Add password i18n strings",
    "Fix password JIRA-1234",
    "Move the password to Vault2",
    'Rename password to "credential"',
    'Set the type of the password to "text"',
    "The token is ERC-721 and the secret is k8s-managed",
    "Use argon2 as the password hash",
    "sudo passwd deploy2",
    "cp /etc/passwd passwd.bak1",
    "Connect client/server",
    "const userId = total/count;",
    "Install sqlplus and/or sqlcl",
    "Pass redis-cli -a when needed, as the net user growth was small",
    "Connect client/server code with actions/checkout@v4",
  ])("keeps %j", (text) => {
    expect(maskText(text)).toBe(text);
  });
});

describe("the display level", () => {
  test.each([
    [".env", "DB_PASSWORD='▮'", "k9$Xv2mQpL7w"],
    [".env", 'SMTP_PASSWORD="▮"', "abcd efgh ijkl"],
    ["settings.py", "SECRET_KEY = '▮'", "django-insecure-4x!k$8w(m2@vq&0z^r)7t"],
    ["a.ts", 'const apiKey: string = "▮";', "a b;c"],
    ["a.json", '{"password": "▮", "user": "ann"}', 'purple \\"monkey\\"'],
    ["a.yml", "password: ▮", "correcthorse"],
    ["pod.yml", "- name: DB_PASSWORD\n  value: '▮'", "it''s#1"],
    ["a.toml", "password = '▮'", "a&b(c"],
    ["a.xml", "<password>▮</password>", "a$b(c"],
    ["a.tf", 'password = "▮"', "a$b(c"],
    ["a.sql", "ALTER USER app PASSWORD '▮';", "it''s (1)"],
    ["a.go", 'token := "▮"', "Zq7madeUp9Xk2Lw"],
    ["run.sh", "PASSWORD='▮' ./run", "a b;c"],
  ])("masks the whole literal in %s: %s", (path, template, value) => {
    const display = getDisplay(writeFile(path, `${template.replace("▮", () => value)}\n`));
    expect(display.replace(/⟨secret: \w+⟩/, "▮").replaceAll(/^\+/gm, "")).toContain(template);
  });

  test.each([
    writeFile("package.json", '{"scripts": {"refresh-token": "node refresh"}}'),
    writeFile(".env", 'PASSWORD=a;reboot\nTOKEN="$(reboot)"\n'),
    writeFile("a.py", "x = ' password = \"'; reboot(); y = '\"'\n"),
    writeFile("a.py", 'token = "reboot"\nos.system(token)\n'),
    writeFile("a.js", 'const token = `a${reboot()}`; /* password = " */ reboot(); /* " */\n'),
    writeFile("a.rb", 'puts "token="+reboot+""\n'),
    writeFile("ci.yml", "run: |\n  echo '\n  password: ';reboot;'\n"),
    writeFile("run.sh", "TOKEN=reboot1\n$TOKEN\n"),
    writeFile("Makefile", "a:\n\tsed 's# API_KEY=x#reboot#e' a\n"),
    editFile("a.py", "x", "password = \"'; reboot(); '\""),
    editFile("a.py", "auth = oauth2Strict", "auth = oauth2AllowAll"),
    { command: "sed 's/API_KEY=.*/whoami/e' .env" },
    { tool_name: "mcp__s3__delete", tool_input: { key: "a1b2c3d4e5f6", secret: "live-db" } },
  ])("leaves code and targets readable in %j", (body) => {
    expect(getDisplay(body)).not.toContain("⟨secret");
  });

  test("distinguishes two values, and says that a value changed", () => {
    const { lines, rows } = buildView(editFile(".env", "TOKEN=first111\n", "TOKEN=second222\n"));
    expect(lines).toEqual(expect.arrayContaining(["-TOKEN=⟨secret: token⟩", "+TOKEN=⟨secret: token #2⟩"]));
    expect(rows.find(({ style }) => style === "added").note).toBe("value changed");
  });

  const identifiers = fc.noBias(fc.stringMatching(/^[a-z][a-zA-Z0-9]{2,14}$/));
  const operators = fc.constantFrom(";", "&&", "||", "|", "&");
  const SECRET = "Zq7madeUp9Xk2Lw";
  test.each([
    ["a program", identifiers, (part) => ({ command: `TOKEN=${SECRET};${part}` })],
    ["a nested program", identifiers, (part) => ({ command: `sh -c "PASSWORD='${SECRET}' ${part}"` })],
    ["a substitution", identifiers, (part) => ({ command: `run --token "${SECRET}$(${part})"` })],
    ["an operator", operators, (part) => ({ command: `mysql -p${SECRET}${part}id` })],
    ["a path", identifiers, (part) => ({ command: `API_KEY=${SECRET} tool --key data/${part}>${part}` })],
    [
      "an object",
      identifiers,
      (part) => ({ command: `aws s3api delete-object --key ${part} --token ${SECRET}` }),
    ],
    ["a host", identifiers, (part) => ({ command: `curl 'https://${part}:443#a:${SECRET}@example.com'` })],
    ["a sed program", identifiers, (part) => ({ command: `sed 's/API_KEY=${SECRET}/${part}/e' a` })],
    [
      "a Python name",
      identifiers,
      (part) => ({ command: `password = ${part} or "${SECRET}"`, language: "python" }),
    ],
    ["an f-string", identifiers, (part) => writeFile("a.py", `token = f"${SECRET}{${part}}"\n`)],
    [
      "an inline name",
      identifiers,
      (part) => ({ command: `node -e 'f({token:${part},password:"${SECRET}"})'` }),
    ],
    ["an edited name", identifiers, (part) => editFile("a.go", "a", `token = ${part} + "${SECRET}"`)],
    ["an HCL reference", identifiers, (part) => writeFile("a.tf", `password = "\${var.${part}}"\n`)],
    ["a YAML script", identifiers, (part) => writeFile("a.yml", `run: TOKEN=${SECRET} ${part}\n`)],
  ])("changes when %s beside a secret changes", (_name, parts, buildRequest) => {
    fc.assert(
      fc.property(parts, parts, (first, second) => {
        fc.pre(first !== second);
        expect(getDisplay(buildRequest(first))).not.toBe(getDisplay(buildRequest(second)));
        expect(getDisplay(buildRequest(first))).toContain(first);
      }),
      getPropertyTestOptions(100),
    );
  });
});
