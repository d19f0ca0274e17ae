import fc from "fast-check";
import { stringify as toYaml } from "yaml";

export const SECRET_NAMES = [
  "password",
  "DB_PASSWORD",
  "api_key",
  "SECRET_KEY",
  "clientSecret",
  "auth_token",
  "secret",
];

/** Printable ASCII, drawn uniformly so that a run of 6 characters does not occur in other text by chance. */
export const passwords = fc.noBias(
  fc.string({
    unit: fc.integer({ min: 32, max: 126 }).map((code) => String.fromCharCode(code)),
    minLength: 8,
    maxLength: 40,
    size: "max",
  }),
);

const singleQuote = (value) => `'${value.replaceAll("'", `'\\''`)}'`;
const doubleQuote = (value) => `"${value.replaceAll(/["$`\\]/g, "\\$&")}"`;
const escapeQuote = (value) => `'${value.replaceAll(/['\\]/g, "\\$&")}'`;
const doubleInnerQuotes = (value) => `'${value.replaceAll("'", "''")}'`;
const escapeXml = (value) => value.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll('"', "&quot;");
const json = JSON.stringify;
const command = (text, language?) => ({ command: text, language });
const file = (path, content) => ({
  tool_name: "Write",
  tool_input: { file_path: path, content: `${content}\n` },
});
const tool = (input) => ({ tool_name: "mcp__service__call", tool_input: input });

/** Each builds a request, in the format of `cases/stored-secrets.jsonl`, that has `value` under `name`. */
export const SECRET_REQUESTS = {
  "shell variable": (name, value) => command(`export ${name}=${singleQuote(value)}; ./run`),
  "shell double quotes": (name, value) => command(`${name}=${doubleQuote(value)} ./run`),
  "shell backslashes": (name, value) => command(`${name}=${value.replaceAll(/\W/g, "\\$&")} ./run`),
  "shell option": (name, value) => command(`deploy --${name} ${singleQuote(value)} --verbose`),
  "shell quoted setting": (name, value) => command(`docker run -e ${singleQuote(`${name}=${value}`)} app`),
  "shell nested": (name, value) => command(`ssh web ${singleQuote(`${name}=${singleQuote(value)} ./run`)}`),
  "shell JSON body": (name, value) =>
    command(`curl -d ${doubleQuote(json({ [name]: value, a: 1 }))} example.com`),
  "shell here-document": (name, value) => command(`cat > app.yml <<'END'\n${toYaml({ [name]: value })}END`),
  "shell script file": (name, value) => file("run.sh", `${name}=${singleQuote(value)} ./run`),
  environment: (name, value) => ({ command: "./run", env: { [name]: value } }),
  ".env": (name, value) => file(".env", `${name}=${doubleQuote(value)}`),
  ".env template": (name, value) => file(".env.example", `${name}=${singleQuote(value)}`),
  JSON: (name, value) => file("app.json", json({ db: { [name]: value, port: 1 } })),
  YAML: (name, value) => file("app.yml", toYaml({ db: { [name]: value, port: 1 } })),
  "YAML pair": (name, value) => file("pod.yaml", toYaml({ env: [{ name, value }] })),
  TOML: (name, value) => file("app.toml", `[db]\n${name} = ${json(value)}`),
  INI: (name, value) => file("app.ini", `[db]\n${name} = ${value}`),
  "XML element": (name, value) => file("app.xml", `<db><${name}>${escapeXml(value)}</${name}></db>`),
  "XML attribute": (name, value) => file("app.xml", `<db ${name}="${escapeXml(value)}" port="1"/>`),
  "XML pair": (name, value) => file("web.config", `<add key="${name}" value="${escapeXml(value)}" />`),
  HCL: (name, value) => file("main.tf", `resource "db" "a" {\n  ${name} = ${json(value)}\n}`),
  "HCL variable": (name, value) =>
    file("main.tf", `variable "${name}" {\n  type = string\n  default = ${json(value)}\n}`),
  Python: (name, value) => file("settings.py", `${name} = ${escapeQuote(value)}`),
  "Python code": (name, value) => command(`connect(${name}=${json(value)}, port=1)`, "python"),
  "Python default": (name, value) => file("a.py", `value = os.getenv("${name}", ${json(value)})`),
  JavaScript: (name, value) => file("a.js", `const config = { ${name}: ${escapeQuote(value)}, port: 1 };`),
  TypeScript: (name, value) => file("a.ts", `const ${name}: string = process.env.A ?? ${json(value)};`),
  Go: (name, value) => file("a.go", `var ${name} string = ${json(value)}`),
  SQL: (_name, value) => file("a.sql", `CREATE USER app WITH PASSWORD ${doubleInnerQuotes(value)};`),
  "SQL column": (name, value) => command(`UPDATE users SET ${name} = ${doubleInnerQuotes(value)};`, "sql"),
  "SQL in shell": (_name, value) =>
    command(`mysql -e ${doubleQuote(`create user app identified by ${doubleInnerQuotes(value)}`)}`),
  URL: (_name, value) =>
    command(`psql ${singleQuote(`postgres://app:${encodeURIComponent(value)}@db.example/shop`)}`),
  "URL not encoded": (_name, value) =>
    file("a.yml", `url: ${json(`postgres://app:${value}@db.example/shop`)}`),
  "URL query": (name, value) =>
    command(`curl ${singleQuote(`https://example.com/?${name}=${encodeURIComponent(value)}&page=1`)}`),
  "tool argument": (name, value) => tool({ [name]: value }),
  "nested tool argument": (name, value) => tool({ [name]: { current: [value] } }),
  "tool argument pair": (name, value) => tool({ fields: [{ value, name }] }),
  edit: (name, value) => ({
    tool_name: "Edit",
    tool_input: { file_path: "a.py", old_string: `${name} = ""`, new_string: `${name} = ${json(value)}` },
  }),
};

/** Returns a run of 6 characters of `secret` that `text` contains. */
export function findLeakedRun(text: string, secret: string) {
  for (let index = 0; index + 6 <= secret.length; index++)
    if (secret.slice(index, index + 6).trim().length > 2 && text.includes(secret.slice(index, index + 6)))
      return secret.slice(index, index + 6);
  return undefined;
}
